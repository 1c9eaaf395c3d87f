package script

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/scope"
	"github.com/org/verify-action/internal/scriptsite"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/internal/syntax"
)

// addRejection describes an "if" of which a branch answers with an error.
func (a *analysis) addRejection(r *scope.Refuser, gate *syntax.Node) {
	refuse, answer := true, a.rejectionIn(gate.Y.List)
	if answer == nil && gate.Z.Is(syntax.Block) {
		refuse, answer = false, a.rejectionIn(gate.Z.List)
	}
	g := &guard{name: a.inlineName(gate), presumed: true}
	if answer == nil && gate.Z == nil && len(following(gate)) > 0 && !slices.ContainsFunc(gate.Y.List, func(s *syntax.Node) bool { return !isLog(s) && s.Kind != syntax.Other }) {
		c := &check{guard: g, expr: gate.X}
		c.fail(fault{rule: evidence.RefusalContinues, message: "when `" + gate.X.Brief() + "`, the request is no longer refused, and the work goes on", remedy: "Refuse it again."})
		addMinor(r, c, scope.Check{}, scope.Fate{Logs: true})
	}
	if answer == nil || inHandler(gate) || reportsError(gate) {
		return
	}
	c := &check{guard: g, expr: gate.X, code: scriptsite.Site{Form: scriptsite.Inline, Expr: gate.X}, readings: []reading{{gate.X, refuse, answer}}}
	if c.free = a.walk(gate.In, scenario{}, gate.X); !c.free.passed || a.neverRefuses(c) {
		a.judgeDead(c)
	} else {
		a.compare(c)
		if !a.judgeUnstopped(c) {
			a.judgeLostExit(c, answer.Statement())
		}
	}
	out := a.describeMinor(c)
	// A change may reword the condition, or drop the "return" or the "raise" before the answer.
	said := answer.Statement()
	if said.Is(syntax.Return, syntax.Raise) {
		said = said.X
	}
	out.Text = spelled(cmp.Or(said, answer))
	addMinor(r, c, out, scope.Fate{Stops: len(c.faults) == 0 && len(c.protected) > 0, Serves: said.Has(blamesRequest) || a.denialIn(said) != nil || a.servesRequest(gate.In)})
}

// addBranch describes an "if" with no "else" that speaks of refusing, and that some code follows.
func (a *analysis) addBranch(r *scope.Refuser, gate *syntax.Node) {
	list := gate.Y.List
	if gate.Z != nil || len(list) == 0 || len(following(gate)) == 0 || inHandler(gate) || reportsError(gate) {
		return
	}
	branch := scope.Branch{Guard: a.inlineName(gate), Condition: gate.X.Brief(), Line: gate.Line(), Leaves: a.isExit(list[len(list)-1])}
	if branch.Leaves {
		list = list[:len(list)-1]
	}
	for _, s := range list {
		branch.Text += spelled(s) + "\n"
	}
	branch.Inert = !slices.ContainsFunc(list, func(s *syntax.Node) bool {
		builds := s.Kind == syntax.Call && isConstruction(s)
		notes := s.Kind == syntax.Assign && s.X.Is(syntax.Attr) && s.X.X.Is(syntax.Self) && s.Y.Is(syntax.String)
		return !isLog(s) && !builds && !notes
	})
	if spelling.Refuses(branch.Text) || a.denialOf(gate.Y.List) != nil || len(list) > 0 && gate.X.Is(syntax.Not) && asksRight(gate.X) {
		r.Branches = append(r.Branches, branch)
	}
}

// judgeLostExit finds an error that is sent at the end of a branch, from where the code runs on into what an allowed request does.
func (a *analysis) judgeLostExit(c *check, said *syntax.Node) {
	if call := withoutAwait(said); !a.sendsAnswer(call) || a.leaves(following(said)) {
		return
	}
	later := slices.DeleteFunc(slices.Clone(c.unprotected), func(n *syntax.Node) bool { return n.Start < said.End || inFinally(n) })
	if effect, weight := a.heaviest(later); weight >= plain {
		c.fail(fault{rule: evidence.RefusalContinues, at: said, remedy: "End the refusing branch with a return.",
			message: fmt.Sprintf("when %s refuses, the code runs on into `%s`", c.what(), a.effectName(effect))})
	}
}

// rejectionIn gives the status, the error or a validator's "no" with which some statements refuse outside any branch of theirs, or nil.
func (a *analysis) rejectionIn(list []*syntax.Node) *syntax.Node {
	for _, s := range list {
		if s.Is(syntax.If, syntax.Loop, syntax.Try, syntax.Block, syntax.Def, syntax.ClassDef) {
			continue
		}
		if denial := a.denialIn(s); denial != nil && !isLog(s) && !a.isGuardCall(denial) {
			return denial
		}
		for n := range s.All() {
			makesError := n.Is(syntax.Name, syntax.Attr) && n.Parent.Is(syntax.Call) && n.Parent.X == n && isConstruction(n.Parent) && wordsOf(n.Text).ends(vocab("error exception"))
			if (blamesRequest(n) || makesError || isFailedResult(n) || s.Kind == syntax.Raise && n == s.X && n.Kind == syntax.String) && !isLog(s) {
				return n
			}
		}
		if s.Kind == syntax.Return && a.strengthOfFunc(s.In) > unnamed && a.saysNo(s, a.guardOf(s.In)) {
			return s
		}
	}
	return nil
}
