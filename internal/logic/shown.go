package logic

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/spelling"
)

// shown finds a new answer with a record that a guard's gate judges, where only those who passed got an answer with it.
func (c *change) shown() (Gap, bool) {
	for _, g := range c.owed {
		if g.standing < sure || some(g.tested, c.isLost) {
			continue
		}
		// Where the gate asks whose the record is, that is kept from others even if nobody was sent it.
		owned := c.asksAny(g.fork, func(test *Cond) bool { return spelling.ComparesHolders(test.Text) })
		for _, record := range c.judgedBy(g) {
			shows := func(e event) bool {
				return e.answers() && spelling.Mentions(inert.ReplaceAllString(e.Text, ""), record)
			}
			if had := c.was.whenAny(c.was.events, shows); had == never && !owned || c.meet(had, g.refuses) {
				continue
			}
			for _, e := range c.is.events {
				if !shows(e) {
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

func (e event) answers() bool {
	return (e.Kind == Exit && e.Weight == Answers || e.Kind == Do && e.Replies) && e.Refusal == None
}

// judgedBy names the variables of a gate that hold a record which has been looked up, other than the caller's own.
func (c *change) judgedBy(g gate) (records []string) {
	for _, e := range c.was.events[:g.next] {
		if record := e.variable(); record != "" && strings.Contains(e.Text, "(") && !standingName.MatchString(record) && !input.MatchString(outerCall.FindString(e.Text)) && c.reads(g.fork, record) {
			records = append(records, record)
		}
	}
	return slices.Compact(records)
}

var (
	outerCall = regexp.MustCompile(`^[^(]*\(\)?`)
	// inert matches what may hold a variable's name and not read it: a plain string, or a key.
	inert = regexp.MustCompile(`\B"[^"]*"|\B'[^']*'|[{,] ?\w+:|\b\w+=\b`)
)

// through gives the outcomes in which a step runs where a gate refused, and nothing else is asked or refuses in its place.
func (c *change) through(g gate, e event) formula {
	return c.and(c.and(g.refuses, e.when), c.not(c.or(c.askedAnew(g), c.refusedAfter(e))))
}

// passes gives the outcomes in which a new test, and one with no excuse, lets an answer through.
func (c *change) passes(g gate, answer event) formula {
	if open := c.whatever(c.through(g, answer), c.excuses(g)); some(c.tests(open), c.isNew) {
		return open
	}
	return never
}

func (c *change) answered(g gate, answer event, open formula) Gap {
	work := *answer.Step
	work.Kind = Exit
	return Gap{Cause: Opened, Gate: c.named(g.fork), Work: work, Case: c.caseOf(g.tested, open)}
}
