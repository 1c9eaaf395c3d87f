package body

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// maxMessage is the length from which a text is no longer taken for an error's message.
const maxMessage = 120

// Grade is how plainly a statement refuses.
type Grade int

// The grades.
const (
	Unmarked Grade = iota
	// Fails: an error or a 5xx status.
	Fails
	// Rejects: the request is at fault.
	Rejects
	// Denies: the caller is not let in.
	Denies
)

// Mark is the sign of a refusal, such as a status or an error, with its text.
type Mark struct {
	Grade Grade
	Text  string
}

// SomeError is the mark of an error of which nothing more is known.
var SomeError = Mark{Fails, "an error"}

func (m *Mark) raise(other Mark) {
	if other.Grade > m.Grade {
		*m = other
	}
}

// Mark gives the plainest sign of a refusal in a statement. Conditions have none.
func (b *Body) Mark(n *flow.Node) Mark {
	mark, known := b.marks[n]
	if !known && n.AST != nil && n.Cond == nil && b.canRefuse(n) {
		mark = b.index.MarkIn(b.Func, n.AST)
		mark.raise(b.interrupted(n))
		b.marks[n] = mark
	}
	return mark
}

// canRefuse reports whether a statement can be a refusal, and does not just prepare one.
func (b *Body) canRefuse(n *flow.Node) bool {
	switch stmt := n.AST.(type) {
	case *ast.ExprStmt:
		call := b.index.CallAt(stmt.X)
		return b.Above(stmt) != b.Body || b.Act(n).Kind == Replies || call != nil && b.index.Replies(call) || b.leaves(n)
	case *ast.AssignStmt:
		return b.Act(n).Kind == Replies || slices.ContainsFunc(stmt.Lhs, func(e ast.Expr) bool {
			_, local := e.(*ast.Ident)
			return IsBlank(e) || !local || IsError(b.Type(e)) && len(stmt.Lhs) == 1 || IsRequest(b.Type(e))
		})
	case *ast.ValueSpec:
		return false
	}
	return true
}

// MarkIn gives the plainest sign of a refusal in a piece of syntax. A status
// counts for more than the words beside it.
func (x *Index) MarkIn(f *graph.Func, root ast.Node) Mark {
	var worded, status Mark
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit, *ast.DeferStmt:
			return false
		case *ast.CallExpr:
			call := x.CallAt(n)
			if call != nil && Observes(call) {
				return false
			} else if call != nil {
				worded.raise(x.callMark(call))
			}
		case *ast.SelectorExpr, *ast.Ident, *ast.BasicLit:
			expr := n.(ast.Expr)
			status.raise(statusMark(f, expr))
			worded.raise(wordMark(f, expr))
			if prepared := x.preparedAnswer(f, expr); prepared != nil {
				status.raise(x.MarkIn(f, prepared))
			}
		}
		return true
	})
	_, whole := root.(*ast.BlockStmt)
	if status.Grade == Unmarked || worded.Grade == Denies && status.Grade == Rejects || whole && worded.Grade > status.Grade {
		return worded
	}
	return status
}

// preparedAnswer gives the literal that a local variable was made from, where a reply is given that variable. Otherwise it gives nil.
func (x *Index) preparedAnswer(f *graph.Func, expr ast.Expr) *ast.CompositeLit {
	local, ok := f.Object(expr).(*types.Var)
	if _, name := expr.(*ast.Ident); !ok || !name || local.Kind() != types.LocalVar {
		return nil
	}
	given, _ := f.Above(expr).(*ast.CallExpr)
	if v := x.VarAt(graph.Place{In: f, Expr: expr}); v != nil && len(v.Defs) == 1 && x.CallAt(given) != nil && x.Replies(x.CallAt(given)) {
		literal, _ := v.Defs[0].Expr.(*ast.CompositeLit)
		return literal
	}
	return nil
}

func statusMark(f *graph.Func, expr ast.Expr) Mark {
	value := f.Info().Types[expr].Value
	if value == nil || value.Kind() != constant.Int {
		return Mark{}
	}
	code, _ := constant.Int64Val(value)
	text := types.ExprString(expr)
	named := strings.Contains(text, "Status") || strings.Contains(text, "Code") && (code == 401 || code == 403)
	if _, literal := expr.(*ast.BasicLit); literal && !asStatus(f, expr) || !literal && !named {
		return Mark{}
	}
	switch {
	case slices.Contains([]int64{401, 402, 403, 407, 429, 507}, code):
		return Mark{Denies, text}
	case http.StatusText(int(code)) == "" || code < 400:
		return Mark{}
	case code < 500:
		return Mark{Rejects, text}
	}
	return Mark{Fails, text}
}

// asStatus reports whether a bare number stands where a status could.
func asStatus(f *graph.Func, expr ast.Expr) bool {
	switch f.Above(expr).(type) {
	case *ast.CallExpr, *ast.ReturnStmt, *ast.KeyValueExpr, *ast.CompositeLit:
		return true
	}
	return false
}

// namesFlag matches a message about how a command is to be called.
var namesFlag = regexp.MustCompile(`(^|[\s"'])--?[a-z][a-z-]+\b.* required`)

var sqlStatement = regexp.MustCompile(`^\s*(SELECT|INSERT|UPDATE|DELETE|ALTER|CREATE|DROP)\s`)

// isSQL reports whether a text is a statement for a database, or one of the pieces that are added up to one.
func isSQL(f *graph.Func, expr ast.Expr) bool {
	if sum, ok := f.Above(expr).(*ast.BinaryExpr); ok && sum.Op == token.ADD {
		return isSQL(f, sum)
	}
	for sum, ok := expr.(*ast.BinaryExpr); ok; sum, ok = expr.(*ast.BinaryExpr) {
		expr = sum.X
	}
	text, _ := f.Text(expr)
	return sqlStatement.MatchString(text)
}

func wordMark(f *graph.Func, expr ast.Expr) Mark {
	if text, ok := f.Text(expr); ok {
		header := strings.Contains(text, "-") && !strings.Contains(text, " ")
		if _, key := f.Above(expr).(*ast.IndexExpr); !key && !header && len(text) < maxMessage && lexicon.Denies(text) && !namesFlag.MatchString(text) && !isSQL(f, expr) &&
			(lexicon.DeniesOutright(text) || !explainsFailure(f, expr, text)) {
			return Mark{Denies, types.ExprString(expr)}
		}
		return Mark{}
	}
	obj := f.Object(expr)
	// A status may be a setting, as in cfg.StatusCodes.Deny.
	if field, ok := expr.(*ast.SelectorExpr); ok && obj != nil && types.Identical(obj.Type(), types.Typ[types.Int]) &&
		lexicon.DeniesOutright(field.Sel.Name) && strings.Contains(types.ExprString(field), "Status") {
		return Mark{Denies, types.ExprString(expr)}
	}
	if obj == nil || obj.Pkg() == nil || IsBool(obj.Type()) || obj.Parent() != obj.Pkg().Scope() {
		return Mark{}
	}
	if _, function := obj.(*types.Func); function {
		return Mark{}
	}
	if _, list := obj.Type().Underlying().(interface{ Elem() types.Type }); list && !IsError(obj.Type()) && graph.TypeName(obj.Type()) == nil && !isBytes(obj.Type()) {
		return Mark{} // a list of what is forbidden is no refusal
	}
	_, isType := obj.(*types.TypeName)
	_, built := f.Above(expr).(*ast.CompositeLit)
	return nameMark(obj.Name(), IsError(obj.Type()) || isType && built && HasMethod(types.NewPointer(obj.Type()), "Error"), types.ExprString(expr))
}

func isBytes(t types.Type) bool { return types.Identical(t, types.NewSlice(types.Typ[types.Byte])) }

// explainsFailure reports whether a text only says what was being done when something failed.
func explainsFailure(f *graph.Func, expr ast.Expr, text string) bool {
	call, ok := f.Above(expr).(*ast.CallExpr)
	return strings.Contains(strings.ToLower(text), "failed to") || ok && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool {
		v, named := f.Object(arg).(*types.Var)
		return named && v.Kind() == types.LocalVar && IsError(v.Type())
	})
}

func nameMark(name string, isError bool, text string) Mark {
	switch {
	case lexicon.DeniesOutright(name):
		return Mark{Denies, text}
	case lexicon.Rejects(name):
		return Mark{Rejects, text}
	case isError && lexicon.Denies(name):
		return Mark{Denies, text}
	}
	return Mark{}
}

func (x *Index) callMark(call *graph.Call) Mark {
	if call.Sig() == nil || givesVerdict(call.Sig()) || lexicon.Reads(call.Name()) && strings.HasSuffix(call.Name(), "Key") {
		return Mark{}
	}
	if strings.Contains(strings.ToLower(call.Name()), "redirect") && lexicon.Login(types.ExprString(call.Expr)) {
		if lexicon.Breakdown(types.ExprString(call.Expr)) {
			return SomeError
		}
		return Mark{Denies, "a redirect to the login page"}
	}
	if call.FullName() == "http.Error" && len(call.Expr.Args) == 3 && succeeds(call.In.Info().Types[call.Expr.Args[2]].Value) {
		return Mark{}
	}
	mark := nameMark(call.Name(), lexicon.Failure(call.Name()), types.ExprString(call.Expr.Fun))
	if mark.Grade == Unmarked && x.Replies(call) && reportsFailure(call) {
		mark = SomeError
	}
	if !call.Dynamic && len(call.Targets) == 1 && mark.Grade < Denies {
		mark.raise(x.helperMark(call.Targets[0]))
	}
	return mark
}

// reportsFailure reports whether a reply is named for an error, carries one, or has a computed status.
func reportsFailure(call *graph.Call) bool {
	return lexicon.Failure(call.Name()) || slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool {
		return IsError(call.In.Type(arg)) || call.Name() == "WriteHeader" && call.In.Above(call.In.Above(call.Expr)) != call.In.Body && call.In.Info().Types[arg].Value == nil
	})
}

func succeeds(status constant.Value) bool {
	return status != nil && constant.Compare(status, token.LSS, constant.MakeInt64(http.StatusMultipleChoices))
}

// helperMark gives the refusal that a function makes whenever it is called.
func (x *Index) helperMark(f *graph.Func) Mark {
	mark, known := x.helpers[f]
	if known {
		return mark
	}
	x.helpers[f] = Mark{}
	for _, stmt := range f.Body.List {
		leaves := false
		switch stmt.(type) {
		case *ast.ExprStmt, *ast.ReturnStmt:
			mark.raise(x.MarkIn(f, stmt))
		default:
			graph.Inspect(stmt, func(n ast.Node) {
				_, ret := n.(*ast.ReturnStmt)
				leaves = leaves || ret && !x.followsRefusal(f, n)
			})
		}
		if leaves {
			break
		}
	}
	x.helpers[f] = mark
	return mark
}

// followsRefusal reports whether a bare return comes straight after a denial, or the answer that the server itself has failed.
func (x *Index) followsRefusal(f *graph.Func, ret ast.Node) bool {
	block, ok := f.Above(ret).(*ast.BlockStmt)
	if !ok || len(block.List) < 2 || f.Sig.Results().Len() > 0 {
		return false
	}
	mark := x.MarkIn(f, block.List[len(block.List)-2])
	return mark.Grade == Denies || mark.Grade == Fails && mark != SomeError
}

// Refusal gives the mildest refusal among a walk's paths: Unmarked if one of
// them ends with none.
func (b *Body) Refusal(walk flow.Walk) Mark {
	walk.Stop = func(n *flow.Node) bool { return n != walk.From && b.Mark(n).Grade > Unmarked }
	trace := b.Follow(walk)
	var mildest *Mark
	for _, n := range trace.Order {
		mark := b.Mark(n)
		if !walk.Stop(n) {
			if len(n.Succs) != 1 || !b.leaves(n) {
				continue
			}
			mark = b.failure(n, trace.Returned[n])
		}
		if mildest == nil || mark.Grade < mildest.Grade {
			mildest = &mark
		}
	}
	if mildest == nil {
		return Mark{}
	}
	return *mildest
}

func (b *Body) leaves(n *flow.Node) bool { return n.Succs[0] == b.Exit }

// failure tells whether a way out of the function gives an error or panics.
func (b *Body) failure(n *flow.Node, values []flow.Value) Mark {
	ret, ok := n.AST.(*ast.ReturnStmt)
	if !ok {
		return b.lastWords(n)
	}
	last := len(values) - 1
	if last < 0 || !IsError(b.Sig.Results().At(last).Type()) {
		return Mark{}
	}
	if values[last].Same(flow.Nil().Other()) {
		return SomeError
	}
	if len(ret.Results) > 0 {
		err := ret.Results[len(ret.Results)-1]
		typed := !isNillable(b.Type(err)) && HasMethod(b.Type(err), "Error")
		if call := b.index.CallAt(err); typed || call != nil && (lexicon.Failure(call.Name()) || strings.HasPrefix(call.Name(), "Wrap") || call.Name() == "Exit") {
			return SomeError
		}
	}
	return Mark{}
}

// lastWords reads the message with which a command exits or panics.
func (b *Body) lastWords(exit *flow.Node) Mark {
	mark := Mark{Fails, "an exit"}
	for _, n := range append([]*flow.Node{exit}, exit.Preds...) {
		if n.AST == nil {
			continue
		}
		graph.Inspect(n.AST, func(syntax ast.Node) {
			if text, ok := syntax.(*ast.BasicLit); ok && lexicon.DeniesOutright(text.Value) {
				mark = Mark{Denies, text.Value}
			}
		})
	}
	return mark
}
