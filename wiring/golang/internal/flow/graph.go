// Package flow follows the paths through one function under an assumption, such
// as "this call returns false".
package flow

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/cfg"
)

// Node is a simple statement or one operand of a condition. A node with no AST
// only joins or forks paths.
type Node struct {
	AST          ast.Node
	Succs, Preds []*Node
	// Cond is set for an operand, whose Succs are where true and false lead.
	Cond *Cond
	// Negated is set for an operand that pushes its condition to false when true.
	Negated bool

	finish int
}

// Cond is the whole condition of an if, a for or a case.
type Cond struct {
	Expr ast.Expr
	// Named holds the values of the variables in Expr that only name a part of it.
	Named []ast.Expr
	// Tag is what a case's expression is compared with, if anything, and match that comparison, which is in no file.
	Tag, match ast.Expr
	// Stmt is the *ast.IfStmt, *ast.ForStmt or *ast.CaseClause.
	Stmt       ast.Stmt
	Operands   []*Node
	Then, Else *Node
}

// Graph is the control flow of one function.
type Graph struct {
	Entry, Exit *Node
	// Nodes holds those with an AST.
	Nodes []*Node
	Conds []*Cond
	// Reported gives the error whose presence a call tells, or nil. It may be nil itself.
	Reported func(*ast.CallExpr) ast.Expr

	info    *types.Info
	results *types.Tuple
	fixed   func(ast.Expr) Value
	byAST   map[ast.Node]*Node
	named   map[ast.Expr]naming
}

// New builds the graph of a function. fixed gives the value of an expression
// that is the same on every run, and returns tells the calls that come back.
func New(body *ast.BlockStmt, sig *types.Signature, info *types.Info, fixed func(ast.Expr) Value, returns func(*ast.CallExpr) bool) *Graph {
	g := &Graph{info: info, results: sig.Results(), fixed: fixed, byAST: map[ast.Node]*Node{}, named: namings(body, info)}
	g.Exit = g.node(nil)
	blocks := cfg.New(body, returns).Blocks
	heads := make([]*Node, len(blocks))
	for i := range blocks {
		heads[i] = g.node(nil)
	}
	conds := conditions(body)
	for i, block := range blocks {
		g.fill(heads[i], block, heads, conds)
	}
	g.Entry = heads[0]
	finished := 0
	for _, head := range heads {
		number(head, &finished)
	}
	return g
}

func conditions(body *ast.BlockStmt) map[ast.Node]*Cond {
	conds := map[ast.Node]*Cond{}
	ast.Inspect(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.IfStmt:
			conds[n.Cond] = &Cond{Expr: n.Cond, Stmt: n}
		case *ast.ForStmt:
			conds[n.Cond] = &Cond{Expr: n.Cond, Stmt: n}
		case *ast.SwitchStmt:
			tag := n.Tag
			if id, ok := tag.(*ast.Ident); ok && id.Name == "true" {
				tag = nil
			}
			for _, clause := range n.Body.List {
				for _, expr := range clause.(*ast.CaseClause).List {
					conds[expr] = &Cond{Expr: expr, Tag: tag, Stmt: clause}
					if tag != nil {
						conds[expr].match = &ast.BinaryExpr{X: tag, Op: token.EQL, Y: expr}
					}
				}
			}
		}
		return true
	})
	return conds
}

func (g *Graph) fill(last *Node, block *cfg.Block, heads []*Node, conds map[ast.Node]*Cond) {
	for _, syntax := range block.Nodes {
		if cond := conds[syntax]; cond != nil && len(block.Succs) == 2 {
			cond.Then, cond.Else = heads[block.Succs[0].Index], heads[block.Succs[1].Index]
			g.Conds = append(g.Conds, cond)
			connect(last, g.split(cond, cond.Expr, cond.Then, cond.Else, false))
			return
		}
		if g.onlyNames(syntax) {
			continue
		}
		next := g.node(syntax)
		connect(last, next)
		last = next
	}
	for _, succ := range block.Succs {
		connect(last, heads[succ.Index])
	}
	if len(block.Succs) == 0 {
		connect(last, g.Exit)
	}
}

// split makes a node of each operand of !, && and ||, and gives the first.
func (g *Graph) split(cond *Cond, expr ast.Expr, yes, no *Node, negated bool) *Node {
	if cond.Tag == nil {
		switch e := ast.Unparen(expr).(type) {
		case *ast.Ident:
			if name, ok := g.named[e]; ok {
				cond.Named = append(cond.Named, name.value)
				return g.split(cond, name.value, yes, no, negated)
			}
		case *ast.UnaryExpr:
			if e.Op == token.NOT {
				return g.split(cond, e.X, no, yes, !negated)
			}
		case *ast.BinaryExpr:
			switch e.Op {
			case token.LAND:
				return g.split(cond, e.X, g.split(cond, e.Y, yes, no, negated), no, negated)
			case token.LOR:
				return g.split(cond, e.X, yes, g.split(cond, e.Y, yes, no, negated), negated)
			}
		}
	}
	n := g.node(ast.Unparen(expr))
	n.Cond, n.Negated = cond, negated
	cond.Operands = append([]*Node{n}, cond.Operands...)
	connect(n, yes)
	connect(n, no)
	return n
}

func (g *Graph) node(syntax ast.Node) *Node {
	n := &Node{AST: syntax}
	if syntax != nil {
		g.Nodes, g.byAST[syntax] = append(g.Nodes, n), n
	}
	return n
}

func connect(from, to *Node) {
	from.Succs, to.Preds = append(from.Succs, to), append(to.Preds, from)
}

// At gives the node that is exactly this syntax, or nil.
func (g *Graph) At(syntax ast.Node) *Node { return g.byAST[syntax] }

// Expr gives an operand's expression.
func (n *Node) Expr() ast.Expr {
	expr, _ := n.AST.(ast.Expr)
	return expr
}

// Test gives what an operand asks: its expression, or for a case the comparison of that with the tag. A walk may assume either.
func (n *Node) Test() ast.Expr {
	if n.Cond != nil && n.Cond.match != nil {
		return n.Cond.match
	}
	return n.Expr()
}

// Outcome gives where the whole condition leads when an operand decides it by
// having this value.
func (n *Node) Outcome(value bool) *Node {
	if value != n.Negated {
		return n.Cond.Then
	}
	return n.Cond.Else
}

// Set is a set of nodes.
type Set map[*Node]bool

// Before gives the nodes from which a path leads to n, and n itself. With
// loops false, the path may not go round a loop.
func Before(n *Node, loops bool) Set {
	seen := Set{n: true}
	for queue := []*Node{n}; len(queue) > 0; queue = queue[1:] {
		for _, pred := range queue[0].Preds {
			if !seen[pred] && (loops || pred.finish > queue[0].finish) {
				seen[pred], queue = true, append(queue, pred)
			}
		}
	}
	return seen
}

// number gives each node its place in postorder, so that only an edge that goes
// back to the head of a loop leads to a greater one.
func number(n *Node, next *int) {
	if n.finish != 0 {
		return
	}
	n.finish = -1
	for _, succ := range n.Succs {
		number(succ, next)
	}
	*next++
	n.finish = *next
}
