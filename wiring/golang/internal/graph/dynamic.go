package graph

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/callgraph/vta"
	"golang.org/x/tools/go/ssa"

	"github.com/org/verify-action/evidence"
)

// resolveDynamic gives targets to calls through interfaces and function values:
// by variable type analysis, or where the value comes from outside the tree, by
// the methods that fit.
func (g *Graph) resolveDynamic() {
	open := map[token.Pos]*Call{}
	for expr, call := range g.calls {
		if lit, ok := ast.Unparen(expr.Fun).(*ast.FuncLit); ok && g.byLit[lit] != nil {
			call.Targets, call.Dynamic = []*Func{g.byLit[lit]}, false
		} else if call.Dynamic {
			open[expr.Lparen] = call
		}
	}
	g.propagateTypes(open)
	for _, call := range open {
		if len(call.Targets) == 0 {
			call.Targets = g.Implementations(call.Obj)
			call.Guessed = len(call.Targets) > 0
		}
		slices.SortFunc(call.Targets, func(a, b *Func) int {
			return cmp.Or(cmp.Compare(a.Key(), b.Key()), cmp.Compare(a.Node.Pos()-a.File.Pos(), b.Node.Pos()-b.File.Pos()))
		})
	}
}

func (g *Graph) propagateTypes(open map[token.Pos]*Call) {
	defer func() {
		if r := recover(); r != nil {
			g.Gaps = append(g.Gaps, evidence.Gap{What: "Go calls through function values", Why: fmt.Sprint("the call graph could not be built: ", r)})
		}
	}()
	for _, node := range vta.CallGraph(g.buildSSA(), nil).Nodes {
		for _, edge := range node.Out {
			call, target := open[edge.Site.Common().Pos()], g.fromSSA(edge.Callee.Func)
			if call != nil && target != nil && !target.Support && !slices.Contains(call.Targets, target) {
				call.Targets = append(call.Targets, target)
			}
		}
	}
}

func (g *Graph) fromSSA(fn *ssa.Function) *Func {
	if lit, ok := fn.Syntax().(*ast.FuncLit); ok {
		return g.byLit[lit]
	}
	return g.Of(fn.Object())
}

// buildSSA gives the tree's functions with the wrappers and instances that they
// use. Dependencies, and packages that do not compile, have no bodies.
func (g *Graph) buildSSA() map[*ssa.Function]bool {
	program := ssa.NewProgram(g.Fset, ssa.InstantiateGenerics)
	var built []*ssa.Package
	var declare func(*types.Package)
	declare = func(p *types.Package) {
		if program.Package(p) == nil {
			program.CreatePackage(p, nil, nil, true)
			for _, imported := range p.Imports() {
				declare(imported)
			}
		}
	}
	for _, p := range g.Packages {
		if p.IllTyped || p.Broken || g.roles[p] == Support {
			continue
		}
		for _, imported := range p.Types.Imports() {
			declare(imported)
		}
		built = append(built, program.CreatePackage(p.Types, p.Syntax, p.TypesInfo, true))
	}
	funcs := map[*ssa.Function]bool{}
	for _, p := range built {
		p.Build()
		g.collect(funcs, p.Func("init"))
	}
	for _, f := range g.Funcs {
		if f.Obj != nil && !f.Support {
			g.collect(funcs, program.FuncValue(f.Obj))
		}
	}
	return funcs
}

func (g *Graph) collect(funcs map[*ssa.Function]bool, fn *ssa.Function) {
	if fn == nil || funcs[fn] {
		return
	}
	funcs[fn] = true
	var operands []*ssa.Value
	for _, block := range fn.Blocks {
		for _, instruction := range block.Instrs {
			operands = instruction.Operands(operands[:0])
			for _, operand := range operands {
				if used, ok := (*operand).(*ssa.Function); ok {
					g.collect(funcs, used)
				}
			}
			if boxed, ok := instruction.(*ssa.MakeInterface); ok {
				g.collectMethods(funcs, fn.Prog, boxed.X.Type())
			}
		}
	}
}

func (g *Graph) collectMethods(funcs map[*ssa.Function]bool, program *ssa.Program, t types.Type) {
	for method := range program.MethodSets.MethodSet(t).Methods() {
		if g.Of(method.Obj()) != nil {
			g.collect(funcs, program.MethodValue(method))
		}
	}
}

// Implementations gives the production methods that an interface method may stand for.
func (g *Graph) Implementations(obj types.Object) []*Func {
	method, ok := obj.(*types.Func)
	if !ok || method.Signature().Recv() == nil {
		return nil
	}
	wanted, ok := method.Signature().Recv().Type().Underlying().(*types.Interface)
	if !ok {
		return nil
	}
	found, known := g.implementations[method]
	if !known {
		for _, f := range g.methods[method.Name()] {
			if !f.Support && fits(Receiver(f.Obj).Type(), wanted) {
				found = append(found, f)
			}
		}
		g.implementations[method] = found
	}
	return slices.Clone(found)
}

// fits reports whether a type has methods of an interface's names and lengths,
// which holds for generic types too.
func fits(t types.Type, wanted *types.Interface) bool {
	for method := range wanted.Methods() {
		found, _, _ := types.LookupFieldOrMethod(t, true, method.Pkg(), method.Name())
		fn, ok := found.(*types.Func)
		if !ok || fn.Signature().Params().Len() != method.Signature().Params().Len() ||
			fn.Signature().Results().Len() != method.Signature().Results().Len() {
			return false
		}
	}
	return true
}
