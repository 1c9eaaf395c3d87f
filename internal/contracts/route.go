package contracts

import (
	"regexp"
	"strings"
)

// matchRoute gives the key of the route that a request takes, or "". As in
// OpenAPI, a fixed segment goes before a parameter.
func matchRoute(routes map[string]*Operation, call Call) string {
	path, _, _ := strings.Cut(call.Target, "?")
	segments := strings.Split(call.Method+" "+path, "/")
	best, bestRank := "", ""
	for key := range routes {
		if rank, ok := matchSegments(strings.Split(key, "/"), segments); ok && (best == "" || rank+key < bestRank+best) {
			best, bestRank = key, rank
		}
	}
	return best
}

// matchSegments gives a rank that sorts the more specific of two matches first.
func matchSegments(pattern, segments []string) (rank string, ok bool) {
	if len(pattern) != len(segments) {
		return "", false
	}
	for i, want := range pattern {
		got := segments[i]
		before, rest, parameter := strings.Cut(want, "{")
		after := rest[strings.LastIndexByte(rest, '}')+1:]
		switch {
		case want == got:
			rank += "0"
		case want == guessedID && identifier.MatchString(got),
			want != guessedID && parameter && len(got) > len(before)+len(after) && strings.HasPrefix(got, before) && strings.HasSuffix(got, after):
			rank += "1"
		default:
			return "", false
		}
	}
	return rank, true
}

// guessedID stands for a segment that looked like an id in a route that no
// document declares. It matches only such segments, so /accounts/search is
// another route than /accounts/1.
const guessedID = "{#}"

var identifier = regexp.MustCompile(`^(\d+|[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|[[:xdigit:]]{24,})$`)

// guessRoute gives the key for a request that no declared route takes.
func guessRoute(call Call) string {
	path, _, _ := strings.Cut(call.Target, "?")
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if identifier.MatchString(segment) {
			segments[i] = guessedID
		}
	}
	return call.Method + " " + strings.Join(segments, "/")
}
