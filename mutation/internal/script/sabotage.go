package script

import (
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/mutation"
)

// The kinds of sabotage.
const (
	EmptyFunction   evidence.MutantKind = "empty-function"
	NegateCondition evidence.MutantKind = "negate-condition"
	DropStatement   evidence.MutantKind = "drop-statement"
	DropValue       evidence.MutantKind = "drop-value"
)

// Target is a place that needs a probe because of a change.
type Target struct {
	// Node is, for EmptyFunction, a Def; for NegateCondition, the condition; for DropValue, the value; and
	// otherwise a statement.
	Node *syntax.Node
	// Sabotage has no ID where the probe only records.
	Sabotage mutation.Mutant
	// Changed is set when getting here executes a changed line. It is not for a
	// function whose first line is as it was.
	Changed bool
}

// ValueTargets lists a sabotage for each changed value of a dictionary that a function writes out. It serves where
// to look up a key that is gone is an error, so that a test of a new field can only crash on the base.
func ValueTargets(module *syntax.Module, lines []mutation.Lines) []Target {
	if module.Role == syntax.Test || len(lines) == 0 {
		return nil
	}
	t := targets{at: map[targetKey]int{}}
	for n := range module.Top.Body.Deep() {
		changed := func(l mutation.Lines) bool { return l.First <= n.Line() && n.Line() <= l.Last }
		if n.Kind == syntax.Pair && n.Parent.Is(syntax.Dict) && n.In.Node != nil && n.Text != "" && n.Y != nil && !n.Y.Is(syntax.Null) && slices.ContainsFunc(lines, changed) {
			t.add(n.Y, DropValue, true)
			t.list[len(t.list)-1].Sabotage.Key = n.Text
		}
	}
	return t.list
}

// Targets lists the probes for the changed lines of a production module.
func Targets(module *syntax.Module, lines []mutation.Lines) []Target {
	if module.Role == syntax.Test {
		return nil
	}
	t := targets{at: map[targetKey]int{}, touched: map[*syntax.Node]bool{}}
	for n := range module.Top.Body.Deep() {
		first, last := n.Line(), n.Line()
		if n.Kind == syntax.String {
			last = module.Line(n.End)
		}
		if n.Kind != syntax.Block && n.End > n.Start && slices.ContainsFunc(lines, func(l mutation.Lines) bool { return l.First <= last && first <= l.Last }) {
			t.note(n)
		}
	}
	for i, target := range t.list {
		// A test could notice the loss of old code, and be credited for the new.
		if target.Sabotage.Kind == EmptyFunction && !t.rewritten(target.Node.Func) {
			t.list[i].Sabotage.ID = ""
		}
	}
	return slices.DeleteFunc(t.list, func(target Target) bool { return target.Sabotage.ID == "" && !target.Changed })
}

type targetKey struct {
	node *syntax.Node
	kind evidence.MutantKind
}

type targets struct {
	list []Target
	at   map[targetKey]int
	// touched holds the statements that have a part on a changed line.
	touched map[*syntax.Node]bool
}

// rewritten reports whether every statement of a function is changed.
func (t *targets) rewritten(f *syntax.Func) bool {
	return !f.Body.Has(func(n *syntax.Node) bool {
		return n.Parent.Is(syntax.Block) && n.Kind != syntax.Block && n.End > n.Start && !t.touched[n]
	})
}

// note adds the probes for one node that starts on a changed line.
func (t *targets) note(n *syntax.Node) {
	t.touched[n], t.touched[n.Statement()] = true, true
	statement := n
	for ; statement.Parent != nil; statement = statement.Parent {
		parent := statement.Parent
		switch {
		case statement.Kind == syntax.Def:
			t.add(statement, EmptyFunction, true)
			return
		case parent.X == statement && (parent.Kind == syntax.Choice || parent.Kind == syntax.If && parent.Text == ""):
			t.add(statement, NegateCondition, true)
		}
		if parent.Kind == syntax.Block || statement.Kind == syntax.If {
			break
		}
	}
	if def := n.In.Node; def != nil {
		t.add(def, EmptyFunction, false)
	}
	switch {
	case declares(statement):
	case n.In.Node != nil && droppable(statement):
		t.add(statement, DropStatement, true)
	default:
		t.add(statement, "", true)
	}
}

// declares is true of a statement that does nothing by being executed.
func declares(statement *syntax.Node) bool {
	if statement.Kind == syntax.Assign {
		return statement.Y == nil || statement.Y.Is(syntax.Def, syntax.ClassDef) || statement.Y.Root().Is(syntax.Import) ||
			statement.In.Node == nil && !statement.Y.Has(func(n *syntax.Node) bool {
				return n.Is(syntax.Call, syntax.String, syntax.Number, syntax.Bool, syntax.Other)
			})
	}
	return statement.Is(syntax.ClassDef, syntax.Import, syntax.Spread, syntax.String, syntax.Try, syntax.Block)
}

// droppable is true of a statement that can be left without effect. A variable
// that it declares is then still bound, to no value.
func droppable(statement *syntax.Node) bool {
	switch statement.Kind {
	case syntax.Assign:
		return !statement.X.Is(syntax.Sequence, syntax.Dict) && (!statement.Y.Is(syntax.Dict) || statement.Y.Text != "enum")
	case syntax.Return:
		return statement.Text != "implicit" && !slices.Equal(statement.In.Body.List, []*syntax.Node{statement})
	}
	return statement.Is(syntax.Raise, syntax.Await) || statement.Is(syntax.Call) && !statement.X.Is(syntax.Super)
}

func (t *targets) add(n *syntax.Node, kind evidence.MutantKind, changed bool) {
	key := targetKey{n, kind}
	if i, known := t.at[key]; known {
		t.list[i].Changed = t.list[i].Changed || changed
		return
	}
	target := Target{Node: n, Changed: changed}
	if kind != "" {
		target.Sabotage = mutation.Mutant{
			ID: fmt.Sprintf("%s:%d:%s", n.File(), n.Start, kind), Kind: kind, Change: describe(n, kind),
			File: n.File(), Line: n.Line(), LastLine: n.In.Module.Line(n.End), In: forgeable(sabotaged(n, kind)),
		}
	}
	t.at[key] = len(t.list)
	t.list = append(t.list, target)
}

func describe(n *syntax.Node, kind evidence.MutantKind) string {
	switch kind {
	case EmptyFunction:
		return fmt.Sprintf("the body of %s is emptied", n.Func.Path)
	case DropValue:
		return fmt.Sprintf("the value of `%s` is dropped", n.Parent.Brief())
	case NegateCondition:
		return fmt.Sprintf("the condition `%s` is negated", n.Brief())
	}
	return fmt.Sprintf("the statement `%s` is dropped", n.Brief())
}
