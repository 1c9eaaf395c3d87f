package compare

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/wiring"
)

var (
	// table matches a name that is given a list, up to the list's first entry.
	table = regexp.MustCompile(`(\w+)(?:: [\w\[\]]+)? ?(?::?=|:) ?(?:\[\]string\{|\[)`)
	// entry matches the next piece of a list: a comment, a text, or its end.
	entry = regexp.MustCompile(`(?://|#).*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\]}]`)
)

// exemptedPath finds a path that a change adds to a list of those for which a guard steps aside, and that is not one for everybody.
func (r revision) exemptedPath() (wiring.Fault, bool) {
	if r.was.Source == r.is.Source {
		return wiring.Fault{}, false
	}
	before, after := exemptions(r.was.Source), exemptions(r.is.Source)
	for _, now := range after {
		listed := slices.ContainsFunc(before, func(old exemption) bool { return old.table == now.table })
		// An entry may be made narrower.
		covered := slices.ContainsFunc(before, func(old exemption) bool {
			return strings.HasPrefix(now.path, strings.TrimSuffix(old.path, ".*")) && len(old.path) > 1 || old.path == now.path || r.gainsPrefix(old, now, after)
		})
		if listed && !covered && !spelling.PublicPath(now.path) {
			return wiring.Fault{
				Rule: evidence.GuardBypassed, Guard: now.table, Key: "exempt " + now.path, File: r.is.File, Line: r.is.First + now.line,
				Message: fmt.Sprintf("the change adds `%s` to %s, for which a check is skipped", now.path, now.table),
				Remedy:  "take the entry out, or have an owner accept it",
			}, true
		}
	}
	return wiring.Fault{}, false
}

// gainsPrefix reports whether an entry takes the place of one with which it ends, and the change writes what comes before that elsewhere too,
// as when all routes move under "/api".
func (r revision) gainsPrefix(old, now exemption, after []exemption) bool {
	prefix, ends := strings.CutSuffix(now.path, old.path)
	return len(old.path) > 1 && ends && timesWritten(r.head, prefix) > timesWritten(r.base, prefix)+1 && !slices.ContainsFunc(after, func(kept exemption) bool { return kept.path == old.path })
}

// exemption is an entry of a table, some lines into its function.
type exemption struct {
	table, path string
	line        int
}

func exemptions(source string) (found []exemption) {
	for _, at := range table.FindAllStringSubmatchIndex(source, -1) {
		name := source[at[2]:at[3]]
		for from := at[1]; spelling.Exempts(name); {
			next := entry.FindStringIndex(source[from:])
			if next == nil || next[1]-next[0] == 1 {
				break
			}
			text := source[from+next[0] : from+next[1]]
			if from += next[1]; strings.ContainsAny(text[:1], `"'`) && strings.HasPrefix(strings.TrimPrefix(text[1:], "^"), "/") {
				found = append(found, exemption{name, text[1 : len(text)-1], strings.Count(source[:from], "\n")})
			}
		}
	}
	return found
}
