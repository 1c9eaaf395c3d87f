package script

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// leaves tells whether a list of statements never runs on to what follows it.
func (a *analysis) leaves(list []*syntax.Node) bool { return a.ends(list, a.isExit) }

func (a *analysis) ends(list []*syntax.Node, exit func(*syntax.Node) bool) bool {
	return slices.ContainsFunc(list, func(s *syntax.Node) bool {
		switch s.Kind {
		case syntax.If:
			return a.ends(s.Y.List, exit) && a.ends(statements(s.Z), exit)
		case syntax.Block:
			return a.ends(s.List, exit)
		case syntax.Try:
			return a.ends(s.X.List, exit) && !slices.ContainsFunc(s.List, func(c *syntax.Node) bool { return !a.ends(c.Z.List, exit) })
		}
		return exit(s)
	})
}

func (a *analysis) isExit(s *syntax.Node) bool {
	return s.Is(syntax.Return, syntax.Jump) || a.isRaise(s)
}

// isRaise tells whether s raises for certain: a Raise, or a call that never returns.
func (a *analysis) isRaise(s *syntax.Node) bool {
	if s.Is(syntax.Await) {
		s = s.X
	}
	if !s.Is(syntax.Call) {
		return s.Is(syntax.Raise)
	}
	if callees := a.Values.Callees(s); len(callees) > 0 {
		return !slices.ContainsFunc(callees, func(v values.Value) bool { return !a.leavesByRaising(v.Func) })
	}
	return slices.ContainsFunc(a.Values.Paths(s.X), a.Dialect.Exiting) ||
		(s.Last() == "abort" || s.Last() == "throw") && s.Arg(0, "code").Is(syntax.Number)
}

func (a *analysis) leavesByRaising(f *syntax.Func) bool {
	raising, known := a.raising[f]
	if !known {
		a.raising[f] = false
		raising = !isAbstract(f) && !f.Body.Has(func(s *syntax.Node) bool { return s.Is(syntax.Return, syntax.Yield) }) &&
			a.ends(f.Body.List, a.isRaise)
		a.raising[f] = raising
	}
	return raising
}

// isAbstract tells whether f is only there to be overridden.
func isAbstract(f *syntax.Func) bool {
	if f.Class == nil || len(f.Body.List) > 1 {
		return false
	}
	return len(f.Body.List) == 0 || f.Body.List[0].Is(syntax.Other) ||
		f.Body.List[0].Is(syntax.Raise) && strings.Contains(strings.Join(wordsOf(f.Body.List[0].Source()), " "), "not implemented")
}

// raisedNames gives the names by which a handler may catch what n raises; nil if unknown.
func (a *analysis) raisedNames(n *syntax.Node) []string {
	if !n.Is(syntax.Raise) || n.X == nil {
		return nil
	}
	class := n.X
	if class.Kind == syntax.Call {
		class = class.X
	}
	var names []string
	for _, v := range a.Values.Unwrapped(a.Values.Of(class)) {
		if v.Class == nil {
			names = append(names, lastName(v.Path))
			continue
		}
		for _, ancestor := range a.Values.Lineage(v.Class) {
			names = append(names, ancestor.Name)
		}
		for _, base := range a.Values.OutsideBases(v.Class) {
			names = append(names, lastName(base))
		}
	}
	return names
}

// catches tells whether a handler takes an error of these names, and whether that is certain.
func catches(handler *syntax.Node, names []string) (may, must bool) {
	must = handler.Y == nil || handler.Y.Has(func(n *syntax.Node) bool {
		return n.Is(syntax.Name, syntax.Attr) && (n.Text == "Exception" || n.Text == "BaseException" || slices.Contains(names, n.Text) || len(names) == 0 && refutation.MatchString(n.Text))
	})
	return must || len(names) == 0, must
}

// refutation matches the errors by which libraries refuse a signature or a token.
var refutation = regexp.MustCompile(`^(SignatureVerificationError|BadSignature|InvalidSignature(Error)?|InvalidTokenError|PyJWTError|JWTError|VerifyMismatchError)$`)

// isCaught tells whether a handler in n's function may take an error that n raises.
func isCaught(n *syntax.Node, names []string) bool { return handlerOf(n, names) != nil }

func handlerOf(n *syntax.Node, names []string) *syntax.Node {
	for ; n.Parent != nil; n = n.Parent {
		if n.Parent.Kind != syntax.Try || n.Parent.X != n {
			continue
		}
		// One that names a library's refusal is meant for it, wherever it stands.
		for _, handler := range n.Parent.List {
			if len(names) == 0 && refutation.MatchString(handler.Y.Last()) {
				return handler
			}
		}
		for _, handler := range n.Parent.List {
			if may, _ := catches(handler, names); may {
				return handler
			}
		}
	}
	return nil
}

// handles tells whether n stands in a handler for the errors of other.
func handles(n, other *syntax.Node) bool {
	return n != nil && (n.Kind == syntax.Catch && n.Parent.X.Holds(other) || handles(n.Parent, other))
}

func inHandler(n *syntax.Node) bool {
	return n != nil && (n.Kind == syntax.Catch || inHandler(n.Parent))
}

func inFinally(n *syntax.Node) bool {
	for ; n.Parent != nil; n = n.Parent {
		if n.Parent.Kind == syntax.Try && n.Parent.Z == n {
			return true
		}
	}
	return false
}
