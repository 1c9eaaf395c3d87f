package values

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
)

// What the languages' own functions and methods do with their arguments.
var (
	makers  = strings.Fields("Map Set WeakMap dict list set collections.defaultdict collections.OrderedDict collections.deque")
	keepers = strings.Fields(`list tuple set dict sorted reversed iter enumerate staticmethod classmethod functools.partial
		Map Set Object.values Object.entries Object.freeze Object.assign Array.from Promise.resolve functools.update_wrapper
		functools.wraps() asgiref.sync.sync_to_async asgiref.sync.async_to_sync util.promisify fastify-plugin hono/factory.createMiddleware`)
	getters   = strings.Fields("get pop find shift at setdefault")
	views     = strings.Fields("values items entries copy slice filter concat sort reverse")
	adders    = strings.Fields("append push add insert unshift set setdefault appendleft")
	extenders = strings.Fields("extend update")
	visitors  = strings.Fields("forEach map some every find filter flatMap")
)

// Callees gives the Function values that run when a Call does.
func (p *Program) Callees(call *syntax.Node) []Value {
	if class := ClassOf(call); call.X.Is(syntax.Super) && class != nil {
		return p.Callable(p.read(class, bases))
	}
	callee := call.X
	if callee.Is(syntax.Attr) && (callee.Text == "call" || callee.Text == "apply") && len(only(Function, p.Of(callee.X))) > 0 {
		callee = callee.X
	}
	return p.Callable(p.Of(callee))
}

// Callable gives the Function values that run when one of these values is called.
func (p *Program) Callable(values []Value) []Value {
	var found []Value
	for _, v := range p.Unwrapped(values) {
		switch v.Kind {
		case Function:
			found = appendNew(found, v)
		case Instance:
			found = appendNew(found, only(Function, p.classMember(v.Class, "__call__"))...)
		case Class:
			for _, name := range constructors {
				found = appendNew(found, only(Function, p.classMember(v.Class, name))...)
			}
		}
	}
	return found
}

func (p *Program) result(call *syntax.Node) []Value {
	var found, callees []Value
	if call.X.Is(syntax.Attr) {
		// The receiver is worked out once, or each link of a chain would double the time.
		receivers := p.holders(call.X.X)
		found, callees = p.methodResult(call, receivers), p.attribute(call.X, receivers)
	} else {
		callees = p.Of(call.X)
	}
	found = appendNew(slices.Clip(found), p.recordOf(call)...)
	for _, callee := range p.Unwrapped(callees) {
		switch callee.Kind {
		case Class:
			found = appendNew(found, Value{Kind: Instance, Class: callee.Class})
		case Outside:
			found = appendNew(found, p.outsideResult(call, callee)...)
		default:
			for _, f := range p.Callable([]Value{callee}) {
				found = appendNew(found, p.read(f.Func, results)...)
				if call.Text == "new" {
					found = appendNew(found, prototypeOf(f.Func))
				}
				if position, passes := p.passed[f.Func]; passes {
					found = appendNew(found, p.Of(call.Arg(position, f.Func.Params[position].Text))...)
				}
			}
		}
	}
	return found
}

func (p *Program) methodResult(call *syntax.Node, receivers []Value) []Value {
	switch method := call.X.Text; {
	case method == "bind":
		return only(Function, receivers)
	case slices.Contains(views, method):
		return only(Object, receivers)
	case method == "get" && call.Arg(0, "").Is(syntax.String) && strings.HasPrefix(call.Arg(0, "").Text, "/") && len(only(Object, receivers)) == 0:
		// A router's second argument is a handler, and no default.
	case slices.Contains(getters, method):
		return appendNew(p.index(only(Object, receivers), call.Arg(0, "")), only(Function, p.Of(call.Arg(1, "")))...)
	}
	return nil
}

func (p *Program) outsideResult(call *syntax.Node, callee Value) []Value {
	first := call.Arg(0, "")
	switch {
	case callee.Path == "getattr" && call.Arg(1, "") != nil:
		var found []Value
		for _, holder := range p.Of(first) {
			found = appendNew(found, p.picked(holder, call.Arg(1, ""))...)
		}
		return found
	case callee.Path == "fastapi.Depends":
		if made := p.provided(first); len(made) > 0 {
			return made
		}
	case callee.Path == "typing.cast":
		return p.Of(call.Arg(1, ""))
	case first != nil && slices.Contains(keepers, callee.Path):
		return p.Of(first)
	case slices.Contains(makers, callee.Path):
		return []Value{{Kind: Object, At: call}}
	case callee.Path == "dataclasses.field":
		return p.Of(call.Arg(-1, "default"))
	case len(callee.Path) > longestPath:
		return nil
	}
	callee.Path = shortened(callee.Path) + "()"
	if callee.At == nil {
		callee.At = call
	}
	return []Value{callee}
}

// provided gives the repository's objects that a dependency makes.
func (p *Program) provided(dependency *syntax.Node) []Value {
	var found []Value
	for _, v := range p.Of(dependency) {
		switch v.Kind {
		case Class:
			found = appendNew(found, Value{Kind: Instance, Class: v.Class})
		case Function:
			found = appendNew(found, only(Instance, p.read(v.Func, results))...)
		}
	}
	return found
}

// shortened leaves the middle out of a long chain of calls, so that a router with many routes is still known by how it was made.
func shortened(path string) string {
	const kept = 3
	links := strings.SplitAfter(path, "()")
	if len(links) <= kept+1 {
		return path
	}
	return strings.Join(links[:kept], "") + links[len(links)-1]
}

// notePassed finds a function that returns a parameter, such as a registering
// decorator, so that its callers get their own argument back and not each other's.
func (p *Program) notePassed(f *syntax.Func) {
	for n := range f.Body.All() {
		if n.Kind == syntax.Return && n.X.Is(syntax.Name) {
			i := slices.IndexFunc(f.Params, func(param *syntax.Node) bool { return param.Text == n.X.Text })
			if i >= 0 && len(p.Variable(n.X).Definitions) == 1 {
				p.passed[f] = i
			}
		}
	}
}

func (p *Program) flowCall(call *syntax.Node) {
	for _, callee := range p.Callees(call) {
		if !callee.Guessed && p.mayPass(callee.Func.Module) {
			p.passArguments(call, callee.Func)
		}
	}
	for _, class := range only(Class, p.Of(call.X)) {
		if len(p.Callable([]Value{class})) == 0 && p.mayPass(class.Class.Node.In.Module) {
			p.fillRecord(call, class.Class)
		}
	}
	if call.X.Is(syntax.Attr) && len(call.List) > 0 {
		p.flowMethod(call)
	}
}

// mayPass keeps the stand-ins of tests out of production code.
func (p *Program) mayPass(to *syntax.Module) bool {
	return p.running.Module.Role == syntax.Production || to.Role != syntax.Production
}

func (p *Program) passArguments(call *syntax.Node, f *syntax.Func) {
	for i, param := range f.Params {
		if !strings.HasPrefix(param.Text, "*") {
			p.bindParam(param, p.Of(call.Arg(i, param.Text)))
			continue
		}
		p.bindParam(param, []Value{{Kind: Object, At: param}})
		for _, arg := range call.List[min(i, len(call.List)):] {
			p.write(param, elements, p.Of(arg)...)
		}
	}
}

func (p *Program) bindParam(param *syntax.Node, values []Value) {
	if param.X != nil {
		p.assign(param.X, values)
	} else {
		p.write(p.variables[scopeKey{param.Parent.Func, strings.TrimLeft(param.Text, "*")}], "", values...)
	}
}

// fillRecord stores the arguments of a class with a generated constructor in its fields.
func (p *Program) fillRecord(call *syntax.Node, class *syntax.Class) {
	position := 0
	for _, member := range class.Node.Z.List {
		if member.Kind == syntax.Assign && member.X.Is(syntax.Name) {
			p.write(class, "."+member.X.Text, p.Of(call.Arg(position, member.X.Text))...)
			position++
		}
	}
}

func (p *Program) flowMethod(call *syntax.Node) {
	method, last := call.X.Text, call.List[len(call.List)-1]
	var added []Value
	switch {
	case slices.Contains(visitors, method):
		for _, visitor := range only(Function, p.Of(call.List[0])) {
			if len(visitor.Func.Params) > 0 {
				p.bindParam(visitor.Func.Params[0], p.Elements(p.Of(call.X.X)))
			}
		}
		return
	case slices.Contains(extenders, method):
		added = p.Elements(p.Of(last))
	case slices.Contains(adders, method):
		for _, arg := range call.List {
			added = appendNew(added, p.itemsOf(arg)...)
		}
	default:
		return
	}
	for _, object := range only(Object, p.Of(call.X.X)) {
		p.put(object, computed, added)
	}
}

// itemsOf gives what an item of a list adds to it.
func (p *Program) itemsOf(item *syntax.Node) []Value {
	if item.Kind == syntax.Spread {
		return p.Elements(p.Of(item.X))
	}
	return p.Of(item)
}
