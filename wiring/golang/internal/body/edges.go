package body

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
)

// Edge is one outcome of an operand.
type Edge struct {
	Operand *flow.Node
	Value   bool
}

// To gives where the edge leads.
func (e Edge) To() *flow.Node {
	if e.Value {
		return e.Operand.Succs[0]
	}
	return e.Operand.Succs[1]
}

// Other gives the opposite outcome.
func (e Edge) Other() Edge { return Edge{e.Operand, !e.Value} }

// Edges gives both outcomes of each operand of an if or a case that runs and can go either way.
func (b *Body) Edges() []Edge {
	if b.edges == nil {
		b.edges = b.findEdges()
	}
	return slices.Clone(b.edges)
}

func (b *Body) findEdges() []Edge {
	var edges []Edge
	for _, cond := range b.Conds {
		if _, loop := cond.Stmt.(*ast.ForStmt); loop {
			continue
		}
		for _, n := range cond.Operands {
			if b.Runs[n] && (cond.Tag != nil || !b.index.Fixed(b.Func, n.Expr()).Known()) {
				edges = append(edges, Edge{n, true}, Edge{n, false})
			}
		}
	}
	return edges
}

// Condition is what has to hold for an edge to be taken.
type Condition struct {
	Text string
	// Key is Text with types in place of local names, so that renaming one changes nothing.
	Key string
	// OnRequest is set when it rests on the request, and Default when it holds
	// unless somebody configures the program otherwise.
	OnRequest, Default bool
	// Chain holds the edges whose conditions it joins.
	Chain []Edge
}

// Describe gives an edge's condition, with those of the operands and the ifs
// that exist only to lead to it.
func (b *Body) Describe(e Edge) Condition {
	chain := []Edge{e}
	for {
		outer, ok := edgeInto(chain[0].Operand)
		if !ok || skipJoins(outer.Other().To()) != skipJoins(e.Other().To()) {
			break
		}
		chain = slices.Insert(chain, 0, outer)
	}
	cond := Condition{Default: true, Chain: chain}
	var texts, keys []string
	for _, link := range chain {
		expr := link.Operand.Test()
		at, text := graph.Place{In: b.Func, Expr: expr}, spell(expr, link.Value)
		texts, keys = append(texts, text), append(keys, b.KeyOf(expr, link.Value))
		cond.OnRequest = cond.OnRequest || b.index.FromRequest(at)
		cond.Default = cond.Default && !cond.OnRequest && b.index.Default(at).Is(link.Value)
	}
	cond.Text, cond.Key = strings.Join(texts, " && "), strings.Join(keys, " && ")
	return cond
}

// edgeInto gives the one edge that leads straight to a node, if there is one.
func edgeInto(n *flow.Node) (Edge, bool) {
	for len(n.Preds) == 1 {
		pred := n.Preds[0]
		if pred.Cond != nil {
			return Edge{pred, pred.Succs[0] == n}, true
		} else if pred.AST != nil {
			break
		}
		n = pred
	}
	return Edge{}, false
}

func skipJoins(n *flow.Node) *flow.Node {
	for range maxDepth {
		if n.AST == nil && len(n.Succs) == 1 {
			n = n.Succs[0]
		}
	}
	return n
}

func spell(expr ast.Expr, value bool) string {
	compare, binary := expr.(*ast.BinaryExpr)
	if value {
		return types.ExprString(expr)
	} else if !binary {
		return "!" + types.ExprString(expr)
	}
	opposite := map[token.Token]token.Token{
		token.EQL: token.NEQ, token.NEQ: token.EQL, token.LSS: token.GEQ, token.GEQ: token.LSS, token.GTR: token.LEQ, token.LEQ: token.GTR,
	}
	return types.ExprString(&ast.BinaryExpr{X: compare.X, Op: opposite[compare.Op], Y: compare.Y})
}

// KeyOf spells an outcome for Condition.Key. A local flag that joins or compares some operands
// stands for them, so that giving them a name makes no new condition.
func (b *Body) KeyOf(expr ast.Expr, value bool) string {
	switch e := ast.Unparen(expr).(type) {
	case *ast.Ident:
		v := b.index.VarAt(graph.Place{In: b.Func, Expr: e})
		if v != nil && v.Of == nil && len(v.Defs) == 1 && v.Defs[0].In == b.Func && isBinary(v.Defs[0].Expr) && v.Defs[0].Expr.End() < e.Pos() {
			return b.KeyOf(v.Defs[0].Expr, value)
		}
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return b.KeyOf(e.X, !value)
		}
	case *ast.BinaryExpr:
		if joins(e) && value == (e.Op == token.LOR) {
			return b.KeyOf(e.X, value) + " || " + b.KeyOf(e.Y, value)
		} else if joins(e) {
			return b.KeyOf(e.X, value) + " && " + b.KeyOf(e.Y, value)
		}
	}
	bare := b.withoutArguments(ast.Unparen(expr))
	return b.anonymous(bare, spell(bare, value))
}

func isBinary(expr ast.Expr) bool {
	_, ok := expr.(*ast.BinaryExpr)
	return ok
}

func joins(expr ast.Expr) bool {
	e, ok := expr.(*ast.BinaryExpr)
	return ok && (e.Op == token.LAND || e.Op == token.LOR)
}

// withoutArguments leaves a call of one of the tree's functions only its constant
// arguments, so that a new parameter makes no new condition.
func (b *Body) withoutArguments(expr ast.Expr) ast.Expr {
	call := b.index.CallAt(expr)
	if call == nil || len(call.Targets) == 0 {
		return expr
	}
	varies := func(arg ast.Expr) bool { return b.Info().Types[arg].Value == nil }
	return &ast.CallExpr{Fun: call.Expr.Fun, Args: slices.DeleteFunc(slices.Clone(call.Expr.Args), varies)}
}

// anonymous puts types in place of the names of local variables in a condition's text, and their values in place of imported texts.
func (b *Body) anonymous(expr ast.Expr, text string) string {
	locals := map[string]string{}
	graph.Inspect(expr, func(n ast.Node) {
		if named, ok := n.(*ast.SelectorExpr); ok {
			if value, constant := b.Text(named); constant {
				text = strings.ReplaceAll(text, types.ExprString(named), strconv.Quote(value))
			}
		}
		if id, ok := n.(*ast.Ident); ok {
			if v, ok := b.Object(id).(*types.Var); ok && !v.IsField() && v.Kind() != types.PackageVar {
				locals[id.Name] = types.TypeString(v.Type(), (*types.Package).Name)
			}
		}
	})
	words := strings.FieldsFunc(strings.NewReplacer("!", "! ", ".", " .").Replace(text), func(r rune) bool { return strings.ContainsRune(" (),[]*", r) })
	for i, word := range words {
		if t, ok := locals[word]; ok {
			words[i] = t
		}
	}
	return strings.Join(words, " ")
}

// Trace visits each part of an expression, and of what its local variables were given.
func (x *Index) Trace(at graph.Place, visit func(*graph.Func, ast.Expr)) {
	seen := map[ast.Expr]bool{}
	for queue := []graph.Place{at}; len(queue) > 0; queue = queue[1:] {
		f := queue[0].In
		graph.Inspect(queue[0].Expr, func(n ast.Node) {
			expr, ok := n.(ast.Expr)
			if !ok || seen[expr] {
				return
			}
			seen[expr] = true
			visit(f, expr)
			if v, ok := f.Object(expr).(*types.Var); ok && v.Kind() == types.LocalVar {
				for _, def := range x.Var(v).Defs {
					if def.Expr != nil {
						queue = append(queue, def.Place)
					}
				}
			}
		})
	}
}

// FromRequest reports whether an expression rests on what its function was
// called with, and not only on configuration.
func (x *Index) FromRequest(at graph.Place) bool {
	found := false
	x.Trace(at, func(f *graph.Func, expr ast.Expr) {
		if v, ok := f.Object(expr).(*types.Var); ok && x.Var(v).Of == at.In && !settingsType(v) {
			found = true
		}
	})
	return found
}

// Denying gives the conditions of which one outcome, and only one, ends in a refusal of at least
// this grade on every path. It costs one pass, where following a condition costs several.
func (b *Body) Denying(least Grade) []*flow.Cond {
	escapes := flow.Set{b.Exit: true}
	for queue := []*flow.Node{b.Exit}; len(queue) > 0; queue = queue[1:] {
		for _, n := range queue[0].Preds {
			exits := n.AST != nil && queue[0] == b.Exit && !IsReturn(n) && b.lastWords(n).Grade >= least
			if !escapes[n] && !exits && b.Mark(n).Grade < least {
				escapes[n], queue = true, append(queue, n)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(b.Conds), func(cond *flow.Cond) bool { return escapes[cond.Then] == escapes[cond.Else] })
}

// Parts splits an expression at one operator.
func Parts(expr ast.Expr, op token.Token) []ast.Expr {
	if joined, ok := ast.Unparen(expr).(*ast.BinaryExpr); ok && joined.Op == op {
		return append(Parts(joined.X, op), Parts(joined.Y, op)...)
	}
	return []ast.Expr{ast.Unparen(expr)}
}
