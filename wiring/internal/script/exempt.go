package script

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
)

// This file reads the paths for which a guard steps aside.

// opensPublicPath tells whether a turn is taken for exactly one path that anybody may ask for.
func opensPublicPath(way turn) bool {
	cond := way.cond
	return cond.Kind == syntax.Compare && (cond.Text == "==" || cond.Text == "!=") && way.value == (cond.Text == "==") && isPublicPath(cond.Y)
}

func isPublicPath(n *syntax.Node) bool {
	return isPath(n) && wordsOf(n.Text).ends(vocab("login logout signin signup health healthz ping ready"))
}

func isPath(n *syntax.Node) bool { return n.Is(syntax.String) && strings.HasPrefix(n.Text, "/") }

// byEntry gives a bypass once for each path in a table of exempt ones that is not for everyone, and any other as it is.
func (a *analysis) byEntry(f fault, way turn, c *check) []fault {
	f.at = c.expr
	entries := a.exemptPaths(way)
	if entries == nil {
		return []fault{f}
	}
	var found []fault
	for _, entry := range slices.DeleteFunc(slices.Clone(entries), isPublicPath) {
		one := f
		one.key, one.onRequest = "exempt "+entry.Text, false // the entry may be meant, so only its coming counts
		one.message += ", as for " + entry.Text
		found = append(found, one)
	}
	return found
}

// exemptPaths gives the entries of the written-out table of paths in which a turn has found the request's, or nil.
func (a *analysis) exemptPaths(way turn) []*syntax.Node {
	var table *syntax.Node
	switch cond := way.cond; {
	case cond.Kind == syntax.Compare && (cond.Text == "in" && way.value || cond.Text == "not in" && !way.value):
		table = cond.Y
	case cond.Kind == syntax.Call && way.value && cond.X.Is(syntax.Attr) && vocab("includes has").has(cond.X.Text):
		table = cond.X.X
	}
	var added []*syntax.Node
	if d := a.Values.Definitions(table); len(d) == 1 && d[0].Kind == syntax.Assign {
		table = d[0].Y
		for _, change := range a.entriesOf(d[0]) {
			if vocab("push add append extend update unshift").has(change.Last()) {
				added = append(added, slices.DeleteFunc(slices.Collect(change.All()), func(n *syntax.Node) bool { return !isPath(n) })...)
			}
		}
	}
	if table.Is(syntax.Call) && len(table.List) == 1 && vocab("Set set frozenset").has(table.Last()) {
		table = table.List[0]
	}
	if !table.Is(syntax.Sequence) || slices.ContainsFunc(table.List, func(n *syntax.Node) bool { return !isPath(n) }) {
		return nil
	}
	return slices.Concat(table.List, added)
}
