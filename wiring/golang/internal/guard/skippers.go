package guard

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/route"
)

// skipFields are the settings by which echo's and fiber's middleware are told to let a request pass unchecked.
var skipFields = []string{"Skipper", "Next", "Filter"}

// judgeSkipper reports each condition under which a dependency's middleware is told to stand aside.
func (a *analysis) judgeSkipper(u *route.Use, sites []*site) {
	if u.Func != nil {
		return
	}
	a.Trace(u.Place, func(in *graph.Func, expr ast.Expr) {
		field, ok := expr.(*ast.KeyValueExpr)
		if !ok || !slices.Contains(skipFields, types.ExprString(field.Key)) {
			return
		}
		skipper := a.FuncAt(in, field.Value)
		if skipper == nil || skipper.Body == nil || skipper.Sig.Results().Len() != 1 || !body.IsBool(skipper.Sig.Results().At(0).Type()) {
			return
		}
		for _, cond := range a.skipsWhen(skipper) {
			a.reportWay(a.Body(skipper), cond, fmt.Sprintf("the %s of %s lets a request through unchecked", types.ExprString(field.Key), u.Name), sites)
		}
	})
}

// skipsWhen gives the conditions on which a predicate says yes, less those that only name public paths or a preflight request.
func (a *analysis) skipsWhen(f *graph.Func) []ast.Expr {
	var conds []ast.Expr
	for _, ret := range f.Returns() {
		if len(ret.Results) == 0 || a.Fixed(f, ret.Results[0]).Is(false) {
			continue
		}
		cond := ret.Results[0]
		if gate, ok := f.Above(f.Above(ret)).(*ast.IfStmt); ok && a.Fixed(f, cond).Is(true) && gate.Body == f.Above(ret) {
			cond = gate.Cond
		}
		conds = append(conds, body.Parts(cond, token.LOR)...)
	}
	return slices.DeleteFunc(conds, func(cond ast.Expr) bool {
		texts, open := 0, 0
		graph.Inspect(cond, func(n ast.Node) {
			if expr, ok := n.(ast.Expr); ok {
				if text, isText := f.Text(expr); isText {
					if texts++; isPublicPath(text) || text == "OPTIONS" {
						open++
					}
				}
			}
		})
		compare, _ := cond.(*ast.BinaryExpr)
		return texts > 0 && open == texts && (compare == nil || compare.Op != token.NEQ)
	})
}
