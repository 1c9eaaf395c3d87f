package script

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/mutation"
)

// forgedFile names the file in Plan.Work in which instrumented code keeps a forged result for mutation.Fill.
const forgedFile = "forged"

// forgeable describes a function that returns a value. For any other it gives the zero Function.
func forgeable(f *syntax.Func) mutation.Function {
	returns := f.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Return && n.X != nil })
	if f.Node == nil || !returns || f.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Yield }) {
		return mutation.Function{}
	}
	return mutation.Function{ID: fmt.Sprintf("%s:%d", f.Node.File(), f.Node.Start), Name: f.Path, Line: f.Node.Line()}
}

// Forgeable gives the ids of the functions that hold the targets' sabotages and return a value.
func Forgeable(targets []Target) iter.Seq2[*syntax.Func, string] {
	return func(yield func(*syntax.Func, string) bool) {
		seen := map[string]bool{"": true}
		for _, t := range targets {
			if id := t.Sabotage.In.ID; t.Sabotage.ID != "" && !seen[id] {
				if seen[id] = true; !yield(sabotaged(t.Node, t.Sabotage.Kind), id) {
					return
				}
			}
		}
	}
}

// sabotaged gives the function that a sabotage of a node breaks.
func sabotaged(n *syntax.Node, kind evidence.MutantKind) *syntax.Func {
	if kind == EmptyFunction {
		return n.Func
	}
	return n.In
}

// forget removes what an earlier forgery kept, before the first trial of the next.
func (s *suite) forget(next mutation.Forgery) error {
	if next.How != mutation.Small {
		return nil
	}
	return os.RemoveAll(filepath.Join(s.plan.Work, forgedFile))
}
