package script

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// lowering spells a function as steps, for a comparison of how two versions of it decide.
type lowering struct {
	*analysis
	// guard is set where the function is one, and truths where it returns nothing else.
	guard  *guard
	truths bool
	// chained counts the callbacks of promises around the statement in hand.
	chained int
}

// logicOf spells a function when that is first asked for.
func (a *analysis) logicOf(f *syntax.Func) func() logic.Func {
	return func() logic.Func {
		if _, done := a.lowered[f]; !done {
			a.lowered[f] = a.lower(f)
		}
		return a.lowered[f]
	}
}

func (a *analysis) lower(f *syntax.Func) logic.Func {
	l := &lowering{analysis: a}
	if slices.ContainsFunc(a.placed, func(p *placed) bool { return p.guard.fn == f }) || a.strengthOfFunc(f) == evident && a.standsAsGuard(f) {
		l.guard = a.guardOf(f)
	}
	l.truths = f.Body.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Return && n.X.Is(syntax.Bool, syntax.Not, syntax.Compare)
	}) ||
		l.guard != nil && (l.guard.allow == "true" || l.guard.allow == "false")
	steps := l.block(f.Body)
	if l.guard != nil && l.guard.raises && !l.guard.returns {
		steps = append(steps, logic.Step{Kind: logic.Exit, Line: f.Module.Line(f.Body.End), Returns: true, Deed: "yes", Weight: logic.Admits})
	}
	return logic.Func{Name: a.nameOf(f), Head: headOf(f.Node), Steps: steps, Guards: l.guard != nil, Screen: a.screenOf(f)}
}

// screenOf spells the first decorator that guards a function, or gives nil.
func (a *analysis) screenOf(f *syntax.Func) *logic.Step {
	if f.Node == nil {
		return nil
	}
	for _, at := range f.Node.List {
		i := slices.IndexFunc(a.applied, func(applied *application) bool {
			return applied.code.Expr == at && applied.code.Form == scriptsite.Wrap
		})
		if i >= 0 && len(a.applied[i].faults) == 0 || i < 0 && a.markAt(at) != "" {
			return &logic.Step{Kind: logic.If, Text: "@" + at.Brief(), Line: at.Line()}
		}
	}
	return nil
}

func (l *lowering) block(block *syntax.Node) []logic.Step {
	var steps []logic.Step
	for _, s := range statements(block) {
		steps = append(steps, l.statement(s)...)
	}
	return steps
}

func (l *lowering) statement(s *syntax.Node) []logic.Step {
	if steps, ok := l.continuation(s); ok {
		return steps
	}
	own := logic.Step{Text: headOf(s), Line: s.Line()}
	switch s.Kind {
	case syntax.Block:
		// The head of a "with" is a statement of its block.
		return l.block(s)
	case syntax.If:
		own.Kind, own.Text, own.Cond, own.Then, own.Else = logic.If, headOf(s.X), l.truth(s.X), l.block(s.Y), l.block(s.Z)
		return []logic.Step{own}
	case syntax.Loop:
		own.Kind, own.Text, own.Then = logic.Loop, headOf(s.X)+" in "+headOf(s.Y), l.block(s.Z)
		return append(l.calls(s.Y), own)
	case syntax.Try:
		return append([]logic.Step{l.try(s)}, l.block(s.Z)...)
	case syntax.Jump:
		if own.Kind = logic.Break; s.Text != "break" {
			own.Kind, own.Text = logic.Continue, ""
		}
		return []logic.Step{own}
	case syntax.Return:
		return l.exit(s)
	case syntax.And, syntax.Or:
		if own.Kind, own.Text, own.Cond, own.Then = logic.If, headOf(s.X), l.truth(s.X), l.statement(s.Y); s.Kind == syntax.Or {
			own.Cond = logic.Negate(own.Cond)
		}
		return []logic.Step{own}
	}
	if own.Refusal = l.refusal(s); l.isRaise(s) {
		own.Kind, own.Refusal, own.Caught = logic.Exit, max(own.Refusal, logic.Fails), isCaught(s, l.raisedNames(s))
		return []logic.Step{own}
	}
	if l.isLastingWrite(s) || s.Kind == syntax.Assign && l.weightOf(s) == changing {
		own.Deed, own.Weight, own.Lasts = s.X.Brief()+" =", logic.Changes, l.isLastingWrite(s)
	}
	own.Replies = withoutAwait(s).Is(syntax.Call) && !isLog(s) && (l.sendsAnswer(withoutAwait(s)) || l.tellsOfFailure(withoutAwait(s)) || isConstruction(s) || wordsOf(s.Last()).starts(vocab("send")))
	own.Futile = s.Kind == syntax.Call && s.X.Is(syntax.Attr) && failedResults.has(chain(s)) || s.Kind == syntax.Call && !l.Dialect.Braces && len(l.targets[s]) == 0 &&
		(s.X.Is(syntax.Name) && vocab("redirect RedirectResponse HttpResponseRedirect").has(s.X.Text) || strings.HasSuffix(chain(s), "login_manager.unauthorized"))
	if s.Kind == syntax.Assign && s.Y != nil {
		return append(l.assignment(s), own)
	}
	return append(l.calls(s), own)
}

// try spells a try with its handlers. What its "else" does is taken for part of its body.
func (l *lowering) try(s *syntax.Node) logic.Step {
	step := logic.Step{Kind: logic.Try, Text: "try", Then: append(l.block(s.X), l.block(s.Y)...)}
	step.Else = []logic.Step{{Kind: logic.Exit, Refusal: logic.Fails}}
	for i, handler := range slices.Backward(s.List) {
		step.Text += " " + headOf(handler.Y)
		taken := logic.Constant(true)
		if i < len(s.List)-1 {
			taken = &logic.Cond{Text: "the error is " + headOf(handler.Y), Meant: true}
		}
		step.Else = []logic.Step{{Kind: logic.If, Cond: taken, Then: l.block(handler.Z), Else: step.Else}}
	}
	return step
}

// assignment sets each variable to the truth of its value.
func (l *lowering) assignment(s *syntax.Node) []logic.Step {
	if s.X.Is(syntax.Name) && s.Text == "" {
		return []logic.Step{{Kind: logic.Set, Text: headOf(s.Y), Line: s.Line(), Name: s.X.Text, Var: l.Values.Variable(s.X), Cond: l.truth(s.Y)}}
	}
	return append(l.calls(s), l.parts(values.Targets(s.X), s.Y)...)
}

// parts sets each variable of a pattern to its part of a value.
func (l *lowering) parts(names []*syntax.Node, value *syntax.Node) (steps []logic.Step) {
	for _, name := range names {
		part := &logic.Cond{Text: name.Text + " of " + headOf(value), Subject: name.Text}
		steps = append(steps, logic.Step{Kind: logic.Set, Text: headOf(value), Line: name.Line(), Var: l.Values.Variable(name), Cond: part})
	}
	return steps
}

// exit spells a return. That of a truth is a fork between its two values.
func (l *lowering) exit(s *syntax.Node) []logic.Step {
	own := logic.Step{Kind: logic.Exit, Line: s.Line(), Refusal: l.refusal(s), Returns: true}
	yes := func(step logic.Step) logic.Step {
		step.Deed, step.Weight = "yes", logic.Admits
		return step
	}
	if l.truths && s.X != nil && !s.X.Is(syntax.Null, syntax.Dict, syntax.Sequence, syntax.String) && own.Refusal < logic.Denies {
		ends := func(value string) []logic.Step {
			step := logic.Step{Kind: logic.Exit, Line: own.Line, Text: "return " + value, Returns: true, Gives: []*logic.Cond{logic.Constant(value == "true")}}
			if l.guard != nil && (l.guard.allow == value || value == "true" && l.guard.raises && !l.guard.returns) {
				step = yes(step)
			} else if l.guard != nil && l.guard.allow != "" && l.guard.allow != "null" {
				step.Refusal = logic.Fails
			}
			return []logic.Step{step}
		}
		return []logic.Step{{Kind: logic.If, Text: headOf(s.X), Line: own.Line, Returns: true, Cond: l.truth(s.X), Then: ends("true"), Else: ends("false")}}
	}
	if s.X != nil {
		own.Text, own.Gives = "return "+headOf(s.X), []*logic.Cond{logic.Bare(l.truth(s.X))}
		if own.Refusal > logic.None && (isConstruction(s.X) && s.X.Kind != syntax.Name || l.buildsRedirect(s.X)) {
			own.Gives[0] = logic.Constant(true) // an answer or a reason
		}
	}
	switch {
	case own.Refusal > logic.None:
	case l.guard != nil && (s.X == nil || s.X.Is(syntax.Null)) && (l.guard.allow == "null" || l.guard.raises && !l.guard.returns):
		own = yes(own)
	case s.X != nil && !isConstant(s.X) && !s.X.Has(isRedirect):
		own.Deed, own.Weight = own.Text, logic.Answers
	}
	return append(l.calls(s), own)
}

func (l *lowering) refusal(s *syntax.Node) logic.Refusal {
	switch said := l.rejectionIn([]*syntax.Node{s}); {
	case said == nil || s.Kind == syntax.Assign && s.X.Is(syntax.Name):
		if l.guard != nil && l.saysNo(s, l.guard) {
			return logic.Fails
		}
		if !isLog(s) && (s.Kind != syntax.Assign || !s.X.Is(syntax.Name)) && s.Has(l.tellsOfFailure) {
			return logic.Fails
		}
		return logic.None
	case said == l.denialIn(s):
		return logic.Denies
	}
	return logic.Fails
}

// tellsOfFailure tells an entry such as "success: false", and the call of a helper that does nothing but answer with a client's error.
func (l *lowering) tellsOfFailure(n *syntax.Node) bool {
	if n.Kind == syntax.Pair && n.Parent.Is(syntax.Dict) {
		return vocab("success ok").has(n.Text) && n.Y.Is(syntax.Bool) && n.Y.Text == "false" || vocab("event type status").has(n.Text) && n.Y.Is(syntax.String) && wordsOf(n.Y.Text).ends(vocab("error"))
	}
	edges := l.targets[n]
	if n.Kind != syntax.Call || len(edges) != 1 || len(edges[0].to.Body.List) != 1 {
		return false
	}
	return edges[0].to.Body.List[0].Is(syntax.Return, syntax.Call) && edges[0].to.Body.Has(func(status *syntax.Node) bool {
		return blamesRequest(status) && status.Kind == syntax.Number || status.Kind == syntax.Number && status.Text == "413"
	})
}

// truth spells whether an expression counts as true.
func (l *lowering) truth(n *syntax.Node) *logic.Cond {
	if n.Kind == syntax.Call && len(n.List) == 1 && isMadeTruth(n.List[0]) {
		return l.truth(n.List[0])
	}
	switch n.Kind {
	case syntax.Not:
		return logic.Negate(l.truth(n.X))
	case syntax.And:
		return &logic.Cond{Op: logic.And, X: l.truth(n.X), Y: l.truth(n.Y)}
	case syntax.Or:
		return &logic.Cond{Op: logic.Or, X: l.truth(n.X), Y: l.truth(n.Y)}
	case syntax.Bool, syntax.Null:
		return logic.Constant(n.Text == "true")
	case syntax.Choice:
		if asked := l.truth(n.X); len(l.calls(n.X)) == 0 {
			return &logic.Cond{Op: logic.Or, X: &logic.Cond{Op: logic.And, X: asked, Y: l.truth(n.Y)}, Y: &logic.Cond{Op: logic.And, X: logic.Negate(asked), Y: l.truth(n.Z)}}
		}
	}
	test := &logic.Cond{Text: headOf(n), Calls: l.calls(n)}
	if n.Parent.Is(syntax.If, syntax.Not) && n.Kind == syntax.Call && len(l.targets[n]) == 1 && !l.targets[n][0].unsure && l.targets[n][0].to.Async && len(l.targets[n][0].to.Node.List) == 0 {
		test.Op = logic.True // a promise that is not awaited
	}
	test.Guard = n.Has(func(part *syntax.Node) bool {
		g := l.verdictAt(part)
		return g != nil && g.returns && carrier(part) == carrier(n)
	})
	test.Meant = asksRight(n) || wordsOf(test.Text).any(rightWords) || opensPublicPath(turn{n, true}) || opensPublicPath(turn{n, false})
	for name := range n.All() {
		if name.Kind == syntax.Name && l.ownVariable(name) != nil {
			test.Uses = append(test.Uses, l.ownVariable(name))
		}
	}
	switch failed := l.failedCall(n); {
	case n.Kind == syntax.Name && l.ownVariable(n) != nil:
		test.Var = l.ownVariable(n)
	case n.Kind == syntax.Call && chain(n) == "isinstance" && len(n.List) == 2 && n.List[0].Is(syntax.Name) && strings.HasSuffix(n.List[1].Last(), "Response"):
		test.Text, test.Subject = n.List[0].Text+logic.IsAnswer, n.List[0].Text
		return test
	case failed != nil:
		test.Text, test.Failure = headOf(failed)+" fails", true
		return test
	case n.Kind == syntax.Compare:
		if n.Y.Is(syntax.Null) || n.Y.Is(syntax.String) && n.Y.Text == "" {
			test.Subject = headOf(n.X)
		}
		return logic.Comparison(test, headOf(n.X), n.Text, headOf(n.Y))
	}
	if !test.Guard && !asksQuestion(withoutAwait(n).Last()) && (n.Last() != "exists" || !spelling.AboutAccess(test.Text)) {
		test.Subject = test.Text
	}
	return test
}

// failedCall gives the call whose either or result a test asks for failure, as E.isLeft(made) and made.isErr() do, or nil.
func (l *lowering) failedCall(test *syntax.Node) *syntax.Node {
	if test.Kind != syntax.Call || !vocab("isLeft isErr is_err").has(test.Last()) {
		return nil
	}
	if made := withoutAwait(l.onlyValue(cmp.Or(test.Arg(0, ""), test.X.X))); made.Is(syntax.Call) {
		return made
	}
	return nil
}

// asksQuestion tells a name that stands for a yes or a no, and not for a value that may be missing.
func asksQuestion(name string) bool {
	return strings.HasSuffix(name, "ed") || wordsOf(name).any(vocab("is valid match matches equal equals within")) || wordsOf(name).starts(vocab("has can may some every any all includes starts startswith ends endswith"))
}

// headOf spells a node on one line, with no function's body: that has steps of its own.
func headOf(n *syntax.Node) string {
	if n == nil {
		return ""
	} else if n.IsLabel() {
		return headOf(n.X) + " == " + headOf(n.Y)
	}
	text := n.Source()
	for def := range n.All() {
		if def.Kind == syntax.Def {
			text = strings.Replace(text, def.Func.Body.Source(), "…", 1)
		}
	}
	return strings.Join(strings.Fields(text), " ")
}
