package python

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/parse"
)

// matched names the variable that holds the subject of a match. No program can spell it.
const matched = "<subject>"

// match gives a chain of Ifs. The condition of each has the span of its pattern.
func (l *lowerer) match(t *parse.Tree) *syntax.Node {
	n, source := node(syntax.Block, t), t.Get("subject")
	subject := func() *syntax.Node { return l.expression(source) }
	if value := subject(); value.Has(func(part *syntax.Node) bool { return !part.Is(syntax.Name, syntax.Attr, syntax.Self) }) {
		subject = func() *syntax.Node {
			return &syntax.Node{Kind: syntax.Name, Text: matched, Start: source.Start, End: source.End}
		}
		n.List = append(n.List, l.assignment(source, subject(), value))
	}
	var rest *syntax.Node
	for _, clause := range slices.Backward(t.Get("body").Parts()) {
		body := l.block(clause.Get("consequence"))
		if l.text(clause.Find("case_pattern")) == "_" && clause.Get("guard") == nil {
			rest = body
			continue
		}
		arm := node(syntax.If, clause)
		arm.Text, arm.X, arm.Y, arm.Z = "case", l.caseCondition(clause, subject), body, rest
		rest = arm
	}
	if rest != nil {
		n.List = append(n.List, rest)
	}
	return n
}

// caseCondition compares the subject with a pattern that is one value, or a choice of values. Of any other
// pattern it only says that it reads the subject.
func (l *lowerer) caseCondition(clause *parse.Tree, subject func() *syntax.Node) *syntax.Node {
	pattern, guard := clause.Find("case_pattern"), clause.Get("guard")
	cond := node(syntax.Other, pattern)
	if guard == nil && len(clause.Parts()) == 2 && len(pattern.Children) == 1 {
		if equal := l.equalsOneOf(pattern.Children[0], subject); equal != nil {
			return equal
		}
	}
	cond.Text, cond.List = strings.Join(strings.Fields(l.text(pattern)), ""), []*syntax.Node{subject()}
	if guard != nil {
		cond.List = append(cond.List, l.expression(guard.First()))
	}
	return cond
}

func (l *lowerer) equalsOneOf(pattern *parse.Tree, subject func() *syntax.Node) (cond *syntax.Node) {
	choices := []*parse.Tree{pattern}
	if pattern.Type == "union_pattern" {
		choices = slices.DeleteFunc(slices.Clone(pattern.Children), func(part *parse.Tree) bool { return part.Type == "|" })
	}
	for _, choice := range choices {
		equal := node(syntax.Compare, choice)
		if equal.Text, equal.X, equal.Y = "==", subject(), l.caseValue(choice); equal.Y == nil {
			return nil
		} else if cond != nil {
			equal = &syntax.Node{Kind: syntax.Or, X: cond, Y: equal, Start: cond.Start, End: equal.End}
		}
		cond = equal
	}
	return cond
}

func (l *lowerer) caseValue(value *parse.Tree) *syntax.Node {
	switch value.Type {
	case "string", "integer", "true", "false", "none":
		return l.expression(value)
	case "dotted_name":
		names := value.Parts()
		n := l.expression(names[0])
		for _, name := range names[1:] {
			n = &syntax.Node{Kind: syntax.Attr, X: n, Text: l.text(name), Start: value.Start, End: name.End}
		}
		if n.Kind == syntax.Attr {
			return n
		}
	}
	return nil
}
