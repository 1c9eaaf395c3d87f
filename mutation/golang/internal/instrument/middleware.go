package instrument

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/mutation/golang/internal/instrument/probe"
)

// rewriteWrap handles a call that takes a handler and gives a guarded one.
func (s *spot) rewriteWrap(c *change, call *ast.CallExpr) (obstacle string) {
	sig := signatureOf(s.typeOf(call.Fun))
	next := slices.Index(call.Args, s.Next)
	if next < 0 || next >= sig.Params().Len() || sig.Results().Len() == 0 {
		return "the handler is no parameter of the middleware"
	}
	var wanted types.Type
	out := sig.Results().At(0).Type()
	if !isHandler(out) {
		wanted = s.wantedType(call, c.file.ancestors(call))
		out = wanted
	}
	in := sig.Params().At(next).Type()
	if !isHandler(in) || !isHandler(out) {
		return "the handler's type is neither a function nor an interface, so nothing can stand in for it"
	}
	s.replaceCallee(c, call, "_vp.Wrap("+s.describe(c, next, in, out)+", ", wanted)
	return ""
}

// rewriteUse handles a middleware that is handed over as a value.
func (s *spot) rewriteUse(c *change) (obstacle string) {
	const unknown = "it is not known how this kind of middleware hands a request on"
	sig := signatureOf(s.typeOf(s.Expr))
	if sig == nil {
		return unknown
	}
	params := slices.Collect(sig.Params().Variables())
	next := slices.IndexFunc(params, func(p *types.Var) bool { return signatureOf(p.Type()) != nil })
	wrapped := slices.IndexFunc(params, func(p *types.Var) bool {
		return sig.Results().Len() > 0 && isHandler(p.Type()) && wraps(sig) && (len(params) == 1 || types.Identical(p.Type(), sig.Results().At(0).Type()) && strings.Contains(p.Type().String(), "Handle"))
	})
	switch {
	case len(params) == 1 && sig.Results().Len() == 0 && isChain(params[0].Type()):
		c.around(s.Expr, "_vp.Chain("+s.describe(c, 0, nil, nil)+", ", ")")
	case len(params) == 1 && sig.Results().Len() == 1 && isLinked(params[0].Type()):
		c.around(s.Expr, "_vp.Link("+s.describe(c, 0, nil, nil)+", ", ")")
	case wrapped >= 0:
		c.around(s.Expr, "_vp.Wrap("+s.describe(c, wrapped, params[wrapped].Type(), sig.Results().At(0).Type())+", ", ")")
	case next >= 0:
		c.around(s.Expr, "_vp.Intercept("+s.describe(c, next, nil, nil)+", ", ")")
	default:
		return unknown
	}
	return ""
}

// wraps tells func(Handler) Handler from func(Context) error.
func wraps(sig *types.Signature) bool {
	result := sig.Results().At(0).Type()
	return isHandler(result) && result != types.Universe.Lookup("error").Type()
}

func isHandler(t types.Type) bool {
	if t == nil {
		return false
	}
	methods, ok := t.Underlying().(*types.Interface)
	return signatureOf(t) != nil || ok && methods.NumMethods() > 0
}

// isChain reports whether t is a context such as gin's, or embeds one; see probe.Chain.
func isChain(t types.Type) bool {
	pointer, ok := types.Unalias(t).(*types.Pointer)
	if !ok {
		return false
	}
	fields, ok := pointer.Elem().Underlying().(*types.Struct)
	return ok && (holdsChain(fields) || slices.ContainsFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool {
		inner, ok := types.Unalias(field.Type()).(*types.Pointer)
		return ok && field.Embedded() && holdsChain(inner.Elem().Underlying())
	}))
}

// isLinked reports whether t is a context such as fiber's, or the interface that its package's DefaultCtx implements; see probe.Link.
func isLinked(t types.Type) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok && types.IsInterface(t) && named.Obj().Pkg() != nil {
		standard := named.Obj().Pkg().Scope().Lookup("DefaultCtx")
		return standard != nil && isLinked(types.NewPointer(standard.Type()))
	}
	pointer, ok := types.Unalias(t).(*types.Pointer)
	if !ok {
		return false
	}
	named, ok := types.Unalias(pointer.Elem()).(*types.Named)
	return ok && !slices.ContainsFunc([]string{probe.LinkRoute, probe.LinkHandler, "Next", "Response"}, func(member string) bool {
		found, _, _ := types.LookupFieldOrMethod(t, true, named.Obj().Pkg(), member)
		return found == nil
	})
}

func holdsChain(t types.Type) bool {
	fields, ok := t.(*types.Struct)
	if !ok {
		return false
	}
	var handlers, index bool
	for field := range fields.Fields() {
		switch u := field.Type().Underlying().(type) {
		case *types.Slice:
			handlers = handlers || field.Name() == probe.ChainHandlers && signatureOf(u.Elem()) != nil
		case *types.Basic:
			index = index || field.Name() == probe.ChainIndex && u.Info()&(types.IsInteger|types.IsUnsigned) == types.IsInteger
		}
	}
	return handlers && index
}

// describe gives source for a probe.Middleware, whose handlers have the types in and out.
func (s *spot) describe(c *change, next int, in, out types.Type) string {
	text := fmt.Sprintf("_vp.Middleware{Spot: %s, Next: %d", s.name, next)
	if in != nil {
		text += ", In: " + adapter(c, s.name+"In", in) + ", Out: " + adapter(c, s.name+"Out", out)
	}
	if imports(s.In.Pkg.Types, "net/http", map[*types.Package]bool{}) {
		text += ", Gate: _vp.Gate[" + c.use("net/http") + ".Header]"
	}
	return text + "}"
}

func imports(pkg *types.Package, path string, seen map[*types.Package]bool) bool {
	seen[pkg] = true
	return pkg.Path() == path || slices.ContainsFunc(pkg.Imports(), func(p *types.Package) bool {
		return !seen[p] && imports(p, path, seen)
	})
}

// adapter declares a struct that implements a handler's interface by one function
// field a method, and gives a function that makes one. A function needs none.
func adapter(c *change, name string, handler types.Type) string {
	methods, ok := handler.Underlying().(*types.Interface)
	if !ok {
		return "nil"
	}
	var fields, values strings.Builder
	for method := range methods.Methods() {
		declaration, arguments := c.signature(method.Signature(), nil)
		field := "Do" + method.Name()
		fields.WriteString(field + " func" + declaration + "; ")
		values.WriteString("_vh." + method.Name() + ", ")
		c.decls += fmt.Sprintf("func (_vh %s) %s%s { %s_vh.%s%s }\n",
			name, method.Name(), declaration, returning(method.Signature()), field, arguments)
	}
	c.decls += fmt.Sprintf("type %s struct { %s}\n", name, &fields)
	return fmt.Sprintf("func(_vh %s) %s { return %s{%s} }", c.spell(handler), name, name, &values)
}

// wantedType gives the type that the code around an expression takes it as, or nil.
func (s *spot) wantedType(expr ast.Expr, ancestors []ast.Node) types.Type {
	switch parent := ancestors[len(ancestors)-1].(type) {
	case *ast.CallExpr:
		sig, i := signatureOf(s.typeOf(parent.Fun)), slices.Index(parent.Args, expr)
		if sig != nil && i >= 0 && i < sig.Params().Len() {
			return sig.Params().At(i).Type()
		}
	case *ast.AssignStmt:
		if i := slices.Index(parent.Rhs, expr); i >= 0 {
			return s.typeOf(parent.Lhs[i])
		}
	case *ast.ValueSpec:
		return s.typeOf(parent.Names[0])
	case *ast.KeyValueExpr:
		return s.typeOf(parent.Key)
	case *ast.ReturnStmt:
		return s.typeOf(resultTypes(enclosing(ancestors))[slices.Index(parent.Results, expr)])
	}
	return nil
}

// resultTypes gives the type of each of a function's results, as written.
func resultTypes(function ast.Node) []ast.Expr {
	var list []ast.Expr
	if results := typeOf(function).Results; results != nil {
		for _, field := range results.List {
			list = append(list, slices.Repeat([]ast.Expr{field.Type}, max(len(field.Names), 1))...)
		}
	}
	return list
}
