package body

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// maxDepth bounds the variables through which a value is traced.
const maxDepth = 6

// Fixed gives the value that an expression has on every production run, if any.
func (x *Index) Fixed(f *graph.Func, expr ast.Expr) flow.Value {
	return flow.Eval(f.Info(), expr, func(e ast.Expr) flow.Value { return x.fixedLeaf(f, e) })
}

func (x *Index) fixedLeaf(f *graph.Func, expr ast.Expr) flow.Value {
	if value := f.Info().Types[expr].Value; value != nil {
		if x.variesByBuild(f, expr) {
			return flow.Value{}
		}
		return flow.Of(value)
	}
	if value := cmp.Or(x.settledByEarlier(f, expr), settledBySize(f, expr), x.settledByStore(f, expr)); value.Known() {
		return value
	}
	var obj types.Object
	switch e := expr.(type) {
	case *ast.Ident, *ast.SelectorExpr:
		obj = f.Object(e)
	case *ast.CallExpr:
		if call := x.CallAt(e); call != nil && call.PkgPath() == "testing" && call.Name() == "Testing" {
			return flow.Bool(false)
		} else if call != nil && !call.Dynamic && len(e.Args) == 0 {
			obj = call.Obj
		}
	}
	if v, ok := obj.(*types.Var); obj == nil || !IsBool(f.Type(expr)) && (!ok || !x.mayStayNil(v)) {
		return flow.Value{}
	}
	value, known := x.fixed[obj]
	if !known {
		x.fixed[obj] = flow.Value{}
		value = x.fixedObject(obj)
		x.fixed[obj] = value
	}
	return value
}

// mayStayNil reports whether a variable is a field for a hook, or a local pointer that is only declared.
func (x *Index) mayStayNil(v *types.Var) bool {
	if _, pointer := v.Type().(*types.Pointer); pointer && v.Kind() == types.LocalVar {
		defs := x.Var(v).Defs
		return len(defs) == 1 && defs[0].Expr == nil
	}
	return v.IsField() && isHook(v.Type())
}

// isHook reports whether a type is that of a function or an interface.
func isHook(t types.Type) bool {
	_, function := t.Underlying().(*types.Signature)
	return function || types.IsInterface(t) && !IsError(t)
}

// fixedObject knows flags and hooks that nothing in production sets, and functions that
// only return one.
func (x *Index) fixedObject(obj types.Object) flow.Value {
	declared := x.Of(obj)
	if declared != nil && x.constrained(declared.File) {
		return flow.Value{}
	}
	v, ok := obj.(*types.Var)
	if !ok {
		if declared != nil && len(declared.Body.List) == 1 && len(declared.Returns()) == 1 && len(declared.Returns()[0].Results) == 1 {
			return x.Fixed(declared, declared.Returns()[0].Results[0])
		}
		return flow.Value{}
	}
	known := x.Var(v)
	if v.Exported() && v.Kind() != types.LocalVar || known.Of != nil || len(known.Addressed) > 0 || !x.Owns(v) || x.Elsewhere(v) {
		return flow.Value{}
	}
	if v.IsField() && len(known.Defs) == 0 && !v.Embedded() {
		return flow.Zero(v.Type())
	}
	if v.IsField() || len(known.Defs) != 1 || known.Defs[0].Part {
		return flow.Value{}
	}
	if def := known.Defs[0]; def.Expr != nil {
		return x.Fixed(def.In, def.Expr)
	}
	return flow.Zero(v.Type())
}

// variesByBuild reports whether a constant rests on the platform or on a build tag.
func (x *Index) variesByBuild(f *graph.Func, expr ast.Expr) bool {
	varies := false
	graph.Inspect(expr, func(n ast.Node) {
		if id, ok := n.(*ast.Ident); ok {
			c, ok := f.Object(id).(*types.Const)
			varies = varies || ok && c.Pkg() != nil && x.perBuild(c)
		}
	})
	return varies
}

var platformPackages = lexicon.NewSet("runtime os path/filepath strconv math/bits")

func (x *Index) perBuild(c *types.Const) bool {
	varies, known := x.varies[c]
	if !known {
		x.varies[c] = false
		if file, spec := x.Declaration(c); file == nil {
			varies = platformPackages[c.Pkg().Path()]
		} else {
			varies = x.constrained(file) || strings.Contains(x.Source(spec), "runtime.GO")
		}
		x.varies[c] = varies
	}
	return varies
}

var platformFile = regexp.MustCompile(`_(linux|darwin|windows|amd64|arm64)\.go$`)

// constrained reports whether another build may have another file in this one's place.
func (x *Index) constrained(file *ast.File) bool {
	return platformFile.MatchString(x.Fset.File(file.Pos()).Name()) || slices.ContainsFunc(file.Comments, func(group *ast.CommentGroup) bool {
		return group.Pos() < file.Package && slices.ContainsFunc(group.List, func(c *ast.Comment) bool {
			return strings.HasPrefix(c.Text, "//go:build") || strings.HasPrefix(c.Text, "// +build")
		})
	})
}

// Default gives the value that an expression has when nobody configures the
// program: from flag defaults, initial values and literals. It may be unknown.
func (x *Index) Default(at graph.Place) flow.Value { return x.defaultOf(at, 0) }

func (x *Index) defaultOf(at graph.Place, depth int) flow.Value {
	if depth > maxDepth {
		return flow.Value{}
	}
	return flow.Eval(at.In.Info(), at.Expr, func(e ast.Expr) flow.Value {
		if value := at.In.Info().Types[e].Value; value != nil {
			return flow.Of(value)
		}
		switch e := e.(type) {
		case *ast.BinaryExpr:
			return x.defaultOfLength(at.In, e, depth)
		case *ast.CallExpr:
			return x.defaultOfCall(at.In, e, depth)
		case *ast.Ident, *ast.SelectorExpr, *ast.StarExpr:
			if v, ok := at.In.Object(e).(*types.Var); ok {
				return x.defaultOfVar(v, depth)
			}
		}
		return flow.Value{}
	})
}

// defaultOfLength reads a comparison such as len(secret) > 0, where the setting is empty by default.
func (x *Index) defaultOfLength(f *graph.Func, expr *ast.BinaryExpr, depth int) flow.Value {
	sized, bound := lengthOf(f, expr.X), f.Info().Types[expr.Y].Value
	if sized == nil || bound == nil || !IsBool(f.Type(expr)) ||
		!x.defaultOf(graph.Place{In: f, Expr: sized}, depth+1).Same(flow.Zero(types.Typ[types.String])) {
		return flow.Value{}
	}
	return flow.Bool(constant.Compare(constant.MakeInt64(0), expr.Op, bound))
}

// defaultOfCall reads flag.Bool("name", true, ""), env("NAME", true), os.Getenv("NAME") and getters.
func (x *Index) defaultOfCall(f *graph.Func, expr *ast.CallExpr, depth int) flow.Value {
	call := x.CallAt(expr)
	switch {
	case call == nil:
		return flow.Value{}
	case call.Name() == "Getenv":
		return flow.Zero(types.Typ[types.String])
	case len(expr.Args) == 0 && len(call.Targets) == 1:
		if returns := call.Targets[0].Returns(); len(returns) == 1 && len(returns[0].Results) == 1 {
			return x.defaultOf(graph.Place{In: call.Targets[0], Expr: returns[0].Results[0]}, depth+1)
		}
	}
	if fallback := fallbackArg(f, expr.Args); fallback != nil {
		return x.defaultOf(graph.Place{In: f, Expr: fallback}, depth+1)
	}
	return flow.Value{}
}

// fallbackArg gives the default among arguments such as (name, default) and
// (name, shorthand, default, usage).
func fallbackArg(f *graph.Func, args []ast.Expr) ast.Expr {
	if len(args) < 2 || len(args) > 4 {
		return nil
	}
	if _, named := f.Text(args[0]); !named {
		return nil
	}
	return args[max(1, len(args)-2)]
}

func (x *Index) defaultOfVar(obj *types.Var, depth int) flow.Value {
	v := x.Var(obj)
	for _, address := range v.Addressed {
		if call, ok := address.In.Above(address.Expr).(*ast.CallExpr); ok {
			fallback := fallbackArg(address.In, call.Args[1:])
			if fallback != nil && address.In.Object(fallback) != obj {
				return x.defaultOf(graph.Place{In: address.In, Expr: fallback}, depth+1)
			}
		}
	}
	if obj.Kind() == types.LocalVar && (len(v.Addressed) > 0 || slices.ContainsFunc(v.Defs, func(def graph.Def) bool { return def.Index > 0 })) {
		return flow.Value{}
	}
	if x.neverGiven(obj) {
		return flow.Nil()
	}
	sources := slices.DeleteFunc(x.Sources(v), func(at graph.Place) bool { return conditional(at) })
	if len(sources) == 0 && v.Of == nil && x.Owns(obj) {
		if _, basic := obj.Type().Underlying().(*types.Basic); basic {
			return flow.Zero(obj.Type())
		}
	}
	var agreed flow.Value
	for _, source := range sources {
		value := x.defaultOf(source, depth+1)
		if value.Known() && agreed.Known() && !value.Same(agreed) {
			return flow.Value{}
		} else if value.Known() {
			agreed = value
		}
	}
	return agreed
}

// neverGiven reports whether a field is for an optional part, and no code that runs fills it.
func (x *Index) neverGiven(field *types.Var) bool {
	_, pointer := field.Type().(*types.Pointer)
	v := x.Var(field)
	return field.IsField() && pointer && x.Owns(field) && !x.Elsewhere(field) && len(v.Addressed) == 0 &&
		!slices.ContainsFunc(v.Defs, func(def graph.Def) bool { return def.In.Live })
}

// conditional reports whether a value is assigned only under a condition, or by an option.
func conditional(at graph.Place) bool {
	if assign, ok := at.In.Above(at.Expr).(*ast.AssignStmt); ok && assign.Tok == token.ASSIGN {
		return at.In.Parent != nil || at.In.Above(assign) != at.In.Body
	}
	return false
}
