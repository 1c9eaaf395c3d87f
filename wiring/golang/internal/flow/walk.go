package flow

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

const (
	// maxFacts bounds the variables whose values one path remembers.
	maxFacts = 6
	// maxStates bounds the different sets of facts with which a node is visited.
	// Past it, the walk goes on with the assumed facts alone.
	maxStates = 16
)

// Walk says which paths to follow.
type Walk struct {
	From *Node
	// Assume gives values to the results of calls, or to operands.
	Assume map[ast.Expr][]Value
	// Decisive lets an operand that the assumption settles decide its whole condition.
	Decisive bool
	// Stop ends a path at a node, which still counts as reached.
	Stop func(*Node) bool
}

// Trace is what a walk reached.
type Trace struct {
	Reached Set
	// Order holds the reached nodes that have an AST, in the order of the source.
	Order []*Node
	// Decided holds the operands that rest on the assumption.
	Decided []*Node
	// Reads holds the uses of variables while they hold an assumed value.
	Reads []*ast.Ident
	// Returned holds the results of each return; those that differ by path are unknown.
	Returned map[*Node][]Value
}

type fact struct {
	v     *types.Var
	value Value
}

type facts [maxFacts]fact

type state struct {
	node  *Node
	facts facts
}

type walker struct {
	*Graph
	Walk
	trace  *Trace
	seen   map[state]bool
	visits map[*Node]int
	queue  []state
}

// Follow walks the graph. Branches that fixed values rule out are not taken.
func (g *Graph) Follow(walk Walk) *Trace {
	t := &Trace{Reached: Set{}, Returned: map[*Node][]Value{}}
	w := &walker{Graph: g, Walk: walk, trace: t, seen: map[state]bool{}, visits: map[*Node]int{}}
	w.push(walk.From, facts{})
	for ; len(w.queue) > 0; w.queue = w.queue[1:] {
		w.step(w.queue[0])
	}
	slices.SortFunc(t.Order, func(a, b *Node) int { return cmp.Compare(a.AST.Pos(), b.AST.Pos()) })
	return t
}

func (w *walker) push(n *Node, known facts) {
	if w.visits[n] >= maxStates {
		for i, f := range known {
			if !f.value.Assumed {
				known[i] = fact{}
			}
		}
	}
	if s := (state{n, known}); !w.seen[s] {
		w.seen[s], w.queue = true, append(w.queue, s)
		w.visits[n]++
	}
}

func (w *walker) step(s state) {
	n := s.node
	if !w.trace.Reached[n] && n.AST != nil {
		w.trace.Order = append(w.trace.Order, n)
	}
	w.trace.Reached[n] = true
	if w.Stop != nil && w.Stop(n) {
		return
	}
	w.noteReads(n, s.facts)
	if n.Cond != nil {
		w.branch(n, s.facts)
		return
	}
	switch stmt := n.AST.(type) {
	case *ast.AssignStmt:
		values := w.values(stmt.Rhs, len(stmt.Lhs), s.facts)
		for i, target := range stmt.Lhs {
			if stmt.Tok != token.ASSIGN && stmt.Tok != token.DEFINE {
				values[i] = Value{}
			}
			s.facts.set(w.local(target), values[i])
		}
	case *ast.ValueSpec:
		for i, value := range w.values(stmt.Values, len(stmt.Names), s.facts) {
			s.facts.set(w.local(stmt.Names[i]), value)
		}
	case *ast.ReturnStmt:
		w.noteReturn(n, stmt, s.facts)
	}
	for _, succ := range n.Succs {
		w.push(succ, s.facts)
	}
}

func (w *walker) branch(n *Node, known facts) {
	value := w.eval(n.Expr(), known)
	if n.Cond.Tag != nil {
		value = value.Equal(w.eval(n.Cond.Tag, known))
	}
	if value.Assumed && !slices.Contains(w.trace.Decided, n) {
		w.trace.Decided = append(w.trace.Decided, n)
	}
	for i, outcome := range []bool{true, false} {
		switch {
		case value.Is(!outcome):
		case w.Decisive && value.Assumed && value.Known():
			w.push(n.Outcome(outcome), known)
		default:
			w.push(n.Succs[i], known)
		}
	}
}

func (w *walker) eval(expr ast.Expr, known facts) Value {
	return Eval(w.info, expr, func(e ast.Expr) Value {
		if assumed := w.Assume[e]; len(assumed) == 1 {
			return assumed[0]
		}
		if f := known.get(w.local(e)); f != nil {
			return f.value
		}
		return w.fixed(e)
	})
}

func (w *walker) values(exprs []ast.Expr, count int, known facts) []Value {
	values := make([]Value, count)
	if len(exprs) == 1 && count > 1 {
		copy(values, w.Assume[ast.Unparen(exprs[0])])
	} else if len(exprs) == count {
		for i, expr := range exprs {
			values[i] = w.eval(expr, known)
		}
	}
	return values
}

func (w *walker) noteReturn(n *Node, ret *ast.ReturnStmt, known facts) {
	values := w.values(ret.Results, w.results.Len(), known)
	earlier, again := w.trace.Returned[n]
	for i := range values {
		if f := known.get(w.results.At(i)); f != nil && len(ret.Results) == 0 {
			values[i] = f.value
		}
		if again && !earlier[i].Same(values[i]) {
			values[i] = Value{Assumed: earlier[i].Assumed || values[i].Assumed}
		}
	}
	w.trace.Returned[n] = values
}

func (w *walker) noteReads(n *Node, known facts) {
	if n.AST == nil || !slices.ContainsFunc(known[:], func(f fact) bool { return f.value.Assumed }) {
		return
	}
	var targets []ast.Expr
	if assign, ok := n.AST.(*ast.AssignStmt); ok {
		targets = assign.Lhs
	}
	ast.Inspect(n.AST, func(syntax ast.Node) bool {
		if id, ok := syntax.(*ast.Ident); ok && !slices.Contains(targets, ast.Expr(id)) {
			if f := known.get(w.local(id)); f != nil && f.value.Assumed && !slices.Contains(w.trace.Reads, id) {
				w.trace.Reads = append(w.trace.Reads, id)
			}
		}
		return true
	})
}

func (g *Graph) local(expr ast.Expr) *types.Var {
	if id, ok := expr.(*ast.Ident); ok && id.Name != "_" {
		if v, ok := g.info.ObjectOf(id).(*types.Var); ok && v.Kind() != types.PackageVar && !v.IsField() {
			return v
		}
	}
	return nil
}

func (known *facts) get(v *types.Var) *fact {
	if i := slices.IndexFunc(known[:], func(f fact) bool { return f.v == v }); v != nil && i >= 0 {
		return &known[i]
	}
	return nil
}

// set remembers an assumed value, or a flag or an error that a branch sets.
func (known *facts) set(v *types.Var, value Value) {
	if f := known.get(v); f != nil {
		*f = fact{}
	}
	if v == nil || !value.Assumed && !value.Is(true) && !value.Is(false) && value.Const != "nil" {
		return
	}
	i := slices.Index(known[:], fact{})
	if i < 0 && value.Assumed {
		i = slices.IndexFunc(known[:], func(f fact) bool { return !f.value.Assumed })
	}
	if i >= 0 {
		known[i] = fact{v, value}
	}
}
