package check

import (
	"go/types"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// This file reads verdicts that have more values than a yes and a no.

func constantsOf(name *types.TypeName) []*types.Const {
	var found []*types.Const
	for _, member := range name.Pkg().Scope().Names() {
		if c, ok := name.Pkg().Scope().Lookup(member).(*types.Const); ok && c.Type() == name.Type() {
			found = append(found, c)
		}
	}
	return found
}

// allowingConstant gives the constant of another's type that is named for allowing and as visible as that one, or nil.
func allowingConstant(other types.Object) *types.Const {
	if _, constant := other.(*types.Const); !constant || graph.TypeName(other.Type()) == nil || other.Pkg() != graph.TypeName(other.Type()).Pkg() {
		return nil
	}
	all := constantsOf(graph.TypeName(other.Type()))
	if i := slices.IndexFunc(all, func(c *types.Const) bool { return lexicon.Allows(c.Name()) && c.Exported() == other.Exported() }); i >= 0 {
		return all[i]
	}
	return nil
}

// Stops spells the values of a verdict with three or more that keep a check's effect from running.
func (d *Finder) Stops(c *Check) []string {
	effect := c.Effect()
	if c.Call == nil || c.Inline || effect == nil || c.Index < 0 || c.Index != resultsOf(c.Call.Sig()).decision {
		return nil
	}
	values := constantsOf(graph.TypeName(c.Call.Sig().Results().At(c.Index).Type()))
	var stops []string
	for _, value := range values {
		if len(values) > 2 && !c.In.Follow(c.walk(resultsOf(c.Call.Sig()).assume(c.Expr, c.Index, flow.Of(value.Val())))).Reached[effect] {
			stops = append(stops, graph.Name(value))
		}
	}
	return stops
}
