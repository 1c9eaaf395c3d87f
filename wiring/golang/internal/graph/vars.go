package graph

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Place is an expression in a function.
type Place struct {
	In   *Func
	Expr ast.Expr
}

// Def is one value that a variable is given.
type Def struct {
	// Place has no Expr for a zero value. For an element, an increment and the
	// like, Part is set and Expr is what the value is made from.
	Place
	Part bool
	// Index is the result of Expr that the variable takes.
	Index int
}

// Var tells where a variable or a field is set and used.
type Var struct {
	Defs []Def
	// Uses is kept only for types other than numbers, strings and booleans.
	Uses []Place
	// Addressed holds the expressions that take its address.
	Addressed []Place
	// Of is the function whose parameter number Param it is, if any.
	Of    *Func
	Param int
}

// Var gives what is known of a variable. It is never nil.
func (g *Graph) Var(obj *types.Var) *Var {
	v := g.vars[obj]
	if v == nil {
		v = &Var{}
		g.vars[obj] = v
	}
	return v
}

// VarAt gives what is known of the variable that an expression names, or nil.
func (g *Graph) VarAt(at Place) *Var {
	if obj, ok := at.In.Object(at.Expr).(*types.Var); ok {
		return g.Var(obj)
	}
	return nil
}

// Sources gives the expressions whose values a variable may hold: what is
// assigned to it and, for a parameter, what production callers pass.
func (g *Graph) Sources(v *Var) []Place {
	var found []Place
	for _, def := range v.Defs {
		if def.Expr != nil && def.Index == 0 && !def.In.Support {
			found = append(found, def.Place)
		}
	}
	if v.Of == nil {
		return found
	}
	rest := v.Of.Sig.Variadic() && v.Param == v.Of.Sig.Params().Len()-1
	for _, call := range v.Of.Callers {
		for i, arg := range call.Expr.Args {
			if call.In.Live && (i == v.Param || rest && i > v.Param) {
				found = append(found, Place{call.In, arg})
			}
		}
	}
	return found
}

func (g *Graph) noteParams(f *Func) {
	if f.Sig == nil {
		return
	}
	for i := range f.Sig.Params().Len() {
		v := g.Var(f.Sig.Params().At(i))
		v.Of, v.Param = f, i
	}
	for result := range f.Sig.Results().Variables() {
		if result.Name() != "" {
			g.Var(result).Defs = []Def{{Place: Place{In: f}}}
		}
	}
}

func (g *Graph) noteDefs(f *Func, n ast.Node) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		for i, target := range n.Lhs {
			g.define(target, nth(f, n.Rhs, i), n.Tok != token.ASSIGN && n.Tok != token.DEFINE)
		}
	case *ast.ValueSpec:
		for i, name := range n.Names {
			g.define(name, nth(f, n.Values, i), false)
		}
	case *ast.IncDecStmt:
		g.define(n.X, Def{Place: Place{f, n.X}}, true)
	case *ast.RangeStmt:
		g.define(n.Key, Def{Place: Place{f, n.X}}, true)
		g.define(n.Value, Def{Place: Place{f, n.X}}, true)
	case *ast.CompositeLit:
		g.noteFields(f, n)
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			if v := g.VarAt(Place{f, n.X}); v != nil {
				v.Addressed = append(v.Addressed, Place{f, n})
			}
		}
	}
}

func nth(f *Func, values []ast.Expr, i int) Def {
	switch {
	case len(values) == 1:
		return Def{Place: Place{f, values[0]}, Index: i}
	case i < len(values):
		return Def{Place: Place{f, values[i]}}
	}
	return Def{Place: Place{In: f}}
}

func (g *Graph) define(target ast.Expr, def Def, part bool) {
	if v := g.VarAt(Place{def.In, target}); v != nil {
		_, element := target.(*ast.IndexExpr)
		def.Part = part || element
		v.Defs = append(v.Defs, def)
	}
}

func (g *Graph) noteFields(f *Func, lit *ast.CompositeLit) {
	t := f.Type(lit)
	if name := TypeName(t); name != nil {
		t = name.Type()
	} else if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	fields, ok := t.Underlying().(*types.Struct)
	if !ok {
		return
	}
	for i, element := range lit.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			g.define(pair.Key, Def{Place: Place{f, pair.Value}}, false)
		} else if i < fields.NumFields() {
			v := g.Var(fields.Field(i))
			v.Defs = append(v.Defs, Def{Place: Place{f, element}})
		}
	}
}
