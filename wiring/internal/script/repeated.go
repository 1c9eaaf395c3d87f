package script

import (
	"slices"

	"github.com/org/verify-action/internal/syntax"
	"github.com/org/verify-action/wiring/internal/script/values"
)

// This file rules out the ways round a guard that no request can take, because
// they need one unchanged condition to come out in two ways.

// walkRemembering is a walk whose paths remember what they have found out about
// the conditions under which the sites stand.
func (a *analysis) walkRemembering(f *syntax.Func, sites ...*syntax.Node) trace {
	var watched []*syntax.Node
	for _, site := range sites {
		for n := site; n.Parent != nil; n = n.Parent {
			if n.Parent.Is(syntax.If, syntax.Choice, syntax.And, syntax.Or) {
				watched = append(watched, a.readsIn(n.Parent.X)...)
			}
			if n.Parent.Is(syntax.And) && n.Parent.X == n {
				watched = append(watched, a.readsIn(n.Parent.Y)...)
			}
		}
	}
	return a.walk(f, scenario{watched: watched}, sites...)
}

// readsIn gives what the parts of a condition ask about, where they do no more than read.
func (a *analysis) readsIn(cond *syntax.Node) []*syntax.Node {
	switch {
	case cond.Is(syntax.Not):
		return a.readsIn(cond.X)
	case cond.Is(syntax.And, syntax.Or):
		return append(a.readsIn(cond.X), a.readsIn(cond.Y)...)
	case cond.Has(a.isShadowed):
		return nil
	case cond.Is(syntax.Compare) && isRead(cond.X) && isRead(cond.Y):
		return []*syntax.Node{cond.X}
	case isRead(cond):
		return []*syntax.Node{cond}
	}
	return nil
}

// isShadowed tells whether several blocks declare a name, which the analysis takes for one variable.
func (a *analysis) isShadowed(n *syntax.Node) bool {
	if !a.Dialect.Braces || n.Kind != syntax.Name || a.Values.Variable(n) == nil {
		return false
	}
	return slices.ContainsFunc(a.Values.Variable(n).Definitions[1:], func(d *syntax.Node) bool { return d.Declares || d.Kind != syntax.Assign })
}

// remember notes how a watched condition has come out.
func (w *walker) remember(s state, t turn) state {
	if len(w.watched) == 0 || slices.Contains(s.came, t) {
		return s
	}
	if read := w.readsIn(t.cond); len(read) == 1 && slices.ContainsFunc(w.watched, func(n *syntax.Node) bool { return isSame(n, read[0]) }) {
		s.came = append(slices.Clip(s.came), t)
	}
	return s
}

// recall gives the truth of a condition where the turns that a path has taken settle it.
func (s state) recall(cond *syntax.Node) (value, known bool) {
	for _, t := range s.came {
		if value, known = t.settles(cond); known {
			return value, true
		}
	}
	return false, false
}

func (t turn) settles(cond *syntax.Node) (value, known bool) {
	if t.cond.Kind != syntax.Compare {
		if cond.Kind == syntax.Compare {
			return cond.Text == "!=", t.value && isSame(t.cond, cond.X) && cond.Y.Is(syntax.Null) && (cond.Text == "==" || cond.Text == "!=")
		}
		return t.value, isSame(t.cond, cond)
	}
	was, held := relation(t.cond)
	held = held == t.value
	isEqual := held && (was == "==" || was == "===")
	if cond.Kind != syntax.Compare {
		return false, isEqual && t.cond.Y.Is(syntax.Null) && isSame(t.cond.X, cond)
	}
	now, holds := relation(cond)
	switch {
	case !isSame(t.cond.X, cond.X):
		return false, false
	case isSame(t.cond.Y, cond.Y):
		return held == holds, was == now
	}
	isText := func(n *syntax.Node) bool { return n.Kind == syntax.String && len(n.List) == 0 }
	return !holds, isEqual && (now == "==" || now == "===") && isText(t.cond.Y) && isText(cond.Y)
}

// unsettle drops the turns whose conditions may come out otherwise once n has run.
func (w *walker) unsettle(n *syntax.Node, in []state) []state {
	if len(w.watched) == 0 {
		return in
	}
	out := slices.Clone(in)
	for i := range out {
		out[i].came = slices.DeleteFunc(slices.Clone(out[i].came), func(t turn) bool {
			read := t.cond
			if read.Kind == syntax.Compare && isConstant(read.Y) {
				read = read.X
			}
			return read.Has(func(part *syntax.Node) bool { return part.Is(syntax.Name, syntax.Self) && w.mayChange(n, part, t) })
		})
	}
	return merge(out)
}

// mayChange tells whether a step may change what a turn has read through one of its variables.
func (a *analysis) mayChange(step, name *syntax.Node, t turn) bool {
	mentions := func(n *syntax.Node) bool { return n.Kind == name.Kind && n.Text == name.Text }
	switch step.Kind {
	case syntax.Assign, syntax.Loop, syntax.Catch:
		return step.X.Has(func(n *syntax.Node) bool {
			return mentions(n) || n.Kind == syntax.Attr && t.cond.Has(func(read *syntax.Node) bool { return read.Kind == syntax.Attr && read.Text == n.Text })
		})
	case syntax.Await, syntax.Yield:
		return !a.isPrivate(name)
	case syntax.Call:
		if isRead(step) || len(a.targets[step]) == 0 && (isLog(step) || builtins.has(step.Last())) {
			return false
		}
		return !a.isPrivate(name) || step.Has(func(n *syntax.Node) bool { return mentions(n) && a.exposes(n, name, t) })
	}
	return false
}

// isPrivate tells whether a call must be given a variable in order to change it.
func (a *analysis) isPrivate(name *syntax.Node) bool {
	return name.Kind == syntax.Name && (name.Text == "request" || a.ownVariable(name) != nil && !name.In.Body.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Def && mentionsName(n.Func.Body, name.Text) && name.Parent.Is(syntax.Attr, syntax.Index)
	}))
}

// exposes tells whether a use of a variable in a call hands over something that a turn has looked into.
func (a *analysis) exposes(use, name *syntax.Node, t turn) bool {
	isPart := func(n *syntax.Node) bool {
		return n.Parent.Is(syntax.Attr, syntax.Index) && n.Parent.X == n && (!n.Parent.Parent.Is(syntax.Call) || n.Parent.Parent.X != n.Parent)
	}
	for ; isPart(use) && isPart(name); use, name = use.Parent, name.Parent {
		if use.Parent.Kind == syntax.Attr && name.Parent.Kind == syntax.Attr && use.Parent.Text != name.Parent.Text {
			return false
		}
	}
	switch read := name.Parent; {
	case read.Is(syntax.Attr, syntax.Index) && read.X == name:
		return true
	case read.Is(syntax.Compare):
		return !isConstant(read.Y)
	}
	// In Python a collection is false while it is empty.
	return !a.Dialect.Braces && (!t.value || a.isLocalValue(name) || use.Parent.Is(syntax.Attr) && mutators.has(use.Parent.Text))
}

// ownVariable gives the variable of a Name if only that name's function sets it, and otherwise nil.
func (a *analysis) ownVariable(name *syntax.Node) *values.Variable {
	v := a.Values.Variable(name)
	if v == nil || v.Owner != name.In || name.In.Outer == nil ||
		slices.ContainsFunc(v.Definitions, func(d *syntax.Node) bool { return d.Kind != syntax.Param && d.In != name.In }) {
		return nil
	}
	return v
}

// neverTakes tells whether a walk came to a condition, and never took this turn there.
func (t trace) neverTakes(way turn) bool { return !t.taken[way] && t.taken[turn{way.cond, !way.value}] }

// effectOn gives the work that runs on a way round a check, or nil if no request can get to any by it.
func (a *analysis) effectOn(way turn, c *check) *syntax.Node {
	seen := a.walkRemembering(c.expr.In, c.expr)
	switch {
	case seen.neverTakes(way):
		return nil
	case !slices.Contains(c.free.before[c.effect], way) || seen.after[c.effect] && slices.Contains(seen.before[c.effect], way):
		return c.effect
	}
	effect, _ := a.heaviest(slices.DeleteFunc(without(seen.before, nil), func(n *syntax.Node) bool {
		isWork := seen.after[c.effect] && a.sameEffect(n, c.effect) || slices.Contains(c.protected, n) && seen.after[n] && a.weightOf(n) >= min(c.weight, changing)
		return !isWork || !slices.Contains(seen.before[n], way)
	}))
	return effect
}
