package script

import (
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// guard is code that can refuse.
type guard struct {
	name string
	// fn is the guard's function, for a class the method that decides. Outside code has none.
	fn       *syntax.Func
	strength strength
	// presumed is set where it is judged as if the base had it as a guard.
	presumed bool
	shape
}

var comparisons = vocab(`compare_digest timingSafeEqual constant_time_compare checkpw safe_str_cmp safeCompare`)

// codeChecks are the libraries' checks of a one-time code, which answer yes or no.
var codeChecks = vocab(`pyotp.TOTP().verify pyotp.HOTP().verify pyotp.totp.TOTP().verify pyotp.hotp.HOTP().verify`)

// passwordChecks are JavaScript's checks of a password against its hash, which answer yes or no.
var passwordChecks = vocab(`bcrypt.compare bcrypt.compareSync bcryptjs.compare bcryptjs.compareSync argon2.verify`)

// takesCallback tells whether a library's check of a password gives its answer to a function, and not as its result.
func takesCallback(call *syntax.Node) bool {
	return call.Is(syntax.Call) && len(call.List) > 2 && call.Last() == "compare"
}

// makers start the names of functions whose job is their result, even if they may refuse on the way.
var makers = vocab(`create make build generate render format serialize encode list request`)

func (a *analysis) strengthOfFunc(f *syntax.Func) strength {
	if a.named[f] || activates(f) {
		return evident
	}
	if f.Node == nil || values.IsConstructor(f) || f.Getter || signsInElsewhere(f) || readsAnswer(f) {
		return unnamed
	}
	if w := wordsOf(f.Name); w.any(denials) && len(w) <= 2 && !w.starts(askVerbs) && !branches(f) && a.denialOf(f.Body.List) != nil {
		return unnamed // it makes a refusal, and decides nothing
	} else if w.denies() && !w[:len(w)-1].denies() && !w[1:].any(subjects) && (len(w) == 1 || w[0] == "not") && a.onlyAnswers(f) {
		return unnamed
	} else if len(w) > 1 && w.starts(vocab("can may")) && wordsOf(f.Module.File).any(vocab("permission* policy policies acl authz")) {
		return evident
	} else if w.starts(vocab("unsign")) {
		return evident
	}
	holder := f.Module.Name
	if f.Class != nil {
		if holder = f.Class.Name; f.Name == "__call__" && f.Body.Has(asksPermission) {
			return evident
		} else if f.Name == "__call__" {
			return strengthOf("", holder)
		}
	}
	return strengthOf(holder, f.Name)
}

// signsInElsewhere tells the method by which the client of another service gets its access token there.
func signsInElsewhere(f *syntax.Func) bool {
	return f.Class != nil && f.Name == "authenticate" && wordsOf(f.Class.Name).ends(vocab("provider client")) && f.Body.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Pair && slices.Equal(wordsOf(n.Text), words{"access", "token"}) && n.Parent.Parent.Is(syntax.Return)
	})
}

// readsAnswer tells a client's look at the status with which another service has answered.
func readsAnswer(f *syntax.Func) bool {
	return len(f.Params) > 0 && vocab("response resp").has(f.Params[0].Text) && strengthOf("", f.Name) == vague && f.Body.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Attr && vocab("status_code statusCode status ok").has(n.Text) && n.X.Is(syntax.Name) && n.X.Text == f.Params[0].Text && !n.Parent.Is(syntax.Call) && !isTarget(n)
	})
}

// activates tells the method by which a NestJS guard says yes or no, whatever the type of its result.
func activates(f *syntax.Func) bool {
	return f.Class != nil && f.Name == "canActivate" && !wordsOf(f.Class.Name).any(vocab("optional")) && f.Body.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Return && literalFact(n.X) != "=true"
	})
}

// onlyAnswers tells whether a function that is named as a denial is picks the form of one, and gives no verdict.
func (a *analysis) onlyAnswers(f *syntax.Func) bool {
	return !f.Body.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Return && n.X != nil && a.isTruth(n.X) }) &&
		f.Body.Has(func(n *syntax.Node) bool {
			return n.Kind == syntax.Number && denialCodes.has(n.Text) || n.Last() == "redirect"
		})
}

func branches(f *syntax.Func) bool {
	return f.Body.Has(func(n *syntax.Node) bool {
		return n.Is(syntax.If, syntax.Choice, syntax.Compare, syntax.Try, syntax.Loop)
	})
}

func (a *analysis) guardOf(f *syntax.Func) *guard {
	if a.guards[f] == nil {
		g := &guard{name: a.nameOf(f), fn: f, strength: a.strengthOfFunc(f)}
		a.guards[f] = g
		g.shape = a.shapeOf(f)
		if w := wordsOf(f.Name); g.raises && !g.returns && w.starts(checkVerbs) && w.ends(vocab("enabled")) {
			g.strength = evident // it shuts off what the operator has not turned on
		}
	}
	return a.guards[f]
}

// standsAsGuard tells whether f is a guard by itself, whatever its callers make of it.
func (a *analysis) standsAsGuard(f *syntax.Func) bool {
	if a.named[f] {
		return true
	}
	if f.Node == nil || a.seams[f] == routed || a.declaredSeams[f] || values.IsConstructor(f) || a.keepsCallback(f) {
		return false
	}
	g, called := a.guardOf(f), len(a.callers[f]) > 0
	switch g.strength {
	case evident:
		return (g.returns || g.raises || g.denies) && (called || !g.works)
	case vague:
		return called && (g.denies || g.relays || !g.works && (g.raises || g.allow != "" || g.returns && strings.HasPrefix(f.Name, "validate")))
	}
	return called && !g.works && !wordsOf(f.Name).any(dispatchers) && !wordsOf(f.Name).starts(makers) && (!isNameOfDenial(f.Name) || g.allow == "null" && g.denies && wordsOf(f.Name).any(subjects)) && (g.relays || g.denies && (g.raises && g.firm || g.allow == "null" || g.boolean))
}

// keepsCallback tells whether f registers the function that it is given, as the
// decorator @auth.verify_password does.
func (a *analysis) keepsCallback(f *syntax.Func) bool {
	return f.Body.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Assign && n.X.Is(syntax.Attr, syntax.Index) && n.Y.Is(syntax.Name) && f.Body.Has(func(r *syntax.Node) bool {
			return r.Kind == syntax.Return && r.X.Is(syntax.Name) && r.X.Text == n.Y.Text &&
				(a.isParam(r.X) && !f.Body.Has(func(s *syntax.Node) bool { return s.Kind == syntax.If }) || len(a.Values.Callable(a.Values.Of(r.X))) > 0)
		})
	})
}

// outsideGuard gives the guard that a call into unseen code may be, or nil.
func (a *analysis) outsideGuard(callee *syntax.Node) *guard {
	g := &guard{name: strings.TrimPrefix(strings.TrimPrefix(chain(callee), "self."), "this.")}
	answers := false
	for _, path := range a.Values.Paths(callee) {
		answers = answers || codeChecks.has(path) || a.Dialect.Braces && passwordChecks.has(path) && !takesCallback(callee.Parent)
		if !strings.Contains(path, "()") || a.Dialect.Raising(path) {
			g.name = strings.ReplaceAll(path, "()", "")
		}
		g.raises = g.raises || a.Dialect.Raising(path)
	}
	g.raises = g.raises || a.Dialect.Braces && a.Dialect.Raising(g.name)
	last := lastName(g.name)
	g.strength = strengthOf(strings.TrimSuffix(g.name, last), last)
	if g.raises || answers || comparisons.has(last) || a.namedOutside[g.name] {
		g.strength = evident
	}
	if g.strength == unnamed || !callee.Is(syntax.Name, syntax.Attr) {
		return nil
	}
	if w := wordsOf(last); !g.raises && (answers || comparisons.has(last) || w.starts(askVerbs) || w.any(vocab("password allowed permitted authorized")) && !w.starts(raisers)) {
		g.allow, g.boolean, g.returns = allowFor(last), true, true
	}
	return g
}

// isTriedForError tells whether unseen code with the name of a check that raises is used as one:
// its result is dropped, and a handler of its error leaves, or did in the base.
func (a *analysis) isTriedForError(call *syntax.Node, g *guard) bool {
	handler := handlerOf(call, nil)
	if g.strength != evident || !carrier(call).Parent.Is(syntax.Block) || handler == nil {
		return false
	}
	// What follows it in the try is the work, if the handler takes only an error that is named for a failed check.
	named := handler.Parent.X.List[0] == call.Statement() && wordsOf(call.Last()).starts(checkVerbs) && handler.Y != nil && wordsOf(handler.Y.Source()).any(denials, vocab("invalid"))
	return named || wordsOf(call.Last()).starts(raisers) && len(handler.Parent.X.List) == 1 && (a.isNamed(g) || a.leaves(handler.Z.List))
}

// skipsSignature tells whether a call is told not to verify, as jwt.decode can be.
func skipsSignature(call *syntax.Node) bool {
	return call.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Pair && n.Text == "verify_signature" && n.Y.Is(syntax.Bool) && n.Y.Text == "false"
	})
}

// raisers start the names of checks that are expected to raise, and not to answer.
var raisers = vocab(`validate assert ensure require`)

func allowFor(name string) string {
	if w := wordsOf(name); !spelling.AsksLeave(w) && (w.any(negatives) || w.starts(vocab("requires")) || w.ends(vocab("disabled"))) {
		return "false"
	}
	return "true"
}
