package logic

import (
	"regexp"
	"slices"
)

// plainAnswer matches a success that carries no data.
var plainAnswer = regexp.MustCompile(`^return (""|'')(, ?20[04])?$|^(return )?\w+\.((sendStatus|WriteHeader|Status|NoContent)\((20[04]|http\.Status(OK|NoContent))\)|status\(20[04]\)\.(send|end)\(\));?$`)

// approved finds a new way to the empty success of a function that changes nothing, and otherwise denies. Such
// an answer is itself the permission, as when a proxy asks whether to let a request through.
func (c *change) approved() (Gap, bool) {
	approves := func(e event) bool {
		return e.Refusal == None && (e.Kind == Exit || e.Deed == "") && plainAnswer.MatchString(e.Text)
	}
	denied := c.was.whenAny(c.was.events, func(e event) bool { return e.Refusal == Denies })
	if denied == never || !slices.ContainsFunc(c.was.events, approves) || slices.ContainsFunc(c.was.events, func(e event) bool { return e.Lasts }) {
		return Gap{}, false
	}
	for _, f := range slices.Backward(c.was.forks) {
		for _, side := range []bool{true, false} {
			g := c.was.gateAt(f, side)
			if g.refuses == never || !c.implies(g.refuses, denied) || some(g.tested, c.isLost) || c.meet(c.was.whenAny(c.was.events, approves), g.refuses) {
				continue
			}
			for _, e := range c.is.events {
				if !approves(e) {
					continue
				}
				if open := c.passes(g, e); open != never {
					return c.answered(g, e, open), true
				}
			}
		}
	}
	return Gap{}, false
}
