package script

import (
	"slices"

	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/syntax"
)

// Replaceable reports whether a site calls one guard of the repository, whose runs
// can tell it from a test double. A method that decides nothing is no such guard:
// it is there to be overridden.
func Replaceable(site *scriptsite.Site) bool {
	guard := site.Guard
	if site.Form != scriptsite.Call || site.Among || guard == nil || guard.Node == nil {
		return false
	}
	return guard.Class == nil || slices.ContainsFunc(guard.Body.List, func(n *syntax.Node) bool {
		return !n.Is(syntax.Other, syntax.Raise) && (n.Kind != syntax.Return || n.X != nil && !n.X.Is(syntax.Bool, syntax.Null))
	})
}
