package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/markdown"
)

// minPrefix is the shortest start of an id that names it.
const minPrefix = 6

// shown gives the record's report with its decisions and its final verdict.
func (rec *record) shown() *evidence.Report {
	r := &evidence.Report{}
	if rec.Report != nil {
		r = clone(rec.Report)
	}
	r.Findings, r.NotVerified = append(r.Findings, rec.Changed...), append(r.NotVerified, rec.Gaps...)
	r.Decisions = append(r.Decisions, rec.Asks...)
	r.Ask()
	for _, q := range questions(r) {
		at := slices.IndexFunc(rec.Answers, func(a evidence.Decision) bool { return a.ID == q.ID && a.Hash == q.Hash })
		if at >= 0 {
			settle(r, rec.Answers[at])
		}
	}
	r.Decisions = append(r.Decisions, rec.Cancelled...)
	criteria.Waive(r)
	r.Judge()
	return r
}

// questions lists all that an owner can answer: decisions, findings and gaps.
func questions(r *evidence.Report) []evidence.Decision {
	var all []evidence.Decision
	seen := map[string]bool{"": true}
	add := func(d evidence.Decision) {
		if !seen[d.ID] && d.Status != evidence.Cancelled {
			all, seen[d.ID] = append(all, d), true
		}
	}
	for _, d := range r.Decisions {
		add(d)
	}
	for _, f := range r.Findings {
		add(f.Decision())
	}
	for _, g := range r.NotVerified {
		question := fmt.Sprintf("Not verified: %s (%s). Go ahead without?", g.What, g.Why)
		add(evidence.Decision{ID: g.ID, Hash: evidence.Digest(g.What, g.Why), Question: question})
	}
	return all
}

// settle puts an answer in its question's place, and sets aside what it accepts.
func settle(r *evidence.Report, answer evidence.Decision) {
	idle := func(f evidence.Finding) bool { return f.ID == answer.Finding && !r.Counts(f) }
	if answer.Status == evidence.Rejected && slices.ContainsFunc(r.Findings, idle) {
		answer.Finding = "" // a refusal counts even where its finding does not
	}
	r.Decisions = append(slices.DeleteFunc(r.Decisions, func(d evidence.Decision) bool { return d.ID == answer.ID }), answer)
	if answer.Status != evidence.Accepted {
		return
	}
	dismissal := &evidence.Dismissal{By: answer.By, Reason: answer.Reason}
	for i, f := range r.Findings {
		if f.ID == answer.ID && f.Hash == answer.Hash {
			r.Findings[i].Dismissed = dismissal
		}
	}
	for i, g := range r.NotVerified {
		if g.ID == answer.ID {
			r.NotVerified[i].Dismissed = dismissal
		}
	}
	for i, h := range r.Hypotheses {
		if h.ID == answer.ID {
			r.Hypotheses[i].Status = evidence.Dismissed
		}
	}
}

// unsettle takes out of a check's report the answers that it was told of, so that
// a later answer can replace them. What the policy sets aside stays so.
func unsettle(r *evidence.Report) {
	for i, f := range r.Findings {
		if f.Dismissed == nil || !strings.HasPrefix(f.Dismissed.By, "@") {
			continue
		}
		r.Findings[i].Dismissed = nil
		if at := slices.IndexFunc(r.Hypotheses, func(h evidence.Hypothesis) bool { return h.ID == f.ID }); at >= 0 {
			r.Hypotheses[at].Status, r.Hypotheses[at].Why = evidence.Confirmed, "its test fails"
		}
	}
	for i := range r.Criteria {
		unwaive(r, &r.Criteria[i])
	}
}

// unwaive gives a criterion back the status that its finding stands for.
func unwaive(r *evidence.Report, c *evidence.Criterion) {
	if c.Waived = nil; c.Status != evidence.StatusWaived {
		return
	}
	c.Status = evidence.StatusUntraced
	for _, f := range r.Findings {
		if f.ID == c.Finding {
			c.Status = cmp.Or(map[evidence.Rule]evidence.CriterionStatus{
				evidence.CriterionFailed: evidence.StatusFailed, evidence.CriterionShallow: evidence.StatusShallow,
			}[f.Rule], c.Status)
		}
	}
}

// findQuestion finds what an owner names: by its id, the start of that, or its criterion.
func findQuestion(r *evidence.Report, name string) (evidence.Decision, error) {
	if c, err := criteria.Resolve(r.Criteria, name); err == nil && c.Finding != "" {
		name = c.Finding
	}
	all := questions(r)
	if at := slices.IndexFunc(all, func(d evidence.Decision) bool { return strings.EqualFold(d.ID, name) }); at >= 0 {
		return all[at], nil
	}
	all = slices.DeleteFunc(all, func(d evidence.Decision) bool {
		return len(name) < minPrefix || !strings.HasPrefix(d.ID, strings.ToLower(name))
	})
	if len(all) != 1 {
		return evidence.Decision{}, fmt.Errorf("the last report has no one finding or question with the id %q", markdown.Clip(name, 60))
	}
	return all[0], nil
}

// fileOf gives the file that a question is about, or "".
func fileOf(r *evidence.Report, d evidence.Decision) string {
	if at := slices.IndexFunc(r.Findings, func(f evidence.Finding) bool { return f.ID == d.ID }); at >= 0 {
		return r.Findings[at].File
	}
	if at := slices.IndexFunc(r.NotVerified, func(g evidence.Gap) bool { return g.ID == d.ID }); at >= 0 {
		return r.NotVerified[at].File
	}
	return ""
}

// succeed notes how the record's report differs from the one shown before it:
// which questions are about other code now, and which went away unanswered.
func (rec *record) succeed(before *evidence.Report) {
	hashes, stands := map[string]string{}, map[string]bool{}
	for _, q := range questions(before) {
		hashes[q.ID] = q.Hash
	}
	rec.Fresh, rec.Cancelled = nil, nil
	now := rec.shown()
	for _, q := range questions(now) {
		stands[q.ID] = true
		if hash, known := hashes[q.ID]; known && hash != q.Hash || !known && q.Status == evidence.Open && len(before.Waiting()) > 0 {
			rec.Fresh = append(rec.Fresh, q.ID)
		}
	}
	for _, d := range before.Decisions {
		unanswered := d.Status.Waits() || d.Status == evidence.Cancelled && before.Tree == now.Tree
		if unanswered && !stands[d.ID] && now.Stop == nil {
			d.Status, d.Reason = evidence.Cancelled, "the change no longer raises it"
			rec.Cancelled = append(rec.Cancelled, d)
		}
	}
}
