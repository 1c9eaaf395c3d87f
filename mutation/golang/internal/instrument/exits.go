package instrument

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/gosite"
)

// addExits makes the no-return mutants of a spot, whose probe is guard.
func (t *Tree) addExits(s *spot, guard *change) {
	var c *change
	var done []ast.Stmt
	for i, site := range s.sites {
		exits := site.Code.(*gosite.Site).Exits
		if len(exits) == 0 {
			continue
		}
		if c == nil {
			c = t.change(s.In.Pkg, exits[0])
			guard.dependents = append(guard.dependents, c)
		}
		t.offer(c, s.mutant(i, evidence.NoReturn))
		for _, exit := range exits {
			if !slices.Contains(done, exit) {
				done = append(done, exit)
			}
		}
	}
	for _, exit := range done {
		if !c.dropped {
			s.loseExit(c, exit)
		}
	}
}

func (s *spot) loseExit(c *change, exit ast.Stmt) {
	ret, returns := exit.(*ast.ReturnStmt)
	switch chain := s.abortedChain(exit); {
	case chain != nil:
		c.around(exit, s.name+".Abort("+c.file.oneLine(chain)+", func() { ", " })")
	case !returns:
		c.around(exit, "if !"+s.name+".Stay() { ", " }")
	case terminal(exit, c.file.ancestors(exit)):
		c.drop("no code follows the refusal")
	default:
		c.around(exit, "if "+s.name+".Stay() { "+evaluate(c.file, ret.Results)+"} else { ", " }")
	}
}

// evaluate gives statements that make the calls among a return's results, since
// one of them may be what writes the refusal.
func evaluate(f *file, results []ast.Expr) string {
	var text strings.Builder
	for _, result := range results {
		if _, ok := ast.Unparen(result).(*ast.CallExpr); ok {
			text.WriteString("_vp.Discard(" + f.oneLine(result) + "); ")
		}
	}
	return text.String()
}

// abortedChain gives c for a statement such as c.AbortWithStatus(401) or deny(c).
func (s *spot) abortedChain(exit ast.Stmt) ast.Expr {
	if _, returns := exit.(*ast.ReturnStmt); returns {
		return nil
	}
	for node := range ast.Preorder(exit) {
		if method, ok := node.(*ast.SelectorExpr); ok && isChain(s.typeOf(method.X)) {
			return method.X
		}
		if call, ok := node.(*ast.CallExpr); ok {
			if i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return isChain(s.typeOf(arg)) }); i >= 0 {
				return call.Args[i]
			}
		}
	}
	return nil
}
