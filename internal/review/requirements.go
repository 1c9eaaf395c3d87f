package review

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/github"
	"github.com/org/verify-action/internal/markdown"
)

const (
	// clockSkew allows for our clock being ahead of GitHub's.
	clockSkew = 2 * time.Second
	// maxQuoted is how much of a criterion's text is kept, to say what was edited.
	maxQuoted = 120
	// unlistedID is the id of the gap for links that GitHub did not list.
	unlistedID = "linked-by-hand"
)

func (s *session) agenda() criteria.Agenda { return criteria.Read(criteria.Inputs{Sources: s.sources}) }

// inputsKey names all that a check's result depends on, but for the base branch
// moving on. An edit that leaves the criteria alone leaves it alone.
func (s *session) inputsKey() string {
	parts := []string{s.pull.Head, s.pull.BaseRef, strconv.FormatBool(s.pull.Draft)}
	agenda := s.agenda()
	for _, item := range agenda.Items {
		parts = append(parts, item.Ref(), item.Hash, string(item.Kind))
	}
	for _, gap := range agenda.Gaps {
		parts = append(parts, gap.ID)
	}
	for _, claim := range s.record.Claims {
		parts = append(parts, claim.Hash, claim.Test)
	}
	return evidence.Digest(parts...)
}

// reconcile holds the record's report against the requirements as they now are.
// A criterion that is gone loses its evidence, and one that the report lacks is a gap.
func (s *session) reconcile(ctx context.Context) error {
	agenda, rec := s.agenda(), s.record
	stands, binds := map[string]bool{}, map[string]bool{}
	var judged []evidence.Criterion
	for _, item := range agenda.Items {
		stands[item.Hash] = true
		if item.Kind != criteria.PartOf {
			binds[item.Hash] = true
			judged = append(judged, evidence.Criterion{ID: item.ID, Source: item.Source, Hash: item.Hash, Text: markdown.Clip(item.Text, maxQuoted)})
		}
	}
	unread := func(c evidence.Criterion) bool {
		return s.hasSource(c.Source) && !slices.Contains(agenda.Sources, c.Source)
	}
	dropCriteria(rec.Report, func(c evidence.Criterion) bool {
		return strings.Contains(c.Source, "#") && !stands[c.Hash] && !unread(c)
	})
	rec.Gaps = s.gaps(agenda)

	var gone []evidence.Criterion
	for _, c := range rec.Judged {
		if unread(c) {
			judged = append(judged, c)
		} else if !binds[c.Hash] {
			gone = append(gone, c)
		}
	}
	rec.Changed = slices.DeleteFunc(rec.Changed, func(f evidence.Finding) bool { return binds[f.Hash] })
	if err := s.flagChanged(ctx, gone, stands); err != nil {
		return err
	}
	if !slices.EqualFunc(rec.Judged, judged, func(a, b evidence.Criterion) bool { return a.Hash == b.Hash }) {
		rec.Read = s.reading.At
	}
	rec.Judged, rec.Linked = judged, s.reading.Linked
	return nil
}

func (s *session) hasSource(name string) bool {
	return slices.ContainsFunc(s.sources, func(source criteria.Source) bool { return source.Name == name })
}

// dropCriteria removes criteria from a report, with their findings. A criterion
// that names a finding of any other kind does not take it along.
func dropCriteria(r *evidence.Report, gone func(evidence.Criterion) bool) {
	rules := []evidence.Rule{evidence.CriterionFailed, evidence.CriterionUntraced, evidence.CriterionShallow}
	for _, c := range r.Criteria {
		if gone(c) && c.Finding != "" {
			r.Findings = slices.DeleteFunc(r.Findings, func(f evidence.Finding) bool { return f.ID == c.Finding && slices.Contains(rules, f.Rule) })
		}
	}
	r.Criteria = slices.DeleteFunc(r.Criteria, gone)
}

// gaps lists what the record's report does not cover of the agenda, and does not say so.
func (s *session) gaps(agenda criteria.Agenda) []evidence.Gap {
	report, gaps := s.record.Report, slices.Clone(agenda.Gaps)
	for _, item := range agenda.Items {
		judged := slices.ContainsFunc(report.Criteria, func(c evidence.Criterion) bool {
			return c.Hash == item.Hash && (!c.Later || item.Kind == criteria.PartOf)
		})
		if !judged && report.Stop == nil {
			gaps = append(gaps, evidence.Gap{
				ID: evidence.Digest("unjudged", item.Hash), What: "the criterion " + item.Ref(), Counts: item.Kind != criteria.PartOf,
				Why: "the last check did not judge this wording; `/verify rerun` checks again",
			})
		}
	}
	if s.reading.Unlisted != "" {
		gaps = append(gaps, evidence.Gap{ID: unlistedID, What: "whether issues are linked by hand", Why: s.reading.Unlisted, Counts: s.reading.Outage})
	}
	if was := s.record.BaseRef; was != s.pull.BaseRef {
		gaps = append(gaps, evidence.Gap{
			ID: evidence.Digest("retargeted", s.pull.Head), What: "the change as it applies to " + s.pull.BaseRef, Counts: true,
			Why: "the last check held it against " + was + "; `/verify rerun` checks again",
		})
	}
	return slices.DeleteFunc(gaps, func(gap evidence.Gap) bool {
		return gap.ID != "" && slices.ContainsFunc(report.NotVerified, func(g evidence.Gap) bool { return g.ID == gap.ID && g.Counts == gap.Counts })
	})
}

// flagChanged adds a finding for each criterion that no longer binds the change,
// unless GitHub shows that this was not its author's doing.
func (s *session) flagChanged(ctx context.Context, gone []evidence.Criterion, stands map[string]bool) error {
	found, culprits := &evidence.Report{}, map[string]string{}
	for _, c := range gone {
		edited := c.Source
		if !s.hasSource(c.Source) || stands[c.Hash] {
			edited = s.sources[0].Name // the link to the issue is what changed
		}
		if _, known := culprits[edited]; !known {
			culprit, err := s.culprit(ctx, edited)
			if err != nil {
				return err
			}
			culprits[edited] = culprit
		}
		if who := culprits[edited]; who != "" {
			found.Findings = append(found.Findings, evidence.Finding{
				ID: evidence.Digest(string(evidence.CriterionChanged), c.Source, c.Hash), Hash: c.Hash,
				Rule: evidence.CriterionChanged, New: true, Criterion: c.Ref(),
				Message: fmt.Sprintf("%s edited or dropped the criterion %s (%q) after it was first judged", who, c.Ref(), c.Text),
				Remedy:  "restore the criterion, or have an owner accept the change",
			})
		}
	}
	if len(found.Findings) == 0 {
		return nil
	}
	if p, err := s.policy(ctx); err == nil { // without the policy, the findings block
		p.Apply(found, time.Now())
	}
	s.record.Changed = append(s.record.Changed, found.Findings...)
	return nil
}

// culprit words who edited a source since it was last read, or gives "" if that
// was only others than the pull request's author.
func (s *session) culprit(ctx context.Context, source string) (string, error) {
	repo, number := s.issueAt(source)
	editors, err := repo.Editors(ctx, number, s.record.Read.Add(-clockSkew))
	switch {
	case interrupted(ctx, err):
		return "", err
	case slices.ContainsFunc(editors, func(u github.User) bool { return u.Is(strings.TrimSuffix(s.pull.Author.Login, "[bot]")) }):
		return "the pull request's author", nil
	case len(editors) == 0:
		return "someone (GitHub does not say who)", nil
	}
	return "", nil
}
