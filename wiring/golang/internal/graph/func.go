package graph

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"
)

// Info gives the types of the function's syntax.
func (f *Func) Info() *types.Info { return f.Pkg.TypesInfo }

// Top gives the declaration that holds f, which may be f itself.
func (f *Func) Top() *Func {
	for f.Parent != nil {
		f = f.Parent
	}
	return f
}

// Key is the name with the package's import path, which no other package shares.
func (f *Func) Key() string { return f.Pkg.PkgPath + strings.TrimPrefix(f.Name, f.Pkg.Name) }

// Short gives the last part of the name.
func (f *Func) Short() string { return f.Name[strings.LastIndex(f.Name, ".")+1:] }

// Declared reports whether f is a declared function, or the literal that a package-level variable is.
func (f *Func) Declared() bool {
	return f.Obj != nil || f.Parent != nil && f.Parent.Body == nil && f.Above(f.Node) == f.Parent.Node
}

// Deferred reports whether f is a literal that a defer statement calls.
func (f *Func) Deferred() bool {
	if f.Parent == nil {
		return false
	}
	_, deferred := f.Above(f.Above(f.Node)).(*ast.DeferStmt)
	return deferred
}

// Exported reports whether f is declared with an exported name.
func (f *Func) Exported() bool { return f.Declared() && token.IsExported(f.Short()) }

// IsMain reports whether the runtime itself calls f.
func (f *Func) IsMain() bool {
	return f.Obj != nil && f.Sig.Recv() == nil && (f.Obj.Name() == "init" || f.Name == "main.main")
}

// Above gives the syntax directly around a node of f, parentheses aside.
func (f *Func) Above(n ast.Node) ast.Node {
	top := f.Top()
	if top.parents == nil {
		top.parents = map[ast.Node]ast.Node{}
		ast.PreorderStack(top.Node, nil, func(n ast.Node, stack []ast.Node) bool {
			if len(stack) > 0 {
				top.parents[n] = stack[len(stack)-1]
			}
			return true
		})
	}
	if paren, ok := top.parents[n].(*ast.ParenExpr); ok {
		return f.Above(paren)
	}
	return top.parents[n]
}

// Inspect visits the syntax below root, but not inside function literals.
func Inspect(root ast.Node, visit func(ast.Node)) {
	ast.Inspect(root, func(n ast.Node) bool {
		if _, lit := n.(*ast.FuncLit); n == nil || lit {
			return false
		}
		visit(n)
		return true
	})
}

// Returns gives the function's own return statements.
func (f *Func) Returns() []*ast.ReturnStmt {
	var found []*ast.ReturnStmt
	if f.Body != nil {
		Inspect(f.Body, func(n ast.Node) {
			if ret, ok := n.(*ast.ReturnStmt); ok {
				found = append(found, ret)
			}
		})
	}
	return found
}

// Object gives what a name, a selector or an element of one stands for, or nil.
func (f *Func) Object(expr ast.Expr) types.Object {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return origin(f.Info().ObjectOf(expr))
	case *ast.SelectorExpr:
		return f.Object(expr.Sel)
	case *ast.IndexExpr:
		return f.Object(expr.X)
	case *ast.IndexListExpr:
		return f.Object(expr.X)
	case *ast.StarExpr:
		return f.Object(expr.X)
	}
	return nil
}

// Type gives an expression's type, which is invalid where the code does not compile.
func (f *Func) Type(expr ast.Expr) types.Type {
	if t := f.Info().TypeOf(expr); t != nil {
		return t
	}
	return types.Typ[types.Invalid]
}

// Text gives the value of a constant string.
func (f *Func) Text(expr ast.Expr) (string, bool) {
	if value := f.Info().Types[expr].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value), true
	}
	return "", false
}

// Sig gives the signature of what is called, or nil where the code does not compile.
func (c *Call) Sig() *types.Signature {
	sig, _ := c.In.Type(c.Expr.Fun).Underlying().(*types.Signature)
	return sig
}

// Name gives the last part of the name of what is called, or "".
func (c *Call) Name() string {
	if c.Obj == nil {
		return ""
	}
	return c.Obj.Name()
}

// Receiver gives the expression on which a method is called, or nil.
func (c *Call) Receiver() ast.Expr {
	if sel, ok := ast.Unparen(c.Expr.Fun).(*ast.SelectorExpr); ok && c.In.Info().Selections[sel] != nil {
		return sel.X
	}
	return nil
}

// PkgPath gives the import path of the package that declares what is called, or "".
func (c *Call) PkgPath() string {
	if c.Obj == nil || c.Obj.Pkg() == nil {
		return ""
	}
	return c.Obj.Pkg().Path()
}

// TypeName gives the declaration of a named type or of a pointer's, or nil.
func TypeName(t types.Type) *types.TypeName {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Origin().Obj()
	}
	return nil
}

// Receiver gives the type that declares a method, or nil.
func Receiver(obj types.Object) *types.TypeName {
	if fn, ok := obj.(*types.Func); ok && fn.Signature().Recv() != nil {
		return TypeName(fn.Signature().Recv().Type())
	}
	return nil
}

// Name spells an object as package.Name or package.Type.Method.
func Name(obj types.Object) string {
	name := obj.Name()
	if owner := Receiver(obj); owner != nil {
		name = owner.Name() + "." + name
	}
	if obj.Pkg() == nil {
		return name
	}
	return obj.Pkg().Name() + "." + name
}

// nameLiterals names the literals below f so that adding one renames no other
// where possible: by the route, key or variable that it is given to. One that
// f returns, or that a package-level variable is, goes by f's own name.
func nameLiterals(f *Func) {
	taken := map[string]int{}
	for _, lit := range f.Lits {
		label := literalLabel(f, lit.Node)
		taken[label]++
		lit.Name = f.Name + label
		if n := taken[label]; n > 1 || label == ".func" {
			lit.Name += fmt.Sprint(n)
		}
		nameLiterals(lit)
	}
}

func literalLabel(f *Func, n ast.Node) string {
	switch above := f.Above(n).(type) {
	case *ast.ReturnStmt:
		return ""
	case *ast.ValueSpec:
		if above == f.Node {
			return ""
		}
		return "." + above.Names[0].Name
	case *ast.AssignStmt:
		if obj := f.Object(above.Lhs[0]); obj != nil {
			return "." + obj.Name()
		}
	case *ast.KeyValueExpr:
		if key, ok := f.Text(above.Key); ok {
			return "[" + key + "]"
		}
		return "." + types.ExprString(above.Key)
	case *ast.CallExpr:
		if ast.Unparen(above.Fun) == n {
			break
		}
		if route, ok := f.Text(above.Args[0]); ok {
			if sel, ok := above.Fun.(*ast.SelectorExpr); ok && !strings.HasPrefix(sel.Sel.Name, "Handle") {
				route = sel.Sel.Name + " " + route
			}
			return "[" + route + "]"
		}
		if serves, _, _ := types.LookupFieldOrMethod(f.Type(above), true, nil, "ServeHTTP"); serves != nil || IsFunc(f.Type(above)) {
			return literalLabel(f, above)
		}
	}
	return ".func"
}

// IsFunc reports whether a value of a type can be called.
func IsFunc(t types.Type) bool {
	_, ok := t.Underlying().(*types.Signature)
	return ok
}
