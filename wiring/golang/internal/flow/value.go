package flow

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// Value is what is known of a value: that it is a constant, or that it is not.
// The zero Value knows nothing.
type Value struct {
	// Const is a constant's exact text, or "nil".
	Const string
	Not   bool
	// Assumed is set when the knowledge comes from the walk's assumption.
	Assumed bool
}

// Bool gives the Value of a boolean.
func Bool(b bool) Value { return Of(constant.MakeBool(b)) }

// Of gives the Value of a constant.
func Of(c constant.Value) Value { return Value{Const: c.ExactString()} }

// Nil gives the Value nil.
func Nil() Value { return Value{Const: "nil"} }

// Zero gives the Value of a variable that has been given none.
func Zero(t types.Type) Value {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		switch {
		case t.Info()&types.IsBoolean != 0:
			return Bool(false)
		case t.Info()&types.IsString != 0:
			return Of(constant.MakeString(""))
		}
		return Of(constant.MakeInt64(0))
	case *types.Struct, *types.Array:
		return Value{}
	}
	return Nil()
}

// Known reports whether anything is known.
func (v Value) Known() bool { return v.Const != "" }

// Is reports whether the value is this boolean for certain.
func (v Value) Is(b bool) bool { return v.Same(Bool(b)) }

// Same reports whether two Values know the same, from whatever source.
func (v Value) Same(other Value) bool { return v.Const == other.Const && v.Not == other.Not }

// Other gives the Value of everything that v is not.
func (v Value) Other() Value {
	switch {
	case v.Is(true), v.Is(false):
		v.Const = Bool(v.Is(false)).Const
	case v.Known():
		v.Not = !v.Not
	}
	return v
}

// Equal gives the Value of v == other.
func (v Value) Equal(other Value) Value {
	var result Value
	switch {
	case !v.Known() || !other.Known() || v.Not && other.Not:
	case v.Not == other.Not:
		result = Bool(v.Const == other.Const)
	case v.Const == other.Const:
		result = Bool(false)
	}
	result.Assumed = v.Assumed || other.Assumed
	return result
}

// Eval gives the value of an expression. leaf is asked first, for each part.
func Eval(info *types.Info, expr ast.Expr, leaf func(ast.Expr) Value) Value {
	expr = ast.Unparen(expr)
	if v := leaf(expr); v.Known() || v.Assumed {
		return v
	}
	if info.Types[expr].IsNil() {
		return Nil()
	}
	switch e := expr.(type) {
	case *ast.UnaryExpr:
		switch e.Op {
		case token.NOT:
			return Eval(info, e.X, leaf).Other()
		case token.AND:
			return Nil().Other()
		}
	case *ast.BinaryExpr:
		return binary(e, Eval(info, e.X, leaf), Eval(info, e.Y, leaf))
	case *ast.CallExpr:
		return evalCall(info, e, leaf)
	case *ast.Ident:
		return sentinel(info.Uses[e])
	case *ast.SelectorExpr:
		if info.Selections[e] != nil {
			return Value{Assumed: Eval(info, e.X, leaf).Assumed}
		}
		return sentinel(info.Uses[e.Sel])
	}
	return Value{}
}

func binary(e *ast.BinaryExpr, x, y Value) Value {
	switch e.Op {
	case token.EQL:
		return x.Equal(y)
	case token.NEQ:
		return x.Equal(y).Other()
	case token.LAND, token.LOR:
		decisive := e.Op == token.LOR
		switch {
		case x.Is(decisive), y.Is(!decisive):
			return x
		case y.Is(decisive), x.Is(!decisive):
			return y
		}
	case token.LSS, token.GEQ:
		if call, ok := e.X.(*ast.CallExpr); ok && types.ExprString(call.Fun) == "len" && y.Same(Value{Const: "0"}) {
			return Bool(e.Op == token.GEQ)
		}
	}
	return Value{Assumed: x.Assumed || y.Assumed}
}

// evalCall knows the calls that make and that examine errors.
func evalCall(info *types.Info, call *ast.CallExpr, leaf func(ast.Expr) Value) Value {
	fn := typeutil.StaticCallee(info, call)
	if fn == nil || fn.Pkg() == nil || fn.Signature().Recv() != nil {
		return Value{Assumed: len(call.Args) == 0 && Eval(info, call.Fun, leaf).Assumed}
	}
	switch fn.Pkg().Name() + "." + fn.Name() {
	case "errors.New", "errors.Errorf", "fmt.Errorf", "status.Error", "status.Errorf":
		return Nil().Other()
	case "errors.Join":
		var joined Value
		for _, arg := range call.Args {
			err := Eval(info, arg, leaf)
			if err.Same(Nil().Other()) {
				return err
			}
			joined.Assumed = joined.Assumed || err.Assumed
		}
		return joined
	case "errors.Is", "errors.As":
		err := Eval(info, call.Args[0], leaf)
		if err.Same(Nil()) {
			return Value{Const: "false", Assumed: err.Assumed}
		}
		return Value{Assumed: err.Assumed}
	}
	return Value{}
}

// sentinel takes a package's ErrSomething to be an error and not nil.
func sentinel(obj types.Object) Value {
	if v, ok := obj.(*types.Var); ok && v.Kind() == types.PackageVar && strings.HasPrefix(strings.ToLower(v.Name()), "err") {
		return Nil().Other()
	}
	return Value{}
}
