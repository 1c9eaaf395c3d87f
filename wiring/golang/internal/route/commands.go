package route

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// command is the literal that makes a command of cobra or urfave/cli.
type command struct {
	in  *graph.Func
	lit *ast.CompositeLit
}

// hook gives the use that a field of a command is, where a library runs it first and stops at its error. Otherwise it gives nil.
func (r *Finder) hook(holder command, name string, value graph.Place) *Use {
	guard := r.FuncAt(value.In, value.Expr)
	if name != "PreRunE" && name != "PersistentPreRunE" && name != "Before" || guard == nil || !body.IsCommand(guard) {
		return nil
	}
	if !r.Denies(guard) && !r.Known(guard.Name) && (guard.Obj == nil || !r.declared(guard.Obj)) {
		return nil
	}
	u := &Use{Middleware: &Middleware{guard.Name, guard, []*graph.Func{guard}}, Place: value, Hook: true}
	behind := []command{holder}
	switch name {
	case "PersistentPreRunE":
		behind = r.inheriting(holder)
	case "Before":
		behind = r.withSubcommands(holder, maxLift)
	}
	for _, c := range behind {
		if work := r.field(c, "RunE", "Run", "Action"); work.Expr != nil && r.FuncAt(work.In, work.Expr) != nil {
			u.Routes = append(u.Routes, Route{Handler: r.FuncAt(work.In, work.Expr), At: work})
		}
	}
	return u
}

// assignedHook is hook for a statement such as cmd.PreRunE = guard.
func (r *Finder) assignedHook(f *graph.Func, assign *ast.AssignStmt) *Use {
	target, ok := assign.Lhs[0].(*ast.SelectorExpr)
	if !ok || r.FuncAt(f, assign.Rhs[0]) == nil {
		return nil
	}
	holders := r.commandsAt(graph.Place{In: f, Expr: target.X}, maxLift)
	if len(holders) != 1 {
		return nil
	}
	return r.hook(holders[0], target.Sel.Name, graph.Place{In: f, Expr: assign.Rhs[0]})
}

// written gives the value of the first of some fields that a literal sets, or nil.
func written(lit *ast.CompositeLit, names ...string) ast.Expr {
	for _, element := range lit.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && slices.Contains(names, types.ExprString(pair.Key)) {
			return pair.Value
		}
	}
	return nil
}

// field gives the value of one of some fields that a command's literal sets, or that is assigned afterwards. It may have no Expr.
func (r *Finder) field(c command, names ...string) graph.Place {
	for _, member := range r.members(c, names...) {
		if assign, ok := member.In.Above(member.Expr).(*ast.AssignStmt); ok && assign.Lhs[0] == member.Expr {
			return graph.Place{In: member.In, Expr: assign.Rhs[0]}
		}
	}
	return graph.Place{In: c.in, Expr: written(c.lit, names...)}
}

// members gives the places that select one of some fields or methods from the variable that holds a command.
func (r *Finder) members(c command, names ...string) []graph.Place {
	address, _ := c.in.Above(c.lit).(ast.Expr)
	if address == nil {
		return nil
	}
	var found []graph.Place
	for _, use := range r.assignedTo(graph.Place{In: c.in, Expr: address}).Uses {
		if member, ok := use.In.Above(use.Expr).(*ast.SelectorExpr); ok && slices.Contains(names, member.Sel.Name) {
			found = append(found, graph.Place{In: use.In, Expr: member})
		}
	}
	return found
}

// CommandTitle gives the word by which users run a function that is written in a command's literal, with its field, or "".
func CommandTitle(f *graph.Func) string {
	if f.Parent == nil || !body.IsCommand(f) {
		return ""
	}
	pair, ok := f.Parent.Above(f.Node).(*ast.KeyValueExpr)
	if !ok {
		return ""
	}
	usage, _ := f.Parent.Text(written(f.Parent.Above(pair).(*ast.CompositeLit), "Use", "Name"))
	if word, _, _ := strings.Cut(usage, " "); word != "" {
		return word + " " + types.ExprString(pair.Key)
	}
	return ""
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
			if !slices.Contains(found, child) && (all || r.field(child, "PersistentPreRunE", "PersistentPreRun").Expr == nil) {
				found = append(found, child)
			}
		}
	}
	return found
}

// withSubcommands gives a command of urfave/cli, or its application, and all that are listed below it.
func (r *Finder) withSubcommands(top command, depth int) []command {
	found := []command{top}
	at := r.field(top, "Subcommands", "Commands")
	list, ok := at.Expr.(*ast.CompositeLit)
	if !ok || depth == 0 {
		return found
	}
	for _, element := range list.Elts {
		for _, child := range r.commandsAt(graph.Place{In: at.In, Expr: element}, maxLift) {
			found = append(found, r.withSubcommands(child, depth-1)...)
		}
	}
	return found
}

// added gives the commands that AddCommand is given on the variable that holds one.
func (r *Finder) added(parent command) []command {
	var children []command
	for _, method := range r.members(parent, "AddCommand") {
		if call, ok := method.In.Above(method.Expr).(*ast.CallExpr); ok {
			for _, arg := range call.Args {
				children = append(children, r.commandsAt(graph.Place{In: method.In, Expr: arg}, maxLift)...)
			}
		}
	}
	return children
}

// commandsAt gives the commands that an expression may be, through a few variables and calls.
func (r *Finder) commandsAt(at graph.Place, depth int) []command {
	var sources []graph.Place
	switch expr := ast.Unparen(at.Expr).(type) {
	case *ast.CompositeLit:
		return []command{{at.In, expr}}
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
