package repair

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/gosite"
	"github.com/org/verify-action/wiring/golang/internal/body"
	"github.com/org/verify-action/wiring/golang/internal/check"
	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// Heed makes a function act on a verdict that it ignores.
func (x Fixer) Heed(c *check.Check) []evidence.Edit {
	if c.Fate == check.Overruled {
		return x.Revive(c.In, c.Decision().Cond, c.Expr)
	}
	if c.Inline || c.Allow == "" && c.Refuse == "" {
		return nil
	}
	if c.Fate == check.Swallowed {
		return x.finishBranch(c)
	}
	stmt := c.Node.AST
	if assign, ok := stmt.(*ast.AssignStmt); ok && slices.ContainsFunc(assign.Lhs, func(e ast.Expr) bool { return !body.IsBlank(e) }) {
		return x.testAfter(c, assign)
	}
	if gosite.Statements(c.In.Above(stmt)) == nil || c.Fate != check.Discarded {
		return nil
	}
	name, count := verdictName(c), c.Call.Sig().Results().Len()
	names := slices.Repeat([]string{"_"}, count)
	names[c.Index] = name
	head := "if " + strings.Join(names, ", ") + " := " + x.Source(c.Expr) + "; " + refused(c, name) + " {"
	if count == 1 && c.Allow != "nil" {
		head = "if " + refused(c, x.Source(c.Expr)) + " {"
	}
	lines, imports := x.refusal(c, name)
	indent, first, _ := x.line(stmt)
	if lines == nil || !first {
		return nil
	}
	return append(imports, x.edit(stmt, stmt.Pos(), stmt.End(), strings.Join(block(head, lines), "\n"+indent))...)
}

func block(head string, lines []string) []string {
	all := []string{head}
	for _, line := range lines {
		all = append(all, "\t"+line)
	}
	return append(all, "}")
}

func verdictName(c *check.Check) string {
	if c.Allow == "nil" {
		return "err"
	}
	return "allowed"
}

// refused spells the condition under which a verdict refuses.
func refused(c *check.Check, verdict string) string {
	switch c.Allow {
	case "true":
		return "!" + verdict
	case "false":
		return verdict
	case "":
		return verdict + " == " + c.Refuse
	}
	return verdict + " != " + c.Allow
}

// testAfter tests the verdict straight after the assignment that takes it, or its data.
func (x Fixer) testAfter(c *check.Check, assign *ast.AssignStmt) []evidence.Edit {
	target, name := c.Target(), verdictName(c)
	if target == nil || gosite.Statements(c.In.Above(assign)) == nil {
		return nil
	}
	var edits []evidence.Edit
	if !body.IsBlank(target) {
		name = types.ExprString(target)
	} else if assign.Tok.String() == ":=" {
		if scope := c.In.Pkg.Types.Scope().Innermost(assign.Pos()); scope != nil && scope.Lookup(name) != nil && scope.Lookup(name).Pos() > assign.Pos() {
			name = "refusal"
		}
		edits = x.edit(target, target.Pos(), target.End(), name)
	} else {
		return nil
	}
	lines, imports := x.refusal(c, name)
	if lines == nil {
		return nil
	}
	test := block("if "+refused(c, name)+" {", lines)
	for _, read := range c.Refused.Reads {
		if blank, ok := c.In.Above(read).(*ast.AssignStmt); ok && len(blank.Lhs) == 1 && body.IsBlank(blank.Lhs[0]) && c.In.NodeOf(read) == c.Node.Succs[0] {
			indent, _, _ := x.line(blank)
			return append(imports, x.edit(blank, blank.Pos(), blank.End(), strings.Join(test, "\n"+indent))...)
		}
	}
	return slices.Concat(imports, edits, x.after(assign, test...))
}

// finishBranch ends a branch that only logs a refusal with the refusal itself.
func (x Fixer) finishBranch(c *check.Check) []evidence.Edit {
	stmt, ok := c.Decision().Cond.Stmt.(*ast.IfStmt)
	if !ok || !c.Refused.Reached[c.Decision().Cond.Then] {
		return nil
	}
	name := ""
	if c.Holder() != nil {
		name = c.Holder().Name()
	}
	lines, imports := x.refusal(c, name)
	indent, _, _ := x.line(stmt)
	if lines == nil {
		return nil
	}
	if len(stmt.Body.List) == 0 {
		return append(imports, x.edit(stmt, stmt.Body.Pos(), stmt.Body.End(), strings.Join(block("{", lines), "\n"+indent))...)
	}
	last := stmt.Body.List[len(stmt.Body.List)-1]
	if _, allows := last.(*ast.ReturnStmt); allows {
		return append(imports, x.edit(last, last.Pos(), last.End(), strings.Join(lines, "\n"+indent+"\t"))...)
	}
	return append(imports, x.after(last, lines...)...)
}

// refusal gives the statements by which the check's function turns a request away,
// and the edits that import what they need.
func (x Fixer) refusal(c *check.Check, verdict string) (lines []string, imports []evidence.Edit) {
	b := c.In
	need := func(path string) string {
		name, edits := x.importing(b.File, path)
		imports = append(imports, edits...)
		return name
	}
	answers := slices.ContainsFunc(c.Call.Expr.Args, func(arg ast.Expr) bool { return body.IsWriter(b.Type(arg)) }) || body.Aborts(c.Call)
	status, text := x.status(c)
	writer, context := param(b, body.IsWriter), param(b, body.IsContext)
	switch {
	case answers && !returnsError(b):
	case returnsError(b) && c.Allow == "nil" && verdict != "":
		return []string{exit(b, c, verdict)}, nil
	case context != nil && returnsError(b) && body.HasMethod(context.Type(), "NoContent"):
		lines = []string{exit(b, c, context.Name()+".NoContent("+need("net/http")+"."+status+")")}
		return lines, imports
	case returnsError(b):
		lines = []string{exit(b, c, need("errors")+".New("+strconv.Quote(text)+")")}
		return lines, imports
	case context != nil && body.HasMethod(context.Type(), "AbortWithStatus"):
		lines = []string{context.Name() + ".AbortWithStatus(" + need("net/http") + "." + status + ")"}
	case writer != nil:
		http := need("net/http")
		lines = []string{http + ".Error(" + writer.Name() + ", " + strconv.Quote(text) + ", " + http + "." + status + ")"}
	}
	return append(lines, exit(b, c, "")), imports
}

// status picks the answer to a refusal: the one that the guard gets elsewhere or
// that the package's tests expect, or else the one that its name suggests.
func (x Fixer) status(c *check.Check) (name, text string) {
	texts := map[string]string{"StatusUnauthorized": "unauthorized", "StatusForbidden": "forbidden", "StatusBadRequest": "bad request", "StatusTooManyRequests": "too many requests"}
	if guard := c.Guard(); guard != nil {
		for _, call := range guard.Callers {
			for _, other := range x.In(call.In) {
				if name := strings.TrimPrefix(other.Mark.Text, "http."); other.Call == call && texts[name] != "" {
					return name, texts[name]
				}
			}
		}
	}
	choices := []string{"StatusUnauthorized", "StatusForbidden"}
	switch {
	case c.Rank < lexicon.Strong:
		choices = []string{"StatusBadRequest", "StatusForbidden", "StatusUnauthorized"}
	case lexicon.Throttles(c.Name):
		choices = []string{"StatusTooManyRequests", "StatusForbidden"}
	case lexicon.Right(c.Name):
		slices.Reverse(choices)
	}
	name = choices[max(0, slices.IndexFunc(choices, func(name string) bool { return x.Tested(c.In.Pkg, name) }))]
	return name, texts[name]
}

func param(b *body.Body, is func(types.Type) bool) *types.Var {
	for v := range b.Sig.Params().Variables() {
		if is(v.Type()) && v.Name() != "" && v.Name() != "_" {
			return v
		}
	}
	return nil
}

// importing gives the name under which a file has a standard package, and the edit that adds it if it has not.
func (x Fixer) importing(file *ast.File, path string) (string, []evidence.Edit) {
	name, quoted := path[strings.LastIndex(path, "/")+1:], strconv.Quote(path)
	var before *ast.ImportSpec
	for _, spec := range file.Imports {
		if spec.Path.Value == quoted && spec.Name != nil {
			return spec.Name.Name, nil
		} else if spec.Path.Value == quoted {
			return name, nil
		}
		if !strings.Contains(spec.Path.Value, ".") && spec.Path.Value < quoted {
			before = spec
		}
	}
	if len(file.Imports) == 0 {
		return name, x.edit(file, file.Name.End(), file.Name.End(), "\n\nimport "+quoted)
	}
	first := file.Imports[0]
	switch _, grouped, _ := x.line(first); {
	case !grouped:
		return name, x.edit(file, file.Name.End(), file.Name.End(), "\n\nimport "+quoted)
	case before != nil:
		return name, x.after(before, quoted)
	case strings.Contains(first.Path.Value, "."):
		return name, x.edit(file, first.Pos(), first.Pos(), quoted+"\n\n\t")
	}
	return name, x.edit(file, first.Pos(), first.Pos(), quoted+"\n\t")
}

func returnsError(b *body.Body) bool {
	results := b.Sig.Results()
	return results.Len() > 0 && body.IsError(results.At(results.Len()-1).Type())
}

// exit spells the statement that leaves with zero values, and err as the error if there is one.
func exit(b *body.Body, c *check.Check, err string) string {
	var values []string
	for result := range b.Sig.Results().Variables() {
		value := flow.Zero(result.Type()).Const
		if value == "" {
			value = types.TypeString(result.Type(), func(p *types.Package) string {
				if p == b.Pkg.Types {
					return ""
				}
				return p.Name()
			}) + "{}"
		}
		values = append(values, value)
	}
	if returnsError(b) {
		values[len(values)-1] = err
	}
	if len(values) == 0 {
		return leaveLoop(b.Func, c)
	}
	return "return " + strings.Join(values, ", ")
}

// leaveLoop gives "continue" for a check of one item of a consumer's loop, or else "return".
func leaveLoop(f *graph.Func, c *check.Check) string {
	for n := c.Pos(); n != f.Node && !body.IsHandler(f.Sig); n = f.Above(n) {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return "continue"
		}
	}
	return "return"
}
