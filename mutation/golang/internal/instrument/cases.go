package instrument

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"
)

// This file probes an inline guard that is a switch with a tag. Each label becomes a condition, and
// a switch that is put around the original holds the tag, which is still worked out once.

func (t *Tree) rewriteCases(s *spot, c *change) {
	above := c.file.ancestors(s.Expr)
	choice := above[len(above)-3].(*ast.SwitchStmt)
	if t.untagged[choice] == nil {
		t.untagged[choice] = t.change(s.In.Pkg, choice)
		t.untagged[choice].untag(choice)
	}
	t.untagged[choice].dependents = append(t.untagged[choice].dependents, c)

	var tests []string
	for _, label := range s.Cases {
		tests = append(tests, "_vt == ("+c.file.oneLine(label)+")")
	}
	admits, _ := s.allowingBool()
	matches, forced := strings.Join(tests, " || "), "_vf"+s.keys[0]
	c.insert(choice.Body.Pos(), choice.End(), caseLayer,
		fmt.Sprintf("{ default: switch %s := %s.Cond(%t, func() bool { return %s }) != (%s); ", forced, s.name, admits, matches, matches), " }")
	for _, label := range labelsOf(choice) {
		if admits && label == s.Expr {
			c.insert(label.Pos(), label.End(), caseLayer, forced+" || ", "")
		} else if admits || slices.Contains(s.Cases, label) {
			c.insert(label.Pos(), label.End(), caseLayer, "!"+forced+" && ", "")
		}
	}
}

func (c *change) untag(choice *ast.SwitchStmt) {
	c.insert(choice.Tag.Pos(), choice.End(), caseLayer, "{ default: switch _vt := ", " }")
	c.insert(choice.Tag.Pos(), choice.Tag.End(), caseLayer, "", ";")
	for _, label := range labelsOf(choice) {
		c.insert(label.Pos(), label.End(), matchLayer, "_vt == (", ")")
	}
}

func labelsOf(choice *ast.SwitchStmt) (labels []ast.Expr) {
	for _, clause := range choice.Body.List {
		labels = append(labels, clause.(*ast.CaseClause).List...)
	}
	return labels
}
