package logic

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
)

// This file tells how a gap came about, and whether that makes it worth a finding.

func (c *change) causeOf(g gate, e event, open formula, dropped bool) Cause {
	switch {
	case c.isStranded(g):
		return Stranded
	case dropped && some(g.tested, c.isUnheeded), c.isSwallowed(g):
		return Unheeded
	case dropped:
		return Dropped
	case !some(c.tests(open), c.isNew) && slices.ContainsFunc(c.is.forks, func(now fork) bool {
		same := now.cond == g.cond || len(now.branch(g.side)) > 0 && g.says(func(code string) bool { return code == now.branch(g.side)[0].Text })
		return same && now.Line < e.Line && c.implies(open, now.asked) && g.exits(g.side) && !now.exits(g.side)
	}):
		return Overrun
	}
	return Opened
}

// isSwallowed reports whether a gate's refusal has come to lie in one more try, which catches it.
func (c *change) isSwallowed(g gate) bool {
	return slices.ContainsFunc(c.is.forks, func(now fork) bool {
		return now.cond == g.cond && len(now.within) > len(g.within) && slices.ContainsFunc(now.branch(g.side), func(s Step) bool { return s.Caught })
	})
}

// isStranded reports whether the later version keeps a gate, as it was written or with more conditions, and never gets to its refusal.
func (c *change) isStranded(g gate) bool {
	twins := slices.DeleteFunc(slices.Clone(c.is.forks), func(now fork) bool {
		return now.Text != g.Text && (!g.side || !strings.Contains(now.Text, g.Text) || now.cond == g.cond) || now.exits(g.side) != g.exits(g.side)
	})
	return len(twins) > 0 && !slices.ContainsFunc(twins, func(now fork) bool { return c.meet(now.asked, c.sideOf(gate{fork: now, side: g.side})) })
}

// isUnheeded reports whether a lost test was of the result of a call that is made as often as before.
func (c *change) isUnheeded(test int) bool {
	times := func(r *run, call string) int {
		return len(slices.DeleteFunc(slices.Clone(r.events), func(e event) bool {
			return e.Text != call || e.Kind != Do || e.Deed == "" && !spelling.AboutAccess(call)
		}))
	}
	return c.isLost(test) && slices.ContainsFunc(c.is.events, func(e event) bool {
		asks := e.Deed != "" || e.Text == c.conds[test].Text && spelling.AboutAccess(e.Text)
		return e.Kind == Do && asks && strings.Contains(c.conds[test].Text, e.Text) && times(c.is, e.Text) >= times(c.was, e.Text)
	})
}

// isOverwritten reports whether a gate still tests its variable, which is still given a call's verdict, and then something that owes nothing to that.
func (c *change) isOverwritten(g gate) bool {
	if g.standing == sure && some(g.tested, c.isWipedOut) {
		return true
	}
	if !variableTest.MatchString(g.Text) || !some(g.tested, c.isUnheeded) {
		return false
	}
	verdict := some(g.tested, func(test int) bool {
		return c.isUnheeded(test) && (c.conds[test].Guard || spelling.AboutAccess(c.conds[test].Text))
	})
	if len(g.tested) != 1 && !verdict {
		return false
	}
	variable := name.FindString(strings.TrimPrefix(g.Text, "not "))
	return slices.ContainsFunc(c.is.forks, func(now fork) bool {
		test := now.Cond
		if test.Op == Not {
			test = test.X
		}
		values := c.is.values[test.Var]
		asked := slices.IndexFunc(values, func(value string) bool {
			return c.asksAny(g.fork, func(lost *Cond) bool {
				return strings.Contains(value, "(") && (strings.Contains(lost.Text, value) || verdict && strings.Contains(value, lost.Text))
			})
		})
		if now.Text != g.Text || asked < 0 || asked+1 == len(values) || spelling.Mentions(values[asked+1], variable) {
			return false
		}
		// Another call may give a second opinion, but nothing is left of an error that nobody read.
		opinion := strings.Contains(values[asked+1], "(") && (!verdict || c.asksAny(now, func(next *Cond) bool { return next.Subject == "" }))
		return !opinion && len(values) == 2 ||
			c.asksAny(g.fork, func(old *Cond) bool { return old.Failure }) && c.asksAny(now, func(next *Cond) bool { return next.Text == values[asked+1]+" fails" })
	})
}

// isWipedOut reports whether the verdict of a lost test of access now goes into a variable that is at once given a plain value.
func (c *change) isWipedOut(test int) bool {
	return c.isLost(test) && spelling.AboutAccess(c.conds[test].Text) && slices.ContainsFunc(c.is.events, func(first event) bool {
		if first.variable() == "" || first.Text != c.conds[test].Text {
			return false
		}
		i := slices.IndexFunc(c.is.events[first.at+1:], func(e event) bool {
			return spelling.Mentions(e.Text, first.variable()) && !strings.HasSuffix(e.Text, first.Text) || e.Var == first.Var
		})
		if i < 0 {
			return false
		}
		next := c.is.events[first.at+1+i]
		return next.Var == first.Var && next.when == first.when && !strings.Contains(next.Text, "(") && !spelling.Mentions(next.Text, first.variable())
	})
}

// isUsedOtherwise reports whether the call behind a lost test is now part of a larger expression, such as a filter.
func (c *change) isUsedOtherwise(test int) bool {
	return c.isUnheeded(test) && slices.ContainsFunc(c.is.events, func(call event) bool {
		return call.Deed != "" && call.Kind == Do && strings.Contains(c.conds[test].Text, call.Text) && slices.ContainsFunc(c.is.events, func(e event) bool {
			return strings.Contains(e.within, call.Text) || strings.Contains(e.Text, call.Text) && !strings.Contains(c.conds[test].Text, strings.TrimPrefix(e.Text, "_ = ")) && !strings.HasSuffix(strings.TrimSuffix(e.Text, ";"), call.Text)
		})
	})
}

// matters reports whether a gap is one in a guard, or one that is hardly ever meant.
func (c *change) matters(g gate, cause Cause) bool {
	switch {
	case cause == Unheeded && g.standing < slight:
		return g.says(spelling.Refuses) || g.says(spelling.AboutAccess) && c.isOverwritten(g) || some(g.tested, func(test int) bool {
			return c.isLost(test) && (spelling.AboutAccess(c.conds[test].Text) || callersFilter(c.conds[test].Text) != nil || onlyAsks.MatchString(c.conds[test].Text) || strings.HasSuffix(c.conds[test].Text, IsAnswer))
		})
	case cause == Overrun && g.standing == plain:
		// A branch may be changed to carry on with a warning or a default, but not after it has given its answer.
		judges := c.asksAny(g.fork, func(test *Cond) bool { return test.Subject == "" || test.Failure })
		return slices.ContainsFunc(c.is.forks, func(now fork) bool {
			return now.cond == g.cond && (stillAnswers(now.branch(g.side)) || stillNotifies(now.branch(g.side)) || judges && notesAccess(now.branch(g.side)))
		})
	case cause == Dropped:
		return g.standing == sure || c.forgetsCaller(g) || c.forgetsProof(g)
	case cause == Opened && g.standing == slight && c.isRecast(g):
		return false
	}
	return cause == Overrun || cause == Stranded || g.standing >= slight
}

// forgetsProof reports whether a gate denied a request that lacked some input, which the function no longer reads. No later step can miss it then.
func (c *change) forgetsProof(g gate) bool {
	return g.standing == slight && slices.ContainsFunc(g.taken, func(e event) bool { return e.Refusal == Denies }) && c.asksAny(g.fork, func(test *Cond) bool {
		read := outerRead.FindString(test.Text)
		return test.Subject != "" && input.MatchString(read) && !slices.ContainsFunc(c.is.events, func(e event) bool { return strings.Contains(e.Text, read) })
	})
}

var outerRead = regexp.MustCompile(`^\S+`)

// isRecast reports whether a gate that only asks which of several values are there now refuses another mix of them, and not just fewer.
func (c *change) isRecast(g gate) bool {
	return len(g.tested) > 1 && !c.asksAny(g.fork, func(test *Cond) bool { return test.Subject == "" }) && slices.ContainsFunc(c.gates, func(now gate) bool {
		return maps.Equal(now.tested, g.tested) && now.side == g.side && !c.implies(now.refuses, g.refuses)
	})
}

// onlyAsks matches a call that is of no use without its result.
var onlyAsks = regexp.MustCompile(`(?i:fingerprint|hash|checksum)|^(\w+ of )?(await )?([\w.]*\.)?([iI]s|[hH]as|[cC]an|[mM]ay)[A-Z_]\w*\(`)

// stillAnswers reports whether a branch sends an error, or builds one and drops it.
func stillAnswers(branch []Step) bool {
	last := len(branch) - 1
	return last >= 0 && branch[last].Replies && slices.ContainsFunc(branch, func(s Step) bool {
		return s.Refusal > None || spelling.Refuses(s.Text) || slices.Contains(spelling.Words(s.Text), "error")
	})
}

// errorNotice matches a call that shows or sends its user a notice of the kind "error".
var errorNotice = regexp.MustCompile(`^(await )?([\w.]*(?i:flash|event|emit|notif|toast)\w*\(.*["'](error|danger)["']|messages\.error\()`)

// stillNotifies reports whether a branch tells its user of an error, and sets nothing in place of what was wrong.
func stillNotifies(branch []Step) bool {
	return slices.ContainsFunc(branch, func(s Step) bool { return errorNotice.MatchString(s.Text) }) &&
		!slices.ContainsFunc(branch, func(s Step) bool {
			return s.Kind != Do && (s.Kind != Set || s.Var != nil) && !errorNotice.MatchString(s.Text)
		})
}

// notesAccess reports whether a branch does no more than log, of a refusal or of who may do what.
func notesAccess(branch []Step) bool {
	return onlyLogs(branch) && slices.ContainsFunc(branch, func(s Step) bool { return spelling.AboutAccess(s.Text) || spelling.Refuses(s.Text) })
}

// onlyLogs reports whether a branch has no step of any weight.
func onlyLogs(branch []Step) bool {
	return !slices.ContainsFunc(branch, func(s Step) bool { return s.Kind != Do || s.Weight > Idle })
}

// caseOf gives outcomes of tests that lie in a set: of the new tests on which it depends, or else of a gate's own.
func (c *change) caseOf(own map[int]bool, open formula) []Outcome {
	tests := c.tests(open)
	if some(tests, c.isNew) {
		maps.DeleteFunc(tests, func(test int, _ bool) bool { return !c.isNew(test) })
	} else {
		tests = own
	}
	var needed, either []Outcome
	for _, test := range slices.Sorted(maps.Keys(tests)) {
		yes, no := c.and(open, c.holds(test)), c.and(open, c.not(c.holds(test)))
		switch {
		case c.conds[test] == nil:
		case yes == never || no == never:
			needed = append(needed, Outcome{c.conds[test].Text, no == never})
		case either == nil:
			// It is the outcome under which more gets through.
			either = []Outcome{{c.conds[test].Text, c.implies(c.sometimes(no, test), c.sometimes(yes, test))}}
		}
	}
	if needed == nil {
		return either
	}
	return needed
}

// sometimes gives the outcomes in which a formula holds for one way or the other of a test.
func (c *change) sometimes(f formula, test int) formula {
	return c.not(c.whatever(c.not(f), func(t int) bool { return t == test }))
}
