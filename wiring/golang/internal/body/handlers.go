package body

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/org/verify-action/wiring/golang/internal/graph"
	"github.com/org/verify-action/wiring/golang/internal/lexicon"
)

func typeName(t types.Type) string {
	if name := graph.TypeName(t); name != nil {
		return graph.Name(name)
	}
	return ""
}

func settingsType(v *types.Var) bool { return lexicon.Settings(typeName(v.Type())) }

// IsWriter reports whether a type is an http.ResponseWriter or acts as one.
func IsWriter(t types.Type) bool { return HasMethod(t, "WriteHeader") && HasMethod(t, "Header") }

// IsContext reports whether a type is a web framework's request and response in one.
func IsContext(t types.Type) bool {
	name := graph.TypeName(t)
	if name != nil && strings.HasSuffix(name.Name(), "Event") {
		return HasMethod(t, "JSON") && HasMethod(t, "Redirect")
	}
	if name == nil || !strings.HasSuffix(name.Name(), "Context") && !strings.HasSuffix(name.Name(), "Ctx") {
		return false
	}
	return slices.ContainsFunc([]string{"JSON", "Next", "Abort", "Redirect", "Request", "Status", "SetStatusCode"},
		func(method string) bool { return HasMethod(t, method) })
}

// IsRequest reports whether a type carries a request, or its headers or context.
func IsRequest(t types.Type) bool {
	return IsContext(t) || slices.Contains([]string{"http.Request", "http.Header", "context.Context", "metadata.MD"}, typeName(t))
}

func hasParam(sig *types.Signature, is func(types.Type) bool) bool {
	for param := range sig.Params().Variables() {
		if is(param.Type()) {
			return true
		}
	}
	return false
}

func serves(sig *types.Signature) bool {
	return SeesRequest(sig) && (hasParam(sig, IsContext) || hasParam(sig, IsWriter))
}

// SeesRequest reports whether a signature takes an HTTP request, bare or in a framework's context.
func SeesRequest(sig *types.Signature) bool {
	return sig != nil && hasParam(sig, func(t types.Type) bool { return IsContext(t) || typeName(t) == "http.Request" })
}

// IsHandler reports whether values of a type serve HTTP requests.
func IsHandler(t types.Type) bool {
	if sig, ok := t.Underlying().(*types.Signature); ok {
		return serves(sig)
	}
	return HasMethod(t, "ServeHTTP")
}

// Chained reports whether a signature is that of a handler after which the
// framework runs the next one unless Abort was called.
func Chained(sig *types.Signature) bool {
	return sig.Results().Len() == 0 && sig.Params().Len() == 1 && IsContext(sig.Params().At(0).Type()) && HasMethod(sig.Params().At(0).Type(), "Abort")
}

// Linked reports whether a signature is that of a handler whose context knows the
// next one, so that a middleware has a handler's own type.
func Linked(sig *types.Signature) bool {
	return Chained(sig) || sig.Params().Len() == 1 && IsContext(sig.Params().At(0).Type()) && HasMethod(sig.Params().At(0).Type(), "Next")
}

// Aborts reports whether a call stops a chain of handlers, itself or through a helper.
func Aborts(call *graph.Call) bool {
	direct := func(c *graph.Call) bool { return strings.HasPrefix(c.Name(), "Abort") }
	below := func(c *graph.Call, is func(*graph.Call) bool) bool {
		return is(c) || slices.ContainsFunc(c.Targets, func(f *graph.Func) bool { return slices.ContainsFunc(f.Calls, is) })
	}
	return below(call, func(c *graph.Call) bool { return below(c, direct) })
}

// Dispatches reports whether work enters the program at f: it is an HTTP or RPC
// handler, an interceptor, a command, or is named as a dispatcher or a consumer.
func Dispatches(f *graph.Func) bool {
	if f.Sig == nil {
		return false
	}
	handedOver := len(f.Users) > 0
	if serves(f.Sig) {
		plain := f.Sig.Results().Len() == 0 && f.Sig.Params().Len() == 2 && !hasParam(f.Sig, IsContext)
		return plain || handedOver && !givesVerdict(f.Sig) || f.Exported() && len(f.Callers) == 0 && f.Sig.Results().Len() == 0
	}
	named := f.Obj != nil && lexicon.Dispatches(f.Obj.Name()) && !lexicon.Failure(f.Obj.Name()) && !givesVerdict(f.Sig) && !makesHandler(f.Sig)
	return named || handedOver && Answers(f.Sig) || IsRPC(f) || Intercepts(f.Sig) || IsCommand(f)
}

// Answers reports whether a function gives the response to a request, for an adaptor to write.
func Answers(sig *types.Signature) bool {
	if sig.Params().Len() != 1 || typeName(sig.Params().At(0).Type()) != "http.Request" || sig.Results().Len() == 0 {
		return false
	}
	result := sig.Results().At(0).Type()
	return IsAnswer(result) || types.Identical(result.Underlying(), types.NewInterfaceType(nil, nil))
}

// IsAnswer reports whether a type is named for what a handler sends back.
func IsAnswer(t types.Type) bool {
	name := graph.TypeName(t)
	return name != nil && typeName(t) != "http.Response" && lexicon.Answer(name.Name())
}

// IsCommand reports whether f is what a command-line library runs.
func IsCommand(f *graph.Func) bool {
	return f.Sig != nil && len(f.Users) > 0 && hasParam(f.Sig, IsInvocation)
}

// IsInvocation reports whether a type carries the flags and arguments of a command.
func IsInvocation(t types.Type) bool {
	return slices.Contains([]string{"cobra.Command", "cli.Context", "cli.Command"}, typeName(t))
}

func givesVerdict(sig *types.Signature) bool {
	return sig.Results().Len() > 0 && IsBool(sig.Results().At(sig.Results().Len()-1).Type())
}

func makesHandler(sig *types.Signature) bool {
	return sig.Results().Len() > 0 && IsHandler(sig.Results().At(0).Type())
}

// IsRPC reports whether f has the form of a method of an RPC service.
func IsRPC(f *graph.Func) bool {
	if f.Obj == nil || !f.Exported() || f.Sig.Recv() == nil || f.Sig.Params().Len() == 0 {
		return false
	}
	last := f.Sig.Params().At(f.Sig.Params().Len() - 1).Type()
	message := HasMethod(last, "ProtoReflect") || HasMethod(last, "ProtoMessage") || typeName(last) == "connect.Request"
	return HasMethod(last, "SendMsg") || message && f.Sig.Params().Len() == 2 && f.Sig.Results().Len() == 2
}

// Intercepts reports whether a signature is that of an RPC interceptor.
func Intercepts(sig *types.Signature) bool {
	if sig.Params().Len() < 3 {
		return false
	}
	last := sig.Params().At(sig.Params().Len() - 1).Type()
	next, ok := last.Underlying().(*types.Signature)
	return ok && strings.HasSuffix(typeName(last), "Handler") && sig.Results().Len() > 0 && types.Identical(next.Results(), sig.Results())
}

// Forwards reports whether a call hands the request to the next handler, and
// gives that handler's expression where there is one.
func (x *Index) Forwards(call *graph.Call) (next ast.Expr, ok bool) {
	f, receiver := call.In, call.Receiver()
	plain := !call.Dynamic && len(call.Expr.Args) < 2 && call.Name() != "Next"
	if plain || f.Sig == nil || call.Sig() == nil {
		return nil, false
	}
	if call.Name() == "Next" && receiver != nil && IsContext(f.Type(receiver)) {
		return nil, true
	}
	if passed := x.PassedOn(call); passed != nil {
		return passed, true
	}
	next = call.Expr.Fun
	if _, method := call.Obj.(*types.Func); method {
		next = receiver
	}
	v, isVar := f.Object(next).(*types.Var)
	if call.Name() == "ServeHTTP" && next != nil {
		return next, !lexicon.Failure(types.ExprString(next))
	}
	if !isVar || !call.Dynamic || lexicon.Failure(v.Name()) {
		return nil, false
	}
	same := types.Identical(call.Sig().Params(), f.Sig.Params()) && types.Identical(call.Sig().Results(), f.Sig.Results())
	// A handler type's method may wrap its receiver as a framework's handler.
	if v.Kind() == types.RecvVar && f.Parent != nil && serves(f.Sig) && serves(call.Sig()) && !givesVerdict(call.Sig()) {
		return next, true
	}
	if of := x.Var(v).Of; of != nil {
		return next, same && (of != f || lexicon.Onward(v.Name())) || serves(call.Sig()) && !givesVerdict(call.Sig()) || Intercepts(f.Sig)
	}
	return next, same && lexicon.Onward(v.Name())
}

// PassedOn gives the next handler where a middleware leaves its request, and that handler, to a helper.
func (x *Index) PassedOn(call *graph.Call) ast.Expr {
	if call.Dynamic || len(call.Targets) != 1 || !serves(call.Sig()) || !serves(call.In.Sig) {
		return nil
	}
	for _, arg := range call.Expr.Args {
		if method, ok := arg.(*ast.SelectorExpr); ok && method.Sel.Name == "ServeHTTP" {
			arg = method.X
		}
		if v := x.VarAt(graph.Place{In: call.In, Expr: arg}); v != nil && v.Of != nil && v.Of != call.In && IsHandler(call.In.Type(arg)) {
			return arg
		}
	}
	return nil
}

// Relays reports whether a call leaves its request to a method of its own object that hands it on, as a proxy's last step does.
func (x *Index) Relays(call *graph.Call) bool {
	if call.Dynamic || len(call.Targets) != 1 || call.Receiver() == nil || call.In.Sig == nil || call.In.Sig.Recv() == nil {
		return false
	}
	sig := call.Sig()
	return serves(sig) && sig.Params().Len() == 2 && sig.Results().Len() == 0 && call.In.Object(call.Receiver()) == call.In.Sig.Recv() &&
		slices.ContainsFunc(x.Forwarding(call.Targets[0]), func(onward *graph.Call) bool {
			return onward.Receiver() != nil && lexicon.Onward(types.ExprString(onward.Receiver()))
		})
}

// Forwarding gives the calls by which f hands its request on.
func (x *Index) Forwarding(f *graph.Func) []*graph.Call {
	calls, known := x.forwarding[f]
	if !known {
		for _, call := range f.Calls {
			if _, ok := x.Forwards(call); ok {
				calls = append(calls, call)
			}
		}
		x.forwarding[f] = calls
	}
	return calls
}
