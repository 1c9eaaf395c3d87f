package script

import (
	"slices"

	"github.com/org/verify-action/internal/syntax"
)

// shape is how a function refuses.
type shape struct {
	// raises is set when it refuses by raising errors of these names (nil if unknown).
	raises bool
	names  []string
	// allow is a result that allows: "true", "false", "null", or "" if unknown.
	allow string
	// returns is set when it returns values, and boolean when those are plain truths.
	returns, boolean bool
	// denies is set when one of its own branches is a denial, and relays when it
	// only hands on the verdicts of other guards.
	denies, relays bool
	// firm is set when a denial is more than a message: a status, an error of its own, or one beside a test of rights.
	firm bool
	// works is set when it does more than decide.
	works bool
}

func (a *analysis) shapeOf(f *syntax.Func) shape {
	var s shape
	var results []*syntax.Node
	lastGate, open := -1, !a.leaves(f.Body.List)
	for n := range f.Body.All() {
		switch {
		case n.Kind == syntax.Return && (n.X == nil || n.X.Kind == syntax.Null || a.givesNothing(n.X)):
			open = true
		case n.Is(syntax.Return, syntax.Yield) && n.X != nil:
			results = append(results, n.X)
		case n.Kind == syntax.If && a.refusingSide(n) != nil && !reportsError(n), n.Kind == syntax.Catch && a.denialOf(n.Z.List) != nil && !translates(n):
			s.denies, lastGate = true, max(lastGate, gateEnd(n))
			s.firm = s.firm || n.Kind == syntax.Catch || a.refusingSide(n).Kind != syntax.String
		}
	}
	s.firm = s.firm || s.denies && f.Body.Has(weighsRights)
	if !open && f.Body.Has(a.isRaise) && !slices.ContainsFunc(results, func(n *syntax.Node) bool { return n.Kind != syntax.Bool || n.Text != "true" }) {
		results = nil // it raises to refuse, and its "true" says nothing
	}
	s.returns = len(results) > 0
	s.boolean = s.returns && (activates(f) || f.Result.Is(syntax.Name) && vocab("bool boolean").has(f.Result.Text) || !slices.ContainsFunc(results, func(n *syntax.Node) bool { return !a.isTruth(n) }))
	s.allow = a.allowOf(f, results, open, s.boolean)
	if open && s.returns && !slices.ContainsFunc(results, func(n *syntax.Node) bool { return !isErrorValue(n) }) {
		s.allow, s.denies, lastGate = "null", true, max(lastGate, results[len(results)-1].End)
	}
	s.raises, s.names = a.raisesOf(f, s.boolean || s.allow == "null")
	s.relays = s.returns && a.onlyRelays(results)
	s.works = f.Body.Has(func(n *syntax.Node) bool {
		return n.Start > lastGate && (a.weightOf(n) >= changing || lastGate >= 0 && a.weightOf(n) == plain && n.Kind == syntax.Call)
	})
	return s
}

// weighsRights tells a branch on the rights that the caller holds.
func weighsRights(gate *syntax.Node) bool {
	return gate.Kind == syntax.If && gate.X.Has(func(n *syntax.Node) bool {
		path := wordsOf(chain(n))
		return n.Kind == syntax.Attr && path.ends(rightWords) && (path.starts(requestWords) || path.any(vocab("user")))
	})
}

// translates tells whether a handler only gives another form to a denial that was made elsewhere.
func translates(handler *syntax.Node) bool {
	return handler.Y != nil && wordsOf(handler.Y.Source()).any(denials, vocab("permission"))
}

// givesNothing tells whether n calls a procedure that refuses by raising, or the check of a library's base class.
func (a *analysis) givesNothing(n *syntax.Node) bool {
	if n = withoutAwait(n); !n.Is(syntax.Call) {
		return false
	}
	if len(a.targets[n]) == 0 {
		return n.X.Is(syntax.Attr) && n.X.X.Is(syntax.Super) && wordsOf(n.X.Text).starts(checkVerbs)
	}
	return !slices.ContainsFunc(a.targets[n], func(e edge) bool { return a.guardOf(e.to).returns || !a.guardOf(e.to).raises || isConstruction(n) })
}

// isErrorValue tells whether n builds a result that reports an error, such as {"error": ...}.
func isErrorValue(n *syntax.Node) bool {
	if n.Is(syntax.Call) && wordsOf(n.Last()).any(vocab("error refus* reject* violation")) || isFailedResult(n) {
		return true
	}
	return n.Is(syntax.Dict, syntax.Call) && slices.ContainsFunc(n.List, func(entry *syntax.Node) bool {
		return entry.Kind == syntax.Pair && wordsOf(entry.Text).ends(vocab("error")) && !entry.Y.Is(syntax.Null) && entry.Y.Text != "false"
	})
}

var failedResults = vocab(`E.left TE.left Either.left TaskEither.left left Left err Err errAsync Result.err Result.fail Effect.fail Failure`)

// isFailedResult tells whether a function returns the failing side of an either or a result.
func isFailedResult(n *syntax.Node) bool {
	return n.Is(syntax.Call) && n.Parent.Is(syntax.Return) && len(n.List) == 1 && failedResults.has(chain(n))
}

// gateEnd gives where the refusing part of a gate ends, which for a gate with its
// work in the first branch is where that branch starts.
func gateEnd(gate *syntax.Node) int {
	if gate.Kind == syntax.If {
		return gate.Y.Start - 1
	}
	return gate.End
}

// refusingSide gives the denial of an If: in its first branch, or in what runs otherwise.
func (a *analysis) refusingSide(gate *syntax.Node) *syntax.Node {
	if denial := a.denialAt(gate, gate.Y.List); denial != nil {
		return denial
	}
	return a.denialAt(gate, a.otherwise(gate))
}

// otherwise gives the statements that run only when the condition of an If or a Choice fails.
func (a *analysis) otherwise(gate *syntax.Node) []*syntax.Node {
	if gate.Z != nil {
		return statements(gate.Z)
	}
	last := gate
	for len(following(last)) == 0 && last.Parent.Is(syntax.Block) && last.Parent.Parent.Is(syntax.If) && last.Parent.Parent.Z == nil {
		last = last.Parent.Parent // it falls out of the branch around it
	}
	rest := lead(following(last))
	ends := last.Parent == gate.In.Body && len(rest) > 0 && len(rest) == len(following(last)) && a.sendsAnswer(withoutAwait(rest[len(rest)-1]))
	if a.leaves(gate.Y.List) && (a.leaves(rest) || ends) && a.isBail(rest) {
		return rest
	}
	return nil
}

func (a *analysis) isTruth(n *syntax.Node) bool {
	switch n.Kind {
	case syntax.Bool, syntax.Not, syntax.Compare:
		return true
	case syntax.And, syntax.Or:
		return a.isTruth(n.Y)
	case syntax.Await:
		return a.isTruth(n.X)
	case syntax.Name:
		d := a.Values.Definitions(n)
		return len(d) > 0 && !slices.ContainsFunc(d, func(d *syntax.Node) bool {
			return d.Kind != syntax.Assign || !d.Y.Is(syntax.Bool, syntax.Not, syntax.Compare)
		})
	case syntax.Call:
		callees := a.Values.Callees(n)
		if len(callees) > 0 {
			return a.guardOf(callees[0].Func).boolean
		}
		return comparisons.has(n.Last()) || chain(n) != "Promise.all" && chain(n) != "Promise.any" && wordsOf(n.Last()).starts(vocab("bool boolean any all is isinstance has includes some every starts ends startswith endswith issubset exists"))
	}
	return false
}

// allowOf tells a function that returns a refusal or nothing from one that returns a truth, or data or nothing.
func (a *analysis) allowOf(f *syntax.Func, results []*syntax.Node, open, boolean bool) string {
	w := wordsOf(f.Name)
	switch {
	case len(results) == 0:
		return ""
	case boolean || slices.ContainsFunc(results, func(n *syntax.Node) bool { return n.Kind == syntax.Bool }):
		return allowFor(f.Name)
	case slices.ContainsFunc(results, func(n *syntax.Node) bool { return n.Is(syntax.Choice, syntax.Or) && !isObject(n) }):
		open = true
	}
	for _, n := range results {
		if g := a.relayed(n); g != nil && g.allow != "" {
			return g.allow
		}
	}
	switch {
	case !open && w.starts(askVerbs) && !a.isRaise(f.Body.List[len(f.Body.List)-1]):
		return allowFor(f.Name)
	case !open:
		return ""
	case slices.ContainsFunc(results, func(n *syntax.Node) bool { return a.denialIn(n) != nil }):
		return "null"
	case !slices.ContainsFunc(results, func(n *syntax.Node) bool { return n.Kind != syntax.String && !a.buildsRedirect(n) }):
		return "null"
	case w.any(refusalish) && (!w.any(identities) || w.starts(vocab("enforce*"))):
		return "null"
	}
	return "true"
}

// relayed gives the guard whose result n is, or nil.
func (a *analysis) relayed(n *syntax.Node) *guard {
	switch n.Kind {
	case syntax.Await, syntax.Not:
		return a.relayed(n.X)
	case syntax.And, syntax.Or:
		return a.relayed(n.Y)
	case syntax.Name:
		if d := a.Values.Definitions(n); len(d) > 0 && d[0].Kind == syntax.Assign && d[0].In == n.In && d[0].Y.Is(syntax.Call, syntax.Await) {
			return a.relayed(d[0].Y)
		}
	case syntax.Call:
		for _, e := range a.targets[n] {
			if g := a.guardOf(e.to); e.to != n.In && g.returns && !g.raises && a.standsAsGuard(e.to) && (g.strength == evident || g.denies) {
				return g
			}
		}
	}
	return nil
}

func (a *analysis) onlyRelays(results []*syntax.Node) bool {
	relays := false
	for _, n := range results {
		if a.relayed(n) != nil {
			relays = true
		} else if n.Kind != syntax.Bool {
			return false
		}
	}
	return relays
}

// raisesOf tells whether f refuses by raising. In a function that returns a
// verdict, only a denial is a refusal: any other error is its own failure.
func (a *analysis) raisesOf(f *syntax.Func, hasVerdict bool) (raises bool, names []string) {
	if a.leavesByRaising(f) {
		return false, nil
	}
	known := true
	for n := range f.Body.All() {
		var raised []string
		switch {
		case n.Is(syntax.Raise, syntax.Call) && a.isRaise(n) && (!hasVerdict || a.denialIn(n) != nil):
			raised = a.raisedNames(n)
		case n.Kind == syntax.Call && !hasVerdict:
			g := a.raisingGuardAt(n)
			if edges := a.targets[n]; g == nil && a.named[f] && len(f.Body.List) == 1 && len(edges) == 1 && a.guardOf(edges[0].to).raises {
				g = a.guardOf(edges[0].to) // a known guard has handed its whole job to a helper
			}
			if asksPermission(n) {
				g = eachPermission(n)
			}
			if g == nil {
				continue
			}
			raised = g.names
		default:
			continue
		}
		if !isCaught(n, raised) {
			raises, known, names = true, known && len(raised) > 0, append(names, raised...)
		}
	}
	if !known {
		names = nil
	}
	return raises, names
}

func (a *analysis) raisingGuardAt(call *syntax.Node) *guard {
	for _, e := range a.targets[call] {
		if g := a.guardOf(e.to); g.raises && a.standsAsGuard(e.to) {
			return g
		}
	}
	if g := a.outsideGuard(call.X); g != nil && g.raises {
		return g
	}
	return nil
}
