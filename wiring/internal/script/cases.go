package script

import (
	"slices"

	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/internal/syntax"
)

// This file finds the inline checks that are a switch or a match, which is lowered to a chain of Ifs.

func isCase(n *syntax.Node) bool { return n.Is(syntax.If) && n.Text == "case" }

// caseChecks gives the checks of the switch that starts with a case. One that denies what it does not list is one
// check, of all the labels that it admits. In any other, each case that denies is one.
func (a *analysis) caseChecks(first *syntax.Node, calls []*check) (found []*check) {
	var arms []*syntax.Node
	for arm := first; isCase(arm); arm = arm.Z {
		arms = append(arms, arm)
	}
	if !a.turnsOnCaller(arms) {
		return nil
	}
	var admitted, denied []*syntax.Node
	add := func(from *syntax.Node, labels []*syntax.Node, refuse bool, denial *syntax.Node) {
		c := inlineCheck(a.switchName(labels[0]), operands(from.X, syntax.Or)[0])
		c.denied = denied
		for _, label := range labels {
			c.readings = append(c.readings, reading{label, refuse, denial})
		}
		if !slices.ContainsFunc(arms, func(arm *syntax.Node) bool { return !a.isOwnDecision(arm, denial, calls) }) && a.keepsBack(c) {
			found = append(found, c)
		}
	}
	last := arms[len(arms)-1]
	otherwise := a.denialAt(last, a.otherwise(last))
	for _, arm := range arms {
		if denial := a.denialAt(arm, statements(arm.Y)); denial == nil {
			admitted = append(admitted, operands(arm.X, syntax.Or)...)
		} else if otherwise == nil {
			add(arm, operands(arm.X, syntax.Or), true, denial)
		} else {
			denied = append(denied, operands(arm.X, syntax.Or)...)
		}
	}
	if otherwise != nil && len(admitted) > 0 {
		add(first, admitted, false, otherwise)
	}
	return found
}

// turnsOnCaller tells whether a switch asks who calls, by plain labels. Most only pick among kinds of work, and refuse the unknown ones.
func (a *analysis) turnsOnCaller(arms []*syntax.Node) (asks bool) {
	for _, arm := range arms {
		for _, label := range operands(arm.X, syntax.Or) {
			if label.Kind != syntax.Compare || label.Y.Has(func(n *syntax.Node) bool { return !n.Is(syntax.Name, syntax.Attr, syntax.Self) && !isConstant(n) }) {
				return false
			}
			text := headOf(label)
			asks = asks || a.namedOutside[a.switchName(label)] || wordsOf(text).any(rightWords) || spelling.ComparesHolders(text)
		}
	}
	return asks
}

func (a *analysis) switchName(label *syntax.Node) string {
	return a.nameOf(label.In) + ": " + scope.Switch + label.X.Brief()
}
