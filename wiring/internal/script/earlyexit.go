package script

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/verify-action/internal/syntax"
)

// isWayIn tells whether a condition reads a flag, or holds when a caller sends something that proves nothing.
func isWayIn(cond *syntax.Node) bool {
	said := wordsOf(cond.Source())
	sent := isSent(cond) || said.starts(requestWords) && said.any(vocab("args"))
	return said.any(flagWords) || sent && (said.any(vocab("internal trusted")) || isLookUp(cond) && !said.any(subjects))
}

func isLookUp(n *syntax.Node) bool {
	return n.Is(syntax.Attr, syntax.Index) || n.Is(syntax.Call) && n.Last() == "get"
}

// isForTheAsking tells whether a turn is open to anybody who adds a header, a cookie or a
// parameter to the request, with any value or with one that is written out and is no credential.
func isForTheAsking(way turn) bool {
	read := withoutNot(way.cond)
	holds := way.value == (read == way.cond)
	if read.Kind == syntax.Compare && (read.Text == "==" || read.Text == "!=") && read.Y.Is(syntax.String) && len(read.Y.List) == 0 {
		read, holds = read.X, holds == (read.Text == "==")
	}
	path := wordsOf(chain(read))
	if len(path) > 2 && path[1] == "req" && read.Kind == syntax.Call {
		// Hono reads a request by calls, as in c.req.query("name").
		return holds && vocab("query header").has(path[2]) && !wordsOf(way.cond.Source()).any(subjects, identities)
	}
	return holds && isLookUp(read) && len(path) > 1 && path.starts(vocab("request req ctx")) &&
		(path[1:].starts(vocab("header headers query cookies args")) || read.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Attr && n.Text == "GET" })) &&
		!wordsOf(way.cond.Source()).any(subjects, identities)
}

// waivesCredential tells whether a condition holds for want of the credential that a guard is given, or for one fixed value of it.
func (a *analysis) waivesCredential(cond *syntax.Node) bool {
	if cond.Kind == syntax.Compare && (cond.Text != "==" || !cond.Y.Is(syntax.String, syntax.Null)) || !cond.Is(syntax.Compare, syntax.Not) || !a.isParam(cond.X) {
		return false
	}
	name := wordsOf(cond.X.Text)
	return name.ends(vocab("signature sig token jwt password")) && !name.any(vocab("expected stored configured required"))
}

// opensOneRoute tells whether a condition picks a request out by a name or a path that is not for everyone.
func opensOneRoute(cond *syntax.Node) bool {
	return cond.Kind == syntax.Compare && cond.Text == "==" && cond.Y.Is(syntax.String) && wordsOf(chain(cond.X)).starts(requestWords) &&
		vocab("endpoint path").has(cond.X.Last()) && !wordsOf(cond.Y.Text).any(publicWords, vocab("static index"))
}

// opensReads tells whether a condition picks out the requests that read, in a guard that is about who may.
func opensReads(cond *syntax.Node, g *guard) bool {
	return cond.Kind == syntax.Compare && (cond.Text == "==" || cond.Text == "in") && cond.X.Last() == "method" &&
		wordsOf(cond.Y.Source()).any(vocab("get safe")) && !wordsOf(g.name).any(vocab("csrf xsrf origin read readonly write writes"))
}

// switchedOff finds the early exits and the handlers by which a flag makes a guard allow everything.
func (a *analysis) switchedOff(g *guard) []fault {
	var found []fault
	for n := range a.bodyOf(g).Deep() {
		if n.Kind == syntax.Catch && !slices.ContainsFunc(a.checksIn(n.In), func(c *check) bool { return n.Parent.X.Holds(c.expr) }) {
			found = slices.Concat(found, a.handlerSwitches(n, g.name), a.handlerRunsOn(n, g.name))
		}
	}
	for _, body := range appendNew([]*syntax.Func{g.fn}, cmp.Or(a.wrapperIn(g.fn), g.fn)) {
		for _, s := range body.Body.List {
			if a.allowsEarly(s, g) {
				f := a.bypass("", "", turn{s.X, true})
				f.at, f.onRequest = s.X, false
				f.message = fmt.Sprintf("when `%s`, %s allows without checking", s.X.Brief(), g.name)
				found = append(found, f)
			}
		}
	}
	return found
}

// takesCallersWord tells whether a user is made up from a header that only needs to be there.
func (a *analysis) takesCallersWord(cond, result *syntax.Node) bool {
	header := a.valueAt(cond)
	return header != nil && isLookUp(header) && wordsOf(chain(header)).any(vocab("header headers")) && !wordsOf(header.Source()).any(subjects) &&
		result.Is(syntax.Dict) && !result.Has(func(n *syntax.Node) bool { return n.Kind == syntax.Call && !isLookUp(n) })
}

// allowsEarly tells whether a statement of a guard, or of its wrapper, is a way in that skips the rest.
func (a *analysis) allowsEarly(s *syntax.Node, g *guard) bool {
	if s.Kind != syntax.If || len(s.Y.List) == 0 || len(following(s)) == 0 {
		return false
	}
	first, exit := s.Y.List[:len(s.Y.List)-1], s.Y.List[len(s.Y.List)-1]
	asked := isForTheAsking(turn{s.X, true}) && !slices.ContainsFunc(first, func(n *syntax.Node) bool { return !isLog(n) })
	waives := len(first) == 0 && (a.waivesCredential(s.X) && (exit.X.Is(syntax.Bool) || !g.returns) || opensOneRoute(s.X) || opensReads(s.X, g))
	if exit.Kind == syntax.Return && len(first) == 0 && s.In == g.fn && g.allow == "true" && !g.boolean && a.takesCallersWord(s.X, exit.X) {
		return true
	}
	if exit.Kind != syntax.Return || !asked && !waives && !isWayIn(s.X) || a.refusingSide(s) != nil {
		return false
	}
	if call := withoutAwait(exit.X); call.Is(syntax.Call) && a.passesOn(call) {
		// The ways round a check that protects the handler itself are found from that check.
		return asked && !slices.ContainsFunc(a.checksIn(s.In), func(c *check) bool { return c.weight >= passing })
	}
	allows := exit.X.Is(syntax.Bool) && (exit.X.Text == g.allow || exit.X.Text == "true" && g.raises && !g.returns) || (exit.X == nil || exit.X.Is(syntax.Null)) && (g.allow == "null" || g.raises)
	value, known := decide(s.X, a.constant)
	return allows && s.In == g.fn && (!known || value)
}
