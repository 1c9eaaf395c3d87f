package script

import (
	"fmt"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// Mutants lists the mutants of a site whose Code is a *scriptsite.Site. strict
// is set for a language in which reading a missing attribute raises.
func Mutants(site wiring.Site, strict bool) []mutation.Mutant {
	code := site.Code.(*scriptsite.Site)
	var mutants []mutation.Mutant
	add := func(applies bool, kind evidence.MutantKind, change string) {
		if applies {
			mutants = append(mutants, mutation.Mutant{
				ID: site.ID + "/" + string(kind), Site: site.ID, Kind: kind,
				File: site.File, Line: site.Line, Change: fmt.Sprintf(change, site.Guard),
			})
		}
	}
	add(true, evidence.Dead, "%s does not run and counts as having allowed")
	add(code.Form != scriptsite.Inline, evidence.Ignored, "%s runs and its refusal is discarded")
	add(len(code.Exits) > 0, evidence.NoReturn, "execution goes on after %s has refused")
	add(code.Fallible, evidence.FailOpen, "an error in %s counts as allowed")
	if code.Form == scriptsite.Call && code.Await != nil {
		add(true, evidence.Unawaited, "%s is not awaited")
		if allows, opened := ObjectAllows(code); !allows || opened && strict {
			mutants[len(mutants)-1].NotViable = "without its await, the site lets no call through"
		}
	}
	return mutants
}

// ObjectAllows tells whether a Call site would allow if the guard gave a bare
// object, such as a promise, and whether the site reads fields of that object.
func ObjectAllows(site *scriptsite.Site) (allows, opened bool) {
	if len(site.Tests) == 0 {
		return site.Raises || site.Allow == "true", false
	}
	holder := site.Expr.Statement()
	unpacked := holder.Is(syntax.Assign) && holder.X.Is(syntax.Dict, syntax.Sequence)
	allows = true
	for _, test := range site.Tests {
		field := unpacked || test.Expr.Has(func(n *syntax.Node) bool {
			return n.Is(syntax.Attr, syntax.Index) && readsVerdict(n.X, site.Expr, holder)
		})
		allows = allows && truthOfObject(test.Expr, field) == test.Allow
		opened = opened || field
	}
	return allows, opened
}

func readsVerdict(n, call, holder *syntax.Node) bool {
	return n == call || n.Is(syntax.Await) && n.X == call ||
		n.Is(syntax.Name) && holder.Is(syntax.Assign) && holder.X.Is(syntax.Name) && holder.X.Text == n.Text
}

// truthOfObject evaluates a test of a bare object, or of a field that it lacks.
func truthOfObject(test *syntax.Node, missing bool) bool {
	switch test.Kind {
	case syntax.Not:
		return !truthOfObject(test.X, missing)
	case syntax.Compare:
		equal := missing && (test.X.Is(syntax.Null) || test.Y.Is(syntax.Null))
		return test.Text == "==" && equal || test.Text == "!=" && !equal || test.Text == "not in"
	}
	return !missing
}
