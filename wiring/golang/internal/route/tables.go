package route

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// pickRows keeps the routes whose rows ask for a middleware, where a loop over a table of routes applies it under a flag of the row.
func (r *Finder) pickRows(u *Use) {
	f := u.In
	for n := ast.Node(u.Expr); n != nil; n = f.Above(n) {
		gate, ok := f.Above(n).(*ast.IfStmt)
		if !ok || n == gate.Cond || n == gate.Init {
			continue
		}
		flag, wanted := ast.Unparen(gate.Cond), n == gate.Body
		if not, ok := flag.(*ast.UnaryExpr); ok && not.Op == token.NOT {
			flag, wanted = ast.Unparen(not.X), !wanted
		}
		field, ok := f.Object(flag).(*types.Var)
		if !ok || !field.IsField() || len(u.Routes) == 0 || slices.ContainsFunc(u.Routes, func(route Route) bool { return r.flagOf(route, field) == nil }) {
			continue
		}
		u.Flag, u.Routes = flag, slices.DeleteFunc(u.Routes, func(route Route) bool { return *r.flagOf(route, field) != wanted })
		return
	}
}

// flagOf gives the constant that a field has in the row which holds a route's handler, or nil.
func (r *Finder) flagOf(route Route, field *types.Var) *bool {
	f := route.At.In
	for n := f.Above(route.At.Expr); n != nil; n = f.Above(n) {
		row, ok := n.(*ast.CompositeLit)
		if !ok {
			continue
		}
		i := -1
		if fields, ok := f.Type(row).Underlying().(*types.Struct); ok {
			i = slices.Index(slices.Collect(fields.Fields()), field)
		}
		if i < 0 {
			return nil
		}
		value := written(row, field.Name())
		if _, keyed := row.Elts[0].(*ast.KeyValueExpr); !keyed {
			value = row.Elts[i]
		}
		if value != nil && !r.Fixed(f, value).Known() {
			return nil
		}
		return new(value != nil && r.Fixed(f, value).Is(true))
	}
	return nil
}
