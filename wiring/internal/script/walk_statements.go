package script

import (
	"slices"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

func (w *walker) assign(n *syntax.Node, in []state) []state {
	if n.Text == "" && n.X.Is(syntax.Name) && n.Y.Is(syntax.Not, syntax.And, syntax.Or) && w.readsVerdict(n.Y, in) {
		yes, no := w.test(n.Y, in)
		w.note(n, slices.Concat(yes, no))
		return merge(w.set(n.X, yes, func(state) fact { return truthy }), w.set(n.X, no, func(state) fact { return nothing }))
	}
	if choice := n.Y; n.Text == "" && n.X.Is(syntax.Name) && choice.Is(syntax.Choice) && w.holdsSite(choice) && !w.holdsSite(choice.X) {
		// Where the guard is not asked, the variable holds what the other side gives.
		yes, no := w.test(choice.X, in)
		return merge(w.assignFrom(n, choice.Y, w.branch(choice, true, yes, choice.Z)), w.assignFrom(n, choice.Z, w.branch(choice, false, no, choice.Y)))
	}
	return w.assignFrom(n, n.Y, in)
}

// assignFrom runs an assignment whose value is that of one expression.
func (w *walker) assignFrom(n, value *syntax.Node, in []state) []state {
	if in = w.run(value, in); n.X.Is(syntax.Attr, syntax.Index) {
		in = w.run(n.X, in)
	}
	w.note(n, in)
	return w.set(n.X, in, func(s state) fact {
		switch {
		case n.Text != "" || n.Y == nil:
			return unknown
		case s.passed && slices.ContainsFunc(w.sites, func(site *syntax.Node) bool { return carrier(site) == n.Y }):
			return verdict
		case !n.X.Is(syntax.Name):
			return unknown
		case isConstruction(value) && w.denialIn(value) != nil:
			return truthy
		}
		return w.know(s, value)
	})
}

func (w *walker) readsVerdict(n *syntax.Node, in []state) bool {
	return w.holdsSite(n) || slices.ContainsFunc(in, func(s state) bool {
		return n.Has(func(part *syntax.Node) bool { return part.Kind == syntax.Name && w.know(s, part) == verdict })
	})
}

// carrier gives the largest expression whose value is still that of a call, or is read off it.
func carrier(n *syntax.Node) *syntax.Node {
	for {
		switch p := n.Parent; {
		case p.Is(syntax.Await), p.Is(syntax.Choice) && p.X != n:
			n = p
		case p.Is(syntax.Attr) && p.Text == "catch" && p.Parent.Is(syntax.Call):
			n = p.Parent
		case p.Is(syntax.Attr, syntax.Index) && p.X == n && !p.Parent.Is(syntax.Call), p.Is(syntax.Compare):
			n = p
		case isMadeTruth(n):
			n = p
		default:
			return n
		}
	}
}

// set records a fact about the variables of a pattern that only this function sets.
func (w *walker) set(pattern *syntax.Node, in []state, value func(state) fact) []state {
	out := slices.Clone(in)
	for _, name := range values.Targets(pattern) {
		v := w.ownVariable(name)
		if v == nil {
			continue
		}
		for i, s := range out {
			out[i] = s.with(v, value(s))
		}
	}
	return merge(out)
}

// forget drops what is known of the variables that are set anywhere in n.
func (w *walker) forget(n *syntax.Node, in []state) []state {
	for part := range n.All() {
		if in = w.unsettle(part, in); part.Is(syntax.Assign, syntax.Loop) {
			in = w.set(part.X, in, func(state) fact { return unknown })
		}
	}
	return in
}

// loop runs the body once, from a state that holds in every round.
func (w *walker) loop(n *syntax.Node, in []state) []state {
	enter, leave := w.forget(n, in), in
	if n.X != nil || n.Y == nil {
		enter = w.run(n.Y, enter)
	} else {
		enter, leave = w.test(n.Y, enter)
	}
	outer := w.jumped
	w.jumped = nil
	out := merge(leave, w.run(n.Z, enter), w.jumped)
	for part := range n.All() {
		out = w.unsettle(part, out) // the loop's head runs once more, or without any round
	}
	w.jumped = outer
	return out
}

func (w *walker) try(n *syntax.Node, in []state) []state {
	outer := w.thrown
	w.thrown = nil
	out := w.run(n.X, in)
	raised := w.thrown
	w.thrown = outer
	out = w.run(n.Y, out)
	for _, handler := range n.List {
		entering := w.forget(n.X, in)
		raised = slices.DeleteFunc(raised, func(t thrown) bool {
			may, must := catches(handler, t.names)
			if may {
				entering = append(slices.Clip(entering), t.state)
			}
			return must
		})
		out = merge(out, w.run(handler.Z, w.unsettle(handler, merge(entering))))
	}
	w.thrown = append(w.thrown, raised...)
	if len(out) == 0 {
		w.run(n.Z, w.forget(n, in))
	}
	return w.run(n.Z, out)
}

func isMadeTruth(n *syntax.Node) bool {
	return n.Parent.Is(syntax.Call) && n.Parent.X != n && vocab("bool Boolean").has(n.Parent.Last())
}
