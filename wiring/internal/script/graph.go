package script

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// mostGuesses is how many methods of one name an unresolved call may be taken for.
const mostGuesses = 6

// commonMethods are too usual on built-in types to guess from.
var commonMethods = vocab(`get set add pop update append push keys values items join split strip read write close open send json
	format copy clear remove delete find filter map then catch has includes encode decode run start stop call apply next test match`)

// edge is a way by which one function runs another.
type edge struct {
	at *syntax.Node
	to *syntax.Func
	// unsure is set when the call could not be resolved, and to is a guess.
	unsure bool
}

// graph holds the calls between production functions.
type graph struct {
	funcs   []*syntax.Func
	callers map[*syntax.Func][]edge
	callees map[*syntax.Func][]edge
	targets map[*syntax.Node][]edge
	// live holds the calls and statements that can run.
	live map[*syntax.Node]bool
	// methods and topLevel hold functions by their names.
	methods, topLevel map[string][]*syntax.Func
	// constructions is filled by constructionsOf.
	constructions map[*syntax.Class][]*syntax.Node
}

func (a *analysis) buildGraph() {
	a.graph = graph{
		callers: map[*syntax.Func][]edge{}, callees: map[*syntax.Func][]edge{}, targets: map[*syntax.Node][]edge{},
		live: map[*syntax.Node]bool{}, methods: map[string][]*syntax.Func{}, topLevel: map[string][]*syntax.Func{},
	}
	for _, m := range a.Values.Modules {
		if m.Role == syntax.Production {
			a.funcs = append(a.funcs, m.Funcs...)
		}
	}
	maps.Copy(a.methods, a.Attached)
	for _, f := range a.funcs {
		if f.Node != nil && (f.Class != nil || f.Node.Parent.Is(syntax.Pair)) && !isAbstract(f) {
			a.methods[f.Name] = append(a.methods[f.Name], f)
		} else if f.Node != nil && f.Class == nil && f.Outer.Node == nil {
			a.topLevel[f.Name] = append(a.topLevel[f.Name], f)
		}
	}
	for _, f := range a.funcs {
		for n := range a.walk(f, scenario{}).before {
			a.live[n] = true
		}
		for n := range f.Body.All() {
			if n.Kind == syntax.Call {
				a.targets[n] = a.resolve(n)
			}
		}
	}
	invoked := map[*syntax.Node]bool{}
	for _, f := range a.funcs {
		for n := range f.Body.All() {
			if n.Kind == syntax.Call && a.live[n] {
				a.connectCall(n, invoked)
			}
		}
	}
}

// connectCall adds the edges of a call. A helper that calls whatever it is given
// would join each of its callers to the callbacks of all, so there the callback
// hangs on the call that passes it.
func (a *analysis) connectCall(call *syntax.Node, invoked map[*syntax.Node]bool) {
	if !a.isSharedCallback(call) {
		a.connect(a.targets[call]...)
	}
	// A name for caught(handler) runs that handler, though the wrapper's closure may run any.
	if d := a.Values.Definitions(call.X); len(d) == 1 && d[0].Kind == syntax.Assign && a.wrappedIn(d[0].Y) != nil {
		for _, handler := range a.handlersOf(d[0].Y, 0) {
			a.connect(edge{at: call, to: handler})
		}
	}
	for _, helper := range a.targets[call] {
		for i, param := range helper.to.Params {
			arg := call.Arg(i, param.Text)
			if arg == nil || a.isParam(arg) || helper.unsure {
				continue
			}
			for _, v := range a.Values.Unwrapped(a.Values.Of(arg)) {
				if v.Kind == values.Function && isProduction(v.Func.Node) && a.invokes(param, invoked) {
					a.connect(edge{call, v.Func, v.Guessed})
				}
			}
		}
	}
}

func (a *analysis) isSharedCallback(call *syntax.Node) bool {
	return len(a.targets[call]) > 1 && a.isParam(call.X) && !wordsOf(call.In.Name).any(dispatchers)
}

// invokes tells whether a parameter ends up as the callee of a shared callback.
func (a *analysis) invokes(param *syntax.Node, known map[*syntax.Node]bool) bool {
	if answer, asked := known[param]; asked {
		return answer
	}
	known[param] = false
	for n := range param.Parent.Func.Body.Deep() {
		call := n.Parent
		if n.Kind != syntax.Name || n.Text != param.Text || !call.Is(syntax.Call) {
			continue
		}
		position := slices.Index(call.List, n)
		known[param] = known[param] || position < 0 && a.isSharedCallback(call) || position >= 0 && slices.ContainsFunc(a.targets[call], func(e edge) bool {
			return position < len(e.to.Params) && a.invokes(e.to.Params[position], known)
		})
	}
	return known[param]
}

func (a *analysis) connect(edges ...edge) {
	for _, e := range edges {
		a.callers[e.to] = append(a.callers[e.to], e)
		a.callees[e.at.In] = append(a.callees[e.at.In], e)
	}
}

func (a *analysis) resolve(call *syntax.Node) []edge {
	var edges []edge
	passesOn := a.passesOn(call)
	for _, v := range a.Values.Callees(call) {
		// The callers of a decorated function are joined to it directly, not through the wrapper.
		if v.Func.Module.Role == syntax.Production && !isAbstract(v.Func) && (!passesOn || len(v.Func.Node.List) == 0) {
			edges = append(edges, edge{call, v.Func, v.Guessed})
		}
	}
	if len(edges) > 0 {
		return edges
	}
	if guesses := a.guesses(call.X); len(guesses) <= mostGuesses && !commonMethods.has(call.X.Text) {
		for _, f := range guesses {
			if f != call.In && (a.Dialect.Braces || accepts(f, call)) {
				edges = append(edges, edge{call, f, true})
			}
		}
	}
	return edges
}

// accepts tells whether Python would let a call run a function: it gives each parameter that has no default, and no more.
func accepts(f *syntax.Func, call *syntax.Node) bool {
	if len(f.Node.List) > 0 || !isSpelledOut(call) || slices.ContainsFunc(f.Params, func(param *syntax.Node) bool { return strings.HasPrefix(param.Text, "*") }) {
		return true
	}
	taken := 0
	for i, param := range f.Params {
		if call.Arg(i, param.Text) != nil {
			taken++
		} else if param.Y == nil {
			return false
		}
	}
	return taken == len(call.List)
}

// aliased matches an import that no package could answer, so it names code of the repository that was not found.
var aliased = regexp.MustCompile(`^([#$~]|@@?/)`)

// guesses gives the functions that a callee which could not be followed may be, by their names.
func (a *analysis) guesses(callee *syntax.Node) []*syntax.Func {
	if a.isUnresolved(callee) {
		return slices.DeleteFunc(slices.Clone(a.methods[callee.Text]), func(f *syntax.Func) bool { return sharesField(f, callee.X) })
	}
	var found []*syntax.Func
	for _, path := range a.Values.Paths(callee) {
		if aliased.MatchString(path) {
			found = appendNew(appendNew(found, a.topLevel[lastName(path)]...), a.methods[lastName(path)]...)
		}
	}
	return found
}

// sharesField tells whether a method uses a field of the name that a receiver is. What has a
// "this.store" is a client of the store like the caller, and not the store.
func sharesField(f *syntax.Func, receiver *syntax.Node) bool {
	isField := func(n *syntax.Node) bool { return n.Is(syntax.Attr) && n.X.Is(syntax.Self) && n.Text == receiver.Text }
	return isField(receiver) && f.Body.Has(isField)
}

// proxied matches a member of what a project hangs on one of its framework's proxies.
var proxied = regexp.MustCompile(`^(flask|quart)\.(current_app|g)\.\w+\.|^(flask|quart)_\w+\.current_user\.`)

// isUnresolved tells whether n is an attribute of which nothing is known, or only that a proxy leads to it.
func (a *analysis) isUnresolved(n *syntax.Node) bool {
	if !n.Is(syntax.Attr) || n.X.Is(syntax.Super, syntax.String) {
		return false
	}
	if slices.ContainsFunc(a.Values.Paths(n), proxied.MatchString) {
		return true
	}
	return !slices.ContainsFunc(a.Values.Of(n), func(v values.Value) bool {
		return v.Kind != values.Function || !isAbstract(v.Func)
	}) && !slices.ContainsFunc(a.Values.Of(n.X), func(v values.Value) bool { return v.Kind == values.Module })
}

// passesOn tells whether a call hands the work on to whatever a middleware or a decorator wraps.
func (a *analysis) passesOn(call *syntax.Node) bool {
	callee := call.X
	switch {
	case callee.Is(syntax.Name, syntax.Attr) && passOnWords.has(callee.Text):
		return callee.Text != "next" || len(call.List) == 0 || a.isParam(callee) && !a.Dialect.Braces ||
			call.List[0].Is(syntax.Dict) && call.List[0].Arg(-1, "ctx") != nil
	case callee.Is(syntax.Name) && callee.Text == "done":
		return len(call.List) == 0
	case callee.Is(syntax.Attr) && (callee.X.Is(syntax.Self) && callee.Text == "app" || callee.X.Is(syntax.Super) && callee.Text == "dispatch"):
		return true
	case callee.Is(syntax.Attr) && (callee.Text == "apply" || callee.Text == "call"):
		callee = callee.X
	case callee.Is(syntax.Call):
		callee = callee.Arg(0, "")
	}
	return a.isWrapped(callee, call)
}

// isWrapped tells whether n names a parameter of an enclosing function, which
// the call gives the arguments of its own function.
func (a *analysis) isWrapped(n, call *syntax.Node) bool {
	if !a.isParam(n) && !a.isDecorated(n) || a.Values.Variable(n).Owner == call.In || n.Parent != call && len(call.List) == 0 {
		return false
	}
	if owner := a.Values.Variable(n).Owner; owner.Node != nil && makesPromise(owner.Node.Parent) {
		return false // resolve and reject are no handlers
	}
	if slices.ContainsFunc(call.In.Params, func(param *syntax.Node) bool { return passOnWords.has(param.Text) }) && carrier(call).Parent.Is(syntax.Assign) {
		return false // a middleware asks its callback for a value, and hands on by next
	}
	if use := carrier(call).Parent; use.Is(syntax.Not, syntax.If, syntax.And, syntax.Or) || strengthOf("", n.Text) != unnamed {
		return false
	}
	return len(call.List) == 0 || slices.ContainsFunc(call.List, func(arg *syntax.Node) bool {
		return arg.Kind == syntax.Spread || a.isParam(arg) || arg.Kind == syntax.Dict && slices.ContainsFunc(arg.List, func(entry *syntax.Node) bool { return a.isParam(entry.Y) })
	})
}

// isDecorated tells whether n names the method that a TypeScript decorator took from its descriptor.
func (a *analysis) isDecorated(n *syntax.Node) bool {
	d := a.Values.Definitions(n)
	return n.Is(syntax.Name) && len(d) == 1 && d[0].Kind == syntax.Assign && d[0].Y.Is(syntax.Attr) && d[0].Y.Text == "value" && a.isParam(d[0].Y.X)
}

func (a *analysis) isParam(n *syntax.Node) bool {
	if !n.Is(syntax.Name) {
		return false
	}
	v := a.Values.Variable(n)
	return v != nil && v.Definitions[0].Kind == syntax.Param
}

// wraps tells whether f hands work on, as a middleware or a decorator's closure does.
func (a *analysis) wraps(f *syntax.Func) bool {
	return f.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Call && a.passesOn(n) })
}

// isLive tells whether the statement that holds n can run.
func (a *analysis) isLive(n *syntax.Node) bool {
	for ; n.Parent != nil; n = n.Parent {
		if n.Kind == syntax.Call || n.Parent.Kind == syntax.Block && !n.Is(syntax.If, syntax.Loop, syntax.Try, syntax.Choice, syntax.And, syntax.Or, syntax.Block) {
			return a.live[n] || !isProduction(n)
		}
	}
	return true
}

// reachedFrom gives the functions that f may run, itself included, nearest first.
func (a *analysis) reachedFrom(f *syntax.Func) []*syntax.Func {
	seen, order := map[*syntax.Func]bool{f: true}, []*syntax.Func{f}
	for i := 0; i < len(order); i++ {
		for _, e := range a.callees[order[i]] {
			if !seen[e.to] {
				seen[e.to] = true
				order = append(order, e.to)
			}
		}
	}
	return order
}

// imports gives the modules that load when these do, themselves included.
func (a *analysis) imports(roots ...*syntax.Module) map[*syntax.Module]bool {
	seen := map[*syntax.Module]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		if m := queue[0]; !seen[m] {
			seen[m] = true
			queue = append(queue, a.importsOf(m)...)
		}
	}
	return seen
}

func (a *analysis) importsOf(m *syntax.Module) []*syntax.Module {
	direct, known := a.imported[m]
	if known {
		return direct
	}
	direct = slices.Clone(m.Loads)
	for n := range m.Top.Body.Deep() {
		if n.Kind == syntax.Import && n.Module != nil {
			direct = appendNew(direct, n.Module)
			if child := n.Module.Children[n.Parent.Text]; child != nil && n.Parent.Kind == syntax.Attr {
				direct = appendNew(direct, child)
			}
		}
	}
	a.imported[m] = direct
	return direct
}
