package script

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
)

// tables name the plain dictionaries of a request or of settings, whose "get" asks no service.
var tables = vocab(`args kwargs form headers query params cookies json body data payload get post session config settings options environ`)

// isRead tells whether an expression only reads: a literal, a variable, or a field or an entry of one.
func isRead(n *syntax.Node) bool {
	switch {
	case n.Is(syntax.Attr):
		return isRead(n.X)
	case n.Is(syntax.Index):
		return isRead(n.X) && isRead(n.Y)
	case n.Is(syntax.Sequence):
		return allRead(n.List)
	case n.Is(syntax.Call):
		return n.X.Is(syntax.Attr) && n.X.Text == "get" && wordsOf(n.X.X.Last()).ends(tables) && isRead(n.X) && allRead(n.List)
	}
	return n.Is(syntax.Name, syntax.Self) || literalFact(n) != unknown
}

func allRead(list []*syntax.Node) bool {
	return !slices.ContainsFunc(list, func(n *syntax.Node) bool { return !isRead(n) })
}

// isSame tells whether two expressions are written alike, but for spaces, quotes and parentheses.
func isSame(n, m *syntax.Node) bool {
	if n == nil || m == nil {
		return n == m
	}
	return n.Kind == m.Kind && n.Text == m.Text && (n.Kind != syntax.Null || n.Source() == m.Source()) &&
		isSame(n.X, m.X) && isSame(n.Y, m.Y) && isSame(n.Z, m.Z) && slices.EqualFunc(n.List, m.List, isSame)
}

// relation gives the operator of a comparison with its negation taken off, and whether it had none.
// Strict and loose equality differ, as they do on null and undefined.
func relation(n *syntax.Node) (operator string, holds bool) {
	switch n.Text {
	case "==", "!=":
		written := ""
		if n.X.End <= n.Y.Start {
			written = string(n.In.Module.Source[n.X.End:n.Y.Start])
		}
		if strings.Contains(written, n.Text+"=") || strings.Contains(written, "is") {
			return "===", n.Text == "=="
		}
		return "==", n.Text == "=="
	case "not in":
		return "in", false
	}
	return n.Text, true
}

// onlyValue gives the expression to which a variable is set, if it is set once and as a whole.
func (a *analysis) onlyValue(name *syntax.Node) *syntax.Node {
	if d := a.Values.Definitions(name); len(d) == 1 && d[0].Kind == syntax.Assign && d[0].Text == "" && d[0].X.Is(syntax.Name) {
		return d[0].Y
	}
	return nil
}
