package instrument

import (
	"fmt"
	"go/ast"

	"github.com/org/verify-action/internal/gosite"
)

// This file probes an inline guard that is a case of a switch with a tag.

// switchOf gives the switch of which the spot is such a case, or nil.
func (s *spot) switchOf(f *file) *ast.SwitchStmt {
	above := f.ancestors(s.Expr)
	if s.Form != gosite.Inline || len(above) < 3 {
		return nil
	}
	choice, _ := above[len(above)-3].(*ast.SwitchStmt)
	if _, labels := above[len(above)-1].(*ast.CaseClause); !labels || choice == nil || choice.Tag == nil {
		return nil
	}
	return choice
}

func (t *Tree) rewriteCase(s *spot, c *change, choice *ast.SwitchStmt) {
	if t.untagged[choice] == nil {
		t.untagged[choice] = t.change(s.In.Pkg, choice)
		t.untagged[choice].untag(choice)
	}
	t.untagged[choice].dependents = append(t.untagged[choice].dependents, c)
	allow, _ := s.allowingBool()
	c.insert(s.Expr.Pos(), s.Expr.End(), caseLayer, fmt.Sprintf("%s.Cond(%t, func() bool { return ", s.name, allow), " })")
}

// untag makes a condition of each case. The tag is still worked out once, in a switch of its own, since the outer one may have a statement there.
func (c *change) untag(choice *ast.SwitchStmt) {
	c.insert(choice.Tag.Pos(), choice.End(), caseLayer, "{ default: switch _vt := ", " }")
	c.insert(choice.Tag.Pos(), choice.Tag.End(), caseLayer, "", ";")
	for _, clause := range choice.Body.List {
		for _, label := range clause.(*ast.CaseClause).List {
			c.insert(label.Pos(), label.End(), matchLayer, "_vt == (", ")")
		}
	}
}
