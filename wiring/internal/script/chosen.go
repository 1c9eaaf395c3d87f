package script

import (
	"strings"

	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
)

// callerChooses tells whether anybody can take a turn: by sending something more, or by
// sending no credential. Asking for less, being someone in particular and only reading
// are how working code says when a check is due.
func (a *analysis) callerChooses(way turn, c *check) bool {
	n, holds := way.cond, way.value
	switch n.Kind {
	case syntax.Name:
		if named := a.onlyValue(n); named.Is(syntax.Compare, syntax.Not, syntax.And) && named.In == n.In && named.End < n.Start {
			return a.callerChooses(turn{named, holds}, c)
		}
	case syntax.Not:
		return a.callerChooses(turn{n.X, !holds}, c)
	case syntax.And, syntax.Or:
		return a.callerChooses(turn{n.X, holds}, c) || a.callerChooses(turn{n.Y, holds}, c)
	case syntax.Compare:
		if n.Y.Has(func(part *syntax.Node) bool {
			return part.Kind == syntax.String && vocab("GET HEAD OPTIONS").has(part.Text)
		}) || !isConstant(n.Y) && !isConstant(n.X) {
			return false
		}
		holds = holds == (n.Text == "==" || n.Text == "in")
		if isSet, _ := literalFact(n.Y).truth(); !isSet {
			holds = !holds
		} else if !holds {
			return false
		}
		n = n.X
	}
	if !a.onRequest(n, 2) || holds && a.isKept(n) {
		return false
	}
	name := wordsOf(n.Last())
	for part := range n.All() {
		if part.Kind == syntax.String {
			name = append(name, wordsOf(part.Text)...)
		}
	}
	proves := name.any(vocab("auth authorization token jwt bearer apikey signature sig credential credentials cookie"))
	isSomeone := name.ends(identities) || name.ends(vocab("agent tenant identity auth")) || name.ends(vocab("id")) && name.any(vocab("agent user tenant session caller"))
	sent := wordsOf(chain(n)).any(vocab("header headers query cookie cookies args params body"))
	switch {
	case c.code.Form == scriptsite.Inline && (!sent || !holds) && !strings.Contains(c.expr.Source(), n.Source()):
		return false // one comparison among the steps of some other work
	case !holds:
		return proves || isSomeone && !name.ends(vocab("password key"))
	}
	return sent || proves || !isSomeone && !wordsOf(way.cond.Source()).any(subjects)
}

// stores name where a program keeps what it has found out, and a caller cannot write.
var stores = vocab(`cache cached redis memcache memcached db database store storage repo repository objects`)

// isKept tells whether a value comes out of the program's own store, even if the request gives the key.
func (a *analysis) isKept(n *syntax.Node) bool {
	if n.Is(syntax.Name) {
		n = a.valueAt(n)
	}
	n = withoutAwait(n)
	return n.Is(syntax.Call, syntax.Index) && wordsOf(chain(n)).any(stores) && !isSent(n.X)
}
