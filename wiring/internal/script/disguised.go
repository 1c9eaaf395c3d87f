package script

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/syntax"
)

// denialAt gives the denial in a branch of a gate, or nil. A redirect to the login page, or
// a 404 that hides a page, is one where the gate asks who is calling and the branch does no work.
// So is any redirect or error, where the gate asks whether a record is someone else's.
func (a *analysis) denialAt(gate *syntax.Node, branch []*syntax.Node) *syntax.Node {
	if denial := a.denialOf(branch); denial != nil {
		return denial
	}
	for _, s := range lead(branch) {
		for n := range s.All() {
			disguised := (isLoginPage(n) || a.asksToSignIn(n)) && (asksWho(gate.X) || asksRight(gate.X) || asksWhen(gate.X)) ||
				isNotFound(n) && (asksRight(gate.X) || a.wraps(gate.In) && wordsOf(gate.X.Source()).any(rosters) || gate.Y.Holds(s) && missesProof(gate.X)) || hangsUp(n) && wordsOf(gate.X.Source()).any(subjects) ||
				(isRedirect(n) || blamesRequest(n) || n.Kind == syntax.Raise) && gate.Y.Holds(s) && slices.ContainsFunc(sufficientTurns(turn{gate.X, true}), isSomeoneElses)
			if disguised && a.isBail(slices.DeleteFunc(lead(branch), func(other *syntax.Node) bool { return other == s })) {
				return n
			}
		}
	}
	if last := len(branch) - 1; last >= 0 && a.seams[gate.In] == routed && isConstruction(branch[last]) && a.isUnsent(branch[last]) {
		return branch[last]
	}
	return cmp.Or(a.silentDenial(gate, branch), a.passedDenial(gate, branch))
}

// missesProof tells whether a condition holds when a caller's hash, token or signature is not the expected one.
func missesProof(cond *syntax.Node) bool {
	isProof := func(n *syntax.Node) bool {
		return n.Is(syntax.Name, syntax.Attr) && wordsOf(n.Text).ends(vocab("hash token secret signature digest"))
	}
	return cond.Kind == syntax.Compare && cond.Text == "!=" && isProof(cond.X) && isProof(cond.Y)
}

// hangsUp tells whether n names the method by which a server drops a client's socket.
func hangsUp(n *syntax.Node) bool {
	return n.Kind == syntax.Attr && n.Text == "disconnect" && n.X.Is(syntax.Name) && vocab("client socket").has(n.X.Text) &&
		n.Parent.Is(syntax.Call) && n.Parent.Parent.Is(syntax.Block, syntax.Return)
}

// passedDenial gives the field by which a decision that a call has made says no, where a branch leaves on it.
func (a *analysis) passedDenial(gate *syntax.Node, branch []*syntax.Node) *syntax.Node {
	if gate.Kind != syntax.If || len(branch) == 0 || !gate.Y.Holds(branch[0]) || !gate.X.Is(syntax.Not) {
		return nil
	}
	field := gate.X.X
	if !field.Is(syntax.Attr) || !field.X.Is(syntax.Name) || !vocab("allowed permitted authorized").has(field.Text) ||
		!withoutAwait(a.valueAt(field.X)).Is(syntax.Call) || !branch[len(branch)-1].Is(syntax.Return, syntax.Raise) || !a.isBail(branch) {
		return nil
	}
	return field
}

// silentDenial gives the exit of a branch that changes nothing, where a request has the wrong password or is not an admin's.
func (a *analysis) silentDenial(gate *syntax.Node, branch []*syntax.Node) *syntax.Node {
	if gate.Kind != syntax.If || len(branch) == 0 || !branch[len(branch)-1].Is(syntax.Return) || len(lead(branch)) < len(branch) {
		return nil
	}
	exit, taken := branch[len(branch)-1], gate.Y.Holds(branch[0])
	refuses := slices.ContainsFunc(simpleTurns(turn{gate.X, taken}), func(t turn) bool {
		if x, y, whenEqual := sides(t.cond); t.cond.Kind == syntax.Compare && x != nil {
			return t.value != whenEqual && (a.isStoredSecret(x, y) || a.isStoredSecret(y, x))
		}
		flag := wordsOf(t.cond.Text)
		return !t.value && exit.X == nil && len(flag) == 2 && flag[0] == "is" && flag.ends(vocab("admin superuser")) && a.isOfRequest(t.cond)
	})
	if !refuses || slices.ContainsFunc(branch, func(s *syntax.Node) bool {
		return s.Has(func(n *syntax.Node) bool { return a.weightOf(n) >= changing })
	}) {
		return nil
	}
	return exit
}

// isStoredSecret tells whether a value is a password that the program knows, and is compared with one that a request holds.
func (a *analysis) isStoredSecret(stored, sent *syntax.Node) bool {
	return stored.Is(syntax.Name, syntax.Attr) && wordsOf(stored.Text).ends(vocab("password secret")) && !a.isOfRequest(stored) && a.isOfRequest(sent)
}

// isOfRequest tells whether a value is read off a request or a client's socket.
func (a *analysis) isOfRequest(n *syntax.Node) bool {
	return a.drawsOn(n, 2, func(part *syntax.Node) bool {
		return part.Kind == syntax.Name && vocab("request req socket").has(part.Text)
	})
}

// isLoginPage tells whether n names the login page as the target of a redirect.
func isLoginPage(n *syntax.Node) bool {
	if n.Kind != syntax.String || !wordsOf(n.Text).any(vocab("login signin authenticate")) {
		return false
	}
	for ; n.Parent.Is(syntax.Call); n = n.Parent {
		if wordsOf(n.Parent.Last()).any(vocab("redirect")) {
			return true
		}
	}
	return false
}

// asksToSignIn tells whether n names a function that is called in order to send the caller to the login
// page: a helper that does nothing else, or one that is named for it.
func (a *analysis) asksToSignIn(n *syntax.Node) bool {
	call := n.Parent
	if !n.Is(syntax.Name, syntax.Attr) || !call.Is(syntax.Call) || call.X != n || !carrier(call).Parent.Is(syntax.Return, syntax.Block) {
		return false
	}
	name := wordsOf(n.Text)
	if name.any(vocab("reauth*")) && name.ends(vocab("handler response")) || n.Text == "redirect_to_login" || n.Text == "needs_refresh" && wordsOf(chain(n)).any(vocab("login")) {
		return !a.Dialect.Braces || a.respondsBy(call)
	}
	helper := a.functionNamed(n)
	return helper != nil && !branches(helper) && helper.Body.Has(func(page *syntax.Node) bool {
		s := page.Statement()
		if s.Kind == syntax.Return {
			s = s.X
		}
		return isLoginPage(page) && s.Is(syntax.Call) && (!a.Dialect.Braces || a.respondsBy(s))
	})
}

// asksWhen tells whether a condition is about how long ago the caller signed in.
func asksWhen(cond *syntax.Node) bool {
	return wordsOf(cond.Source()).any(vocab("fresh freshness reauth*"))
}

// isRedirect tells whether n names the function by which a statement redirects.
func isRedirect(n *syntax.Node) bool {
	call := n.Parent
	return n.Is(syntax.Name, syntax.Attr) && call.Is(syntax.Call) && call.X == n && call.Parent.Is(syntax.Return, syntax.Raise, syntax.Block) &&
		wordsOf(n.Text).any(vocab("redirect"))
}

// sufficientTurns gives the operands of a condition of which each takes its turn alone, with the truth by which it does.
func sufficientTurns(t turn) []turn {
	switch {
	case t.cond.Kind == syntax.Not:
		return sufficientTurns(turn{t.cond.X, !t.value})
	case t.cond.Kind == syntax.Or && t.value, t.cond.Kind == syntax.And && !t.value:
		return append(sufficientTurns(turn{t.cond.X, t.value}), sufficientTurns(turn{t.cond.Y, t.value})...)
	}
	return []turn{t}
}

// isSomeoneElses tells whether a turn is taken when the caller is not the owner of a record.
func isSomeoneElses(t turn) bool {
	cond := t.cond
	if cond.Kind != syntax.Compare || cond.Text != "!=" && cond.Text != "==" || t.value != (cond.Text == "!=") {
		return false
	}
	withoutID := func(n *syntax.Node) words {
		w := wordsOf(chain(n))
		for w.ends(vocab("id pk")) {
			w = w[:len(w)-1]
		}
		return w
	}
	compares := func(caller, owner words) bool {
		if len(caller) == 2 && caller.starts(vocab("current request req g")) {
			caller = caller[1:]
		}
		return len(caller) == 1 && vocab("user account").has(caller[0]) && len(owner) > 1 && owner.ends(vocab("user owner author creator"))
	}
	x, y := withoutID(cond.X), withoutID(cond.Y)
	return compares(x, y) || compares(y, x)
}

// rosters name the lists of who is let in or kept out.
var rosters = vocab(`allowlist whitelist denylist blocklist blacklist banned`)

var notFoundNames = vocab(`Http404 NotFound NotFoundError NotFoundException NOT_FOUND HTTP_404_NOT_FOUND HTTPNotFound notFound`)

func isNotFound(n *syntax.Node) bool {
	if n.Is(syntax.Name, syntax.Attr) && strings.HasSuffix(n.Text, "404") && n.Parent.Is(syntax.Call) && n.Parent.X == n && n.Parent.Parent.Is(syntax.Return) {
		return !slices.Contains(wordsOf(n.Text), "or") // get_or_404 is a look-up
	}
	return n.Kind == syntax.Number && n.Text == "404" || n.Is(syntax.Name, syntax.Attr) && notFoundNames.has(n.Text)
}

// asksWho tells whether a condition looks for a session or a user, and has not just made or changed one.
func asksWho(cond *syntax.Node) bool {
	said := wordsOf(cond.Source())
	return said.any(vocab("session user")) && !said.any(vocab("form exists existing")) &&
		!cond.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Call && wordsOf(n.Last()).any(changeWords) })
}

// asksRight tells whether a condition is about a right, as "user.is_admin" is, or compares the caller with an owner.
func asksRight(cond *syntax.Node) bool {
	return cond.Has(func(n *syntax.Node) bool {
		if n.Kind == syntax.Compare {
			return n.Text == "!=" && !isConstant(n.Y) && n.X.Last() != "len" && wordsOf(n.Source()).any(vocab("user owner"))
		}
		name := wordsOf(n.Text)
		return n.Is(syntax.Name, syntax.Attr) && name.starts(askVerbs) && name[0] != "user" && (name.any(subjects, guardWords) || name.starts(vocab("can may")))
	})
}
