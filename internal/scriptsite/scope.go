package scriptsite

import (
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/syntax"
)

// Calls implements scope.Program. A closure counts with the outermost function around it.
func (p *Program) Calls(file string) []scope.Call {
	var calls []scope.Call
	for _, m := range p.Modules {
		if m.File != file {
			continue
		}
		for n := range m.Top.Body.Deep() {
			if n.Kind == syntax.Call {
				calls = append(calls, scope.Call{In: outermost(n.In), Callee: n.X.Brief(), At: n.Start, Line: n.Line()})
			} else if n.Kind == syntax.Return && n.X.Is(syntax.Name) {
				calls = append(calls, scope.Call{In: outermost(n.In), Callee: "return " + n.X.Text, At: n.Start, Line: n.Line(), Returns: true})
			}
		}
	}
	return calls
}

// Outlines implements scope.Program.
func (p *Program) Outlines() map[string]scope.Outline { return p.Outlined }

// Minors implements scope.Program.
func (p *Program) Minors() scope.Minors { return p.Minor }

// HandedAway implements scope.Lender.
func (p *Program) HandedAway(guard string) int { return p.Handed[guard] }

// Source implements scope.Program.
func (p *Program) Source(function string) string {
	if f := p.Funcs[function]; f != nil {
		return f.Node.Source()
	}
	if class := p.Classes[function]; class != nil {
		return class.Node.Source()
	}
	return ""
}

// Span implements scope.Site. It runs on past the end of a "try" or a "with".
func (s *Site) Span() (scope.Span, bool) {
	if s.Form != Call && s.Form != Inline {
		return scope.Span{}, false
	}
	statement := s.Expr.Statement()
	span := scope.Span{In: outermost(s.Expr.In), From: statement.Start, To: statement.End}
	n := statement
	for ; runsOn(n); n = n.Parent {
		span.To = max(span.To, n.Parent.End)
	}
	for ; n != nil; n = n.Parent {
		if n.Parent.Is(syntax.If) && !runsOn(n) {
			span.Depth++
		}
	}
	return span, true
}

// runsOn reports whether all that follows a statement's parent lies behind the statement too.
func runsOn(n *syntax.Node) bool {
	return n.Parent.Is(syntax.Block) || n.Parent.Is(syntax.Loop) || n.Parent.Is(syntax.Try) && n.Parent.X == n || n.Kind == syntax.If && n.Parent.Is(syntax.If)
}

func outermost(f *syntax.Func) string {
	for f.Outer != nil && f.Outer.Node != nil {
		f = f.Outer
	}
	return f.Path
}
