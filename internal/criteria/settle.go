package criteria

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/internal/spelling"
	"github.com/org/verify-action/mutation"
)

// Settle adds the criteria to a report, with their evidence, findings and gaps.
// The report's Base, Head and Tree must be set.
func (a Agenda) Settle(r *evidence.Report, seen Observations) {
	s := settler{Agenda: a, Observations: seen, report: r}
	r.NotVerified = append(r.NotVerified, a.Gaps...)
	for i := range a.Items {
		r.Criteria = append(r.Criteria, s.settle(i))
	}
	for _, stray := range seen.Strays {
		id := evidence.Digest(string(evidence.TagUnresolved), stray.Test, stray.Text, stray.Message)
		s.addFinding(evidence.Finding{
			ID: id, Hash: id, Rule: evidence.TagUnresolved, New: true,
			File: stray.File, Line: stray.Line, Message: stray.Message, Remedy: stray.Remedy,
		})
	}
}

type settler struct {
	Agenda
	Observations
	report *evidence.Report
}

// precedence orders the statuses of links: one failure outranks any number of passes.
var precedence = []evidence.CriterionStatus{
	evidence.StatusFailed, evidence.StatusVerified, evidence.StatusShallow, evidence.StatusUntraced,
}

func (s settler) settle(i int) evidence.Criterion {
	c := s.Items[i].Criterion
	c.Status = evidence.StatusUntraced
	var decisive evidence.Link
	var outcome Outcome
	for _, trace := range s.Traces {
		if trace.Item != i {
			continue
		}
		link, o := s.judge(trace)
		c.Links = append(c.Links, link)
		for _, id := range s.addEvidence(trace) {
			if !slices.Contains(c.Evidence, id) {
				c.Evidence = append(c.Evidence, id)
			}
		}
		if slices.Index(precedence, link.Status) < slices.Index(precedence, c.Status) {
			c.Status, decisive, outcome = link.Status, link, o
		}
	}
	if c.Status == evidence.StatusUntraced {
		return s.untraced(i, c)
	}
	c.Why = shortName(decisive.Test) + " " + decisive.Why
	switch c.Status {
	case evidence.StatusFailed:
		s.fault(&c, evidence.CriterionFailed, decisive.File, decisive.Line, "is not met: "+c.Why, outcome.Remedy)
	case evidence.StatusShallow:
		s.fault(&c, evidence.CriterionShallow, decisive.File, decisive.Line, "is not proven: "+c.Why, outcome.Remedy)
		if outcome.Unrun {
			// The finding counts against the change, so that one waiver settles both.
			s.addGap(c, c.Why, false)
		}
	}
	return c
}

// judge works out what one link proves.
func (s settler) judge(trace Trace) (evidence.Link, Outcome) {
	link := trace.Link
	if link.Status == evidence.StatusUntraced {
		return link, Outcome{}
	}
	e := s.Experiments[trace.Test]
	o := e.Outcome()
	switch {
	case o.Status == evidence.StatusVerified && len(trace.Shared) > 0:
		o = Outcome{
			Status: evidence.StatusShallow,
			Why:    "is also claimed for " + strings.Join(trace.Shared, ", ") + ", and has no subtest for this one alone",
			Remedy: "Give each criterion a test or a subtest of its own, and move its tag there: " + s.tagFor(trace.Item),
		}
	case o.Status == evidence.StatusVerified && e.Base == mutation.Passed && s.newValueIn(trace.Item) != "":
		o = Outcome{
			Status: evidence.StatusShallow,
			Why:    fmt.Sprintf("passes on the base too, where the code lacks the criterion's `%s`", s.newValueIn(trace.Item)),
			Remedy: "Assert on the value that the criterion names, so that the test fails without the change.",
		}
	case o.Status == evidence.StatusShallow:
		link.Missed = e.Missed
	}
	link.Status, link.Why = o.Status, o.Why
	return link, o
}

// asBefore matches a criterion that asks for some behaviour to be kept.
var asBefore = regexp.MustCompile(`(?i)\b(still|keeps?|kept|remains?|unchanged|same|before|continues?|no longer|not|never)\b`)

// newValueIn gives a value that a criterion asks for and only the head's code has, or "". A test that
// passes without it may notice a sabotage of its statement, but says nothing of the criterion.
func (s settler) newValueIn(item int) string {
	text := s.Items[item].Text
	if i := slices.IndexFunc(s.Untested, func(value string) bool { return spelling.Mentions(text, value) }); i >= 0 && !asBefore.MatchString(text) {
		return s.Untested[i]
	}
	return ""
}

func (s settler) untraced(i int, c evidence.Criterion) evidence.Criterion {
	item := s.Items[i]
	if item.Kind == PartOf {
		c.Later, c.Why = true, "the change is only part of "+c.Source+" and does not claim this criterion"
		s.addGap(c, "left for later: "+c.Why, false)
		return c
	}
	if s.Unlisted != "" {
		c.Why = "its tests could not be looked for: " + s.Unlisted
		s.addGap(c, c.Why, true)
		return c
	}
	c.Why = "no test is traced to it"
	remedy := "Write a test for it, with this comment: " + s.tagFor(i)
	file, line := "", 0
	if item.Kind == File && !path.IsAbs(c.Source) && !strings.HasPrefix(c.Source, "../") {
		file, line = c.Source, c.Line
	}
	if hint, ok := s.Hints[i]; ok {
		c.Hint = &hint
		c.Why += "; probably " + shortName(hint.Test) + ", but shared words prove nothing"
		remedy = fmt.Sprintf("If %s is about it, add this comment to that test: %s", shortName(hint.Test), hint.Tag)
		file, line = hint.File, hint.Line
	}
	s.fault(&c, evidence.CriterionUntraced, file, line, "is not proven: "+c.Why, remedy)
	return c
}

// fault adds a criterion's finding. Sources that repeat one text share it.
func (s settler) fault(c *evidence.Criterion, rule evidence.Rule, file string, line int, message, remedy string) {
	c.Finding = evidence.Digest(string(rule), c.Hash)
	s.addFinding(evidence.Finding{
		ID: c.Finding, Hash: c.Hash, Rule: rule, New: true, File: file, Line: line, Criterion: c.ID, Evidence: c.Evidence,
		Message: fmt.Sprintf("%s of %s (“%s”) %s", c.ID, c.Source, phrase.Clip(c.Text, 80), message), Remedy: remedy,
	})
}

func (s settler) addFinding(f evidence.Finding) {
	if !slices.ContainsFunc(s.report.Findings, func(o evidence.Finding) bool { return o.ID == f.ID }) {
		s.report.Findings = append(s.report.Findings, f)
	}
}

func (s settler) addGap(c evidence.Criterion, why string, counts bool) {
	s.report.NotVerified = append(s.report.NotVerified, evidence.Gap{
		ID: evidence.Digest("criterion", c.Source, c.Hash), What: c.ID + " of " + c.Source, Why: why, Counts: counts,
	})
}

// shortName drops the import path or the file from a test's id.
func shortName(id string) string {
	if _, name, ok := strings.Cut(id, "::"); ok {
		return name
	}
	if at := strings.Index(id, ".Test"); at >= 0 {
		return id[at+1:]
	}
	return id
}
