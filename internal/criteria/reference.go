package criteria

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/org/verify-action/evidence"
)

// reference is one criterion as a tag or a claim names it.
type reference struct {
	source, id string
	// words, if given in quotes after the id, are part of the criterion's text.
	words string
}

func (r reference) String() string { return strings.TrimSpace(r.source + " " + r.id) }

var (
	tagStart = regexp.MustCompile(`(?i)(?:^|[^\pL])verifies\s*[:：]\s*`)
	// referencePattern matches a source, an id and quoted words, of which only the id is needed.
	referencePattern = regexp.MustCompile(`^(?i:[\s,;&+、，]|and\s)*` +
		`(?:(?:https?://[^/\s]+/([\w.-]+/[\w.-]+)/(?:issues|pull)/(\d+)|((?:[\w.-]+/[\w.-]+)?#\d+)|([^\s,;"#:]*[/.]\pL[^\s,;"#:]*)|"([^"]+)")[\s#:/]+)?` +
		`[\[(]?(\pL+(?:[-_.]\pL[\pL\d]*)*[-_.#‑]?\d+(?:[.-]\d+)*[a-z]*|\p{Lu}{2,3} \d+)[\])]?` +
		`(?:\s*["“]([^"“”]+)["”])?`)
	idPart = regexp.MustCompile(`\pL+|[1-9]\d*|0\b`)
)

// cutTag gives what follows "verifies:" in a line of a comment.
func cutTag(comment string) (string, bool) {
	at := tagStart.FindStringIndex(comment)
	if at == nil {
		return "", false
	}
	tag := strings.TrimSpace(comment[at[1]:])
	for _, end := range []string{"*/", "-->", `"""`, "'''"} {
		tag = strings.TrimSpace(strings.TrimSuffix(tag, end))
	}
	return tag, true
}

// parseReferences reads "#12 AC-1, AC-2". A source holds until the next one;
// prose after the last id is passed over.
func parseReferences(tag string) []reference {
	var refs []reference
	source := ""
	for m := referencePattern.FindStringSubmatch(tag); m != nil; m = referencePattern.FindStringSubmatch(tag) {
		if m[1] != "" {
			source = m[1] + "#" + m[2]
		} else if named := m[3] + m[4] + m[5]; named != "" {
			source = named
		}
		refs, tag = append(refs, reference{source, m[6], m[7]}), tag[len(m[0]):]
	}
	return refs
}

// idKey is the same for "AC-1", "ac1" and "AC-001".
func idKey(id string) string {
	return strings.Join(idPart.FindAllString(strings.ToLower(id), -1), "-")
}

// squash keeps only letters and digits, in lower case, so that a sentence equals
// the same words in camel or snake case.
func squash(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}

// names reports whether a source is the one that a reference gives. A file may
// be given by the end of its path, and stands for the issue that it is named for.
func (r reference) names(source string) bool {
	if r.source == "" || strings.EqualFold(r.source, source) {
		return true
	}
	if strings.Contains(r.source, "#") {
		return strings.EqualFold(path.Base(source), issueFile(r.source))
	}
	return strings.HasSuffix("/"+source, "/"+path.Clean(r.source))
}

// issueFile gives the name of a file that stands for an issue: "issue-12.md", "issue-owner-repo-12.md".
func issueFile(issue string) string {
	return "issue-" + strings.NewReplacer("/", "-", "#", "-").Replace(strings.TrimPrefix(issue, "#")) + ".md"
}

// find gives the indexes of the criteria that a reference means. There are
// several only where sources repeat one text.
func (r reference) find(criteria []evidence.Criterion) ([]int, error) {
	id, words := idKey(r.id), squash(r.words)
	hasWords := func(c evidence.Criterion) bool { return r.names(c.Source) && strings.Contains(squash(c.Text), words) }
	found := indexes(criteria, func(c evidence.Criterion) bool { return idKey(c.ID) == id && hasWords(c) })
	if len(found) == 0 && words != "" {
		found = indexes(criteria, hasWords)
	}
	switch {
	case len(found) == 0 && words != "":
		return nil, fmt.Errorf("no criterion has the words %q", r.words)
	case len(found) == 0:
		return nil, fmt.Errorf("there is no criterion %s", r)
	}
	first := criteria[found[0]]
	for _, i := range found {
		if other := criteria[i]; other.Hash != first.Hash {
			return nil, fmt.Errorf("%s is ambiguous between %s and %s", r, pinned(first, true), pinned(other, true))
		}
	}
	return found, nil
}

func indexes[T any](list []T, match func(T) bool) []int {
	var found []int
	for i, item := range list {
		if match(item) {
			found = append(found, i)
		}
	}
	return found
}

// pinned names a criterion with its first words, which keep a tag on it when it moves.
func pinned(c evidence.Criterion, qualified bool) string {
	words := strings.Fields(strings.NewReplacer(`"`, "", "“", "", "”", "", `\`, "", "*/", "").Replace(c.Text))
	start := []rune(strings.Join(words[:min(len(words), 6)], " "))
	return fmt.Sprintf(`%s "%s"`, tagName(c, qualified), string(start[:min(len(start), 60)]))
}

func tagName(c evidence.Criterion, qualified bool) string {
	switch {
	case !qualified:
		return c.ID
	case strings.ContainsAny(c.Source, " ,;:") || !strings.ContainsAny(c.Source, "#./"):
		return `"` + c.Source + `" ` + c.ID
	}
	return c.Ref()
}

// Resolve finds the criterion that an owner names, as in "AC-1" or "#12 AC-1".
// The error says why there is not exactly one.
func Resolve(criteria []evidence.Criterion, name string) (evidence.Criterion, error) {
	if i := slices.IndexFunc(criteria, func(c evidence.Criterion) bool { return c.Ref() == name }); i >= 0 {
		return criteria[i], nil
	}
	refs := parseReferences(name)
	if len(refs) != 1 {
		return evidence.Criterion{}, fmt.Errorf("%q does not name one criterion; write it like AC-1 or #12 AC-1", name)
	}
	found, err := refs[0].find(criteria)
	if err != nil {
		return evidence.Criterion{}, err
	}
	return criteria[found[0]], nil
}
