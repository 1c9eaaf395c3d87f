package route

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// command is the literal that makes a command of cobra or urfave/cli.
type command struct {
	in  *graph.Func
	lit *ast.CompositeLit
}

// hook gives the use that a field of a command is, where a library runs it first and stops at its error. Otherwise it gives nil.
func (r *Finder) hook(holder command, field *ast.KeyValueExpr) *Use {
	name, guard := types.ExprString(field.Key), r.FuncAt(holder.in, field.Value)
	if name != "PreRunE" && name != "PersistentPreRunE" && name != "Before" || guard == nil || !body.IsCommand(guard) {
		return nil
	}
	if !r.Denies(guard) && !r.Known(guard.Name) && (guard.Obj == nil || !r.declared(guard.Obj)) {
		return nil
	}
	u := &Use{Middleware: &Middleware{guard.Name, guard, []*graph.Func{guard}}, Place: graph.Place{In: holder.in, Expr: field.Value}, Hook: true}
	behind := []command{holder}
	if name == "PersistentPreRunE" {
		behind = r.inheriting(holder)
	}
	for _, c := range behind {
		if work := c.field("RunE", "Run", "Action"); work != nil && r.FuncAt(c.in, work) != nil {
			u.Routes = append(u.Routes, Route{Handler: r.FuncAt(c.in, work), At: graph.Place{In: c.in, Expr: work}})
		}
	}
	return u
}

// field gives the value of the first of some fields that a command sets, or nil.
func (c command) field(names ...string) ast.Expr {
	for _, element := range c.lit.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && slices.Contains(names, types.ExprString(pair.Key)) {
			return pair.Value
		}
	}
	return nil
}

// inheriting gives a cobra command and those below it for which its persistent hook runs.
// Only the nearest such hook does, unless the program asks for them all.
func (r *Finder) inheriting(top command) []command {
	all := slices.ContainsFunc(r.Funcs, func(f *graph.Func) bool {
		return slices.ContainsFunc(f.Globals, func(obj types.Object) bool { return obj.Name() == "EnableTraverseRunHooks" })
	})
	found := []command{top}
	for i := 0; i < len(found); i++ {
		for _, child := range r.added(found[i]) {
			if !slices.Contains(found, child) && (all || child.field("PersistentPreRunE", "PersistentPreRun") == nil) {
				found = append(found, child)
			}
		}
	}
	return found
}

// added gives the commands that AddCommand is given on the variable that holds one.
func (r *Finder) added(parent command) []command {
	var children []command
	address, _ := parent.in.Above(parent.lit).(ast.Expr)
	if address == nil {
		return nil
	}
	for _, use := range r.assignedTo(graph.Place{In: parent.in, Expr: address}).Uses {
		method, ok := use.In.Above(use.Expr).(*ast.SelectorExpr)
		if !ok || method.Sel.Name != "AddCommand" {
			continue
		}
		if call, ok := use.In.Above(method).(*ast.CallExpr); ok {
			for _, arg := range call.Args {
				children = append(children, r.commandsAt(graph.Place{In: use.In, Expr: arg}, maxLift)...)
			}
		}
	}
	return children
}

// commandsAt gives the commands that an expression may be, through a few variables and calls.
func (r *Finder) commandsAt(at graph.Place, depth int) []command {
	var sources []graph.Place
	switch expr := ast.Unparen(at.Expr).(type) {
	case *ast.UnaryExpr:
		if lit, ok := expr.X.(*ast.CompositeLit); ok {
			return []command{{at.In, lit}}
		}
	case *ast.CallExpr:
		if call := r.CallAt(expr); call != nil && len(call.Targets) == 1 {
			for _, ret := range call.Targets[0].Returns() {
				if len(ret.Results) == 1 {
					sources = append(sources, graph.Place{In: call.Targets[0], Expr: ret.Results[0]})
				}
			}
		}
	default:
		if v := r.VarAt(at); v != nil {
			sources = r.Sources(v)
		}
	}
	var found []command
	for _, source := range sources {
		if depth > 0 {
			found = append(found, r.commandsAt(source, depth-1)...)
		}
	}
	return found
}
