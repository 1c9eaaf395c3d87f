package instrument

import (
	"fmt"
	"go/ast"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/org/verify-action/internal/gosite"
	"github.com/org/verify-action/wiring"
)

// guardOf has a site's guard count its runs, and gives its key, if a test could
// put a double in its place. c is the site's change.
func (t *Tree) guardOf(site wiring.Site, c *change) string {
	code := site.Code.(*gosite.Site)
	call, isCall := ast.Unparen(code.Expr).(*ast.CallExpr)
	body := bodyOf(code.Guard.Node)
	if code.Form != gosite.Call || !isCall || body == nil || typeutil.StaticCallee(code.In.Pkg.TypesInfo, call) != nil || placeholder(code.Guard) {
		return ""
	}
	entry := t.change(code.Guard.Pkg, code.Guard.Node)
	if entry.dropped {
		return ""
	}
	key := t.key("guard " + site.ID)
	entry.prepend(body, fmt.Sprintf("_vp.Runs(%q)", key))
	entry.dependents = append(entry.dependents, c)
	return key
}

// placeholder reports whether a guard decides nothing, and so is only a default for its users to replace.
func placeholder(guard gosite.Func) bool {
	for _, statement := range bodyOf(guard.Node).List {
		ret, returns := statement.(*ast.ReturnStmt)
		if !returns {
			return false
		}
		for _, result := range ret.Results {
			if value := guard.Pkg.TypesInfo.Types[result]; value.Value == nil && !value.IsNil() {
				return false
			}
		}
	}
	return true
}
