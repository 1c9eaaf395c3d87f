package body

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/flow"
	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

// Kind is how much a statement does.
type Kind int

// The kinds of act, from the least to the most.
const (
	// Quiet: nothing, or only logging and counting.
	Quiet Kind = iota
	// Computes: it works something out, returns, or sets a local variable.
	Computes
	// Replies: it writes to the caller.
	Replies
	// Works: it calls something that may have an effect.
	Works
	// Changes: it changes stored state.
	Changes
	// Forwards: it hands the request to the next handler.
	Forwards
)

// Act is the most that a statement does, and the call by which it does so, if any.
type Act struct {
	Kind Kind
	Call *graph.Call
}

var (
	purePackages = lexicon.NewSet(`bytes cmp context errors fmt maps math path path/filepath reflect regexp slices sort strconv strings
		sync sync/atomic time unicode unicode/utf8 net/url net/netip encoding/base64 encoding/hex crypto/hmac crypto/subtle crypto/sha256
		crypto/sha1 crypto/sha512 hash mime google.golang.org/grpc/metadata google.golang.org/grpc/status`)
	replyMethods = lexicon.NewSet(`JSON IndentedJSON String HTML XML Data Blob File Status SendStatus SendString Send NoContent Redirect
		Render Error Stream Write WriteHeader WriteString`)
)

// Act tells what a node does.
func (b *Body) Act(n *flow.Node) Act {
	act, known := b.acts[n]
	if known || n.AST == nil {
		return act
	}
	if n.Cond == nil {
		act.Kind = b.index.ownKind(b.Func, n.AST)
	}
	if _, deferred := n.AST.(*ast.DeferStmt); !deferred {
		ast.Inspect(n.AST, func(syntax ast.Node) bool {
			expr, _ := syntax.(*ast.CallExpr)
			if call := b.index.CallAt(expr); call != nil {
				kind := b.index.KindOf(call)
				if kind > act.Kind {
					act = Act{kind, call}
				}
				return kind > Quiet
			}
			_, lit := syntax.(*ast.FuncLit)
			return !lit
		})
	}
	b.acts[n] = act
	return act
}

// ownKind tells what a statement does apart from its calls.
func (x *Index) ownKind(f *graph.Func, stmt ast.Node) Kind {
	var targets []ast.Expr
	switch stmt := stmt.(type) {
	case *ast.DeferStmt, *ast.GoStmt, *ast.EmptyStmt:
		return Quiet
	case *ast.SendStmt:
		return Changes
	case *ast.IncDecStmt:
		if stored(f, stmt.X) && !lexicon.Counts(types.ExprString(stmt.X)) {
			return Works
		}
		return Quiet
	case *ast.AssignStmt:
		if !slices.ContainsFunc(stmt.Lhs, func(e ast.Expr) bool { return !IsBlank(e) }) {
			return Quiet
		} else if stmt.Tok != token.DEFINE {
			targets = stmt.Lhs
		}
	case *ast.ExprStmt:
		call, ok := stmt.X.(*ast.CallExpr)
		if ok && (x.CallAt(call) != nil || strings.HasPrefix(types.ExprString(call.Fun), "print")) {
			return Quiet
		} else if ok && slices.Contains([]string{"delete", "clear"}, types.ExprString(call.Fun)) {
			targets = []ast.Expr{&ast.IndexExpr{X: call.Args[0], Index: call.Fun}}
		}
	}
	if slices.ContainsFunc(targets, func(e ast.Expr) bool { return stored(f, e) }) {
		return Changes
	}
	return Computes
}

// IsBlank reports whether an expression is "_".
func IsBlank(expr ast.Expr) bool {
	id, ok := expr.(*ast.Ident)
	return ok && id.Name == "_"
}

// stored reports whether an expression is part of the receiver or of a package-level variable.
func stored(f *graph.Func, expr ast.Expr) bool {
	if lexicon.Observes(types.ExprString(expr)) {
		return false
	}
	// A method that is given a copy of its struct only changes that, unless a field leads elsewhere.
	for copied := true; ; {
		switch e := ast.Unparen(expr).(type) {
		case *ast.SelectorExpr:
			field := f.Info().Selections[e]
			expr, copied = e.X, copied && field != nil && !field.Indirect()
		case *ast.IndexExpr:
			expr, copied = e.X, false
		default:
			v, ok := f.Object(e).(*types.Var)
			return ok && (v.Kind() == types.RecvVar && !copied || v.Kind() == types.PackageVar)
		}
	}
}

// Observes reports whether a call only logs, counts or traces.
func Observes(call *graph.Call) bool {
	if call.PkgPath() == "fmt" {
		return strings.HasPrefix(call.Name(), "Print") || strings.HasPrefix(call.Name(), "Fprint") && strings.HasPrefix(types.ExprString(call.Expr.Args[0]), "os.Std")
	}
	if call.Sig() == nil || givesVerdict(call.Sig()) || hasParam(call.Sig(), IsWriter) || call.Obj == nil {
		return false
	}
	name := lexicon.Split(call.Name())
	if len(name) > 1 && lexicon.Observes(name[0]) && hasParam(call.Sig(), IsContext) && Aborts(call) {
		return false // it prints its warning as the response
	}
	if receiver := call.Receiver(); receiver != nil {
		if v := call.In.Object(receiver); v != nil && lexicon.Observes(v.Name()) && !strings.Contains(strings.ToLower(v.Name()), "info") {
			return true
		}
	}
	return len(name) > 0 && lexicon.Observes(name[0]) && !lexicon.Login(call.Name()) || lexicon.Observes(strings.TrimSuffix(graph.Name(call.Obj), call.Name()))
}

// KindOf tells what a call does.
func (x *Index) KindOf(call *graph.Call) Kind {
	if _, ok := x.Forwards(call); ok || x.Relays(call) {
		return Forwards
	}
	switch {
	case Observes(call):
		return Quiet
	case x.Replies(call) && !x.changesThrough(call):
		return Replies
	case purePackages[call.PkgPath()], x.onRequest(call), typeName(call.In.Type(call.Expr.Fun)) == "context.CancelFunc":
		return Computes
	case lexicon.Changes(call.Name()) && !x.fillsBuffer(call), x.changesThrough(call):
		return Changes
	}
	return Works
}

// changesThrough reports whether what a call runs changes stored state. A method
// of a value that the caller has just made, such as a builder, does not, and nor does a
// writer that notes the status or the size of its response.
func (x *Index) changesThrough(call *graph.Call) bool {
	if receiver := call.Receiver(); receiver != nil {
		if v, ok := call.In.Object(receiver).(*types.Var); !ok || v.Kind() == types.LocalVar || IsWriter(v.Type()) {
			return false
		}
	}
	return slices.ContainsFunc(call.Targets, x.Changes)
}

// onRequest reports whether a call reads or decorates the request.
func (x *Index) onRequest(call *graph.Call) bool {
	receiver := call.Receiver()
	return receiver != nil && len(call.Targets) == 0 && (IsRequest(call.In.Type(receiver)) || IsWriter(call.In.Type(receiver)))
}

func (x *Index) fillsBuffer(call *graph.Call) bool {
	receiver := call.Receiver()
	return receiver != nil && (HasMethod(call.In.Type(receiver), "Sum") || HasMethod(call.In.Type(receiver), "String") && strings.HasPrefix(call.Name(), "Write"))
}

// Replies reports whether a call writes to the caller.
func (x *Index) Replies(call *graph.Call) bool {
	f := call.In
	if receiver := call.Receiver(); receiver != nil {
		if t := f.Type(receiver); IsWriter(t) || IsContext(t) {
			return replyMethods[call.Name()] || strings.HasPrefix(call.Name(), "Abort")
		}
		if inner := x.CallAt(receiver); inner != nil && x.Replies(inner) {
			return true
		}
	}
	return slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool {
		return IsWriter(f.Type(arg)) || IsContext(f.Type(arg)) && len(call.Targets) == 1 && (call.Sig().Results().Len() == 0 || givesStatus(call))
	})
}

func givesStatus(call *graph.Call) bool {
	return slices.ContainsFunc(call.Expr.Args, func(arg ast.Expr) bool {
		status, ok := call.In.Object(arg).(*types.Const)
		return ok && strings.HasPrefix(graph.Name(status), "http.Status") || statusMark(call.In, arg).Grade > Unmarked
	})
}

// Changes reports whether f, or a function that it calls by name, changes stored state.
func (x *Index) Changes(f *graph.Func) bool {
	changes, known := x.changes[f]
	if known {
		return changes
	}
	x.changes[f] = false
	graph.Inspect(f.Body, func(n ast.Node) {
		if stmt, ok := n.(ast.Stmt); ok && !changes {
			changes = x.ownKind(f, stmt) == Changes
		}
	})
	changes = changes || slices.ContainsFunc(f.Calls, func(call *graph.Call) bool { return x.KindOf(call) == Changes })
	x.changes[f] = changes
	return changes
}
