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
	// Past it, the walk goes on with the assumed facts alone, and in the end with none.
	maxStates = 6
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

// facts is in the order of the variables' declarations. States share it, so it is never written to.
type facts []fact

type state struct {
	node  *Node
	facts facts
}

type walker struct {
	*Graph
	Walk
	trace *Trace
	// states holds every state so far, and visits the indexes of each node's.
	states []state
	visits map[*Node][]int32
}

// Follow walks the graph. Branches that fixed values rule out are not taken.
func (g *Graph) Follow(walk Walk) *Trace {
	t := &Trace{Reached: Set{}, Returned: map[*Node][]Value{}}
	w := &walker{Graph: g, Walk: walk, trace: t, visits: map[*Node][]int32{}}
	w.push(walk.From, nil)
	for i := 0; i < len(w.states); i++ {
		w.step(w.states[i])
	}
	slices.SortFunc(t.Order, func(a, b *Node) int { return cmp.Compare(a.AST.Pos(), b.AST.Pos()) })
	return t
}

func (w *walker) push(n *Node, known facts) {
	visits := w.visits[n]
	if len(visits) >= maxStates {
		known = slices.DeleteFunc(slices.Clone(known), func(f fact) bool { return !f.value.Assumed || len(visits) >= 4*maxStates })
	}
	if !slices.ContainsFunc(visits, func(i int32) bool { return slices.Equal(w.states[i].facts, known) }) {
		w.visits[n], w.states = append(visits, int32(len(w.states))), append(w.states, state{n, known})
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
		values := w.stored(stmt.Rhs, len(stmt.Lhs), s.facts)
		for i, target := range stmt.Lhs {
			if stmt.Tok != token.ASSIGN && stmt.Tok != token.DEFINE {
				values[i] = Value{}
			}
			s.facts = s.facts.with(w.local(target), values[i])
		}
	case *ast.ValueSpec:
		for i, value := range w.stored(stmt.Values, len(stmt.Names), s.facts) {
			s.facts = s.facts.with(w.local(stmt.Names[i]), value)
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
	if assumed := w.Assume[n.Cond.match]; len(assumed) == 1 {
		value = assumed[0]
	} else if n.Cond.Tag != nil {
		value = value.Equal(w.eval(n.Cond.Tag, known))
	}
	if value.Assumed && !slices.Contains(w.trace.Decided, n) {
		w.trace.Decided = append(w.trace.Decided, n)
	}
	if w.Decisive && !value.Assumed {
		later := n.Cond.Operands[slices.Index(n.Cond.Operands, n)+1:]
		if i := slices.IndexFunc(later, func(m *Node) bool { v := w.eval(m.Expr(), known); return v.Assumed && v.Known() }); i >= 0 {
			w.push(later[i], known)
			return
		}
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
		if call, ok := e.(*ast.CallExpr); ok && w.Reported != nil && len(call.Args) > 0 && (len(known) > 0 || len(w.Assume) > 0) {
			if err := w.Reported(call); err != nil {
				return w.eval(err, known).Equal(Nil()).Other()
			}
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

// stored gives the values that a statement puts into variables. In a decisive walk an
// operand decides a stored condition as it does a tested one.
func (w *walker) stored(exprs []ast.Expr, count int, known facts) []Value {
	values := w.values(exprs, count, known)
	for i, expr := range exprs {
		if w.Decisive && len(exprs) == count && values[i].Assumed && len(Operands(expr)) > 1 && !Eval(w.info, expr, w.fixed).Known() {
			values[i] = cmp.Or(w.decide(expr, known), values[i])
		}
	}
	return values
}

// decide gives a condition the value to which the first operand that the assumption settles pushes it, if there is one.
func (w *walker) decide(expr ast.Expr, known facts) Value {
	switch e := ast.Unparen(expr).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return w.decide(e.X, known).Other()
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return cmp.Or(w.decide(e.X, known), w.decide(e.Y, known))
		}
	}
	if v := w.eval(expr, known); v.Assumed && v.Known() {
		return v
	}
	return Value{}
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
	if n.AST == nil || !slices.ContainsFunc(known, func(f fact) bool { return f.value.Assumed }) {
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

func (known facts) get(v *types.Var) *fact {
	if i := slices.IndexFunc(known, func(f fact) bool { return f.v == v }); i >= 0 {
		return &known[i]
	}
	return nil
}

// with remembers an assumed value, or a flag or an error that a branch sets.
func (known facts) with(v *types.Var, value Value) facts {
	if known.get(v) != nil {
		known = slices.DeleteFunc(slices.Clone(known), func(f fact) bool { return f.v == v })
	}
	telling := value.Is(true) || value.Is(false) || value.Const == "nil"
	if v == nil || !value.Assumed && (!telling || len(known) >= maxFacts) {
		return known
	}
	i, _ := slices.BinarySearchFunc(known, v, func(f fact, v *types.Var) int { return cmp.Compare(f.v.Pos(), v.Pos()) })
	return slices.Insert(slices.Clip(known), i, fact{v, value})
}
