// Package text writes a report for a terminal, the way a compiler would.
package text

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/phrase"
)

// Write writes a check's report. The verdict comes last, where the eye ends up.
func Write(w io.Writer, r *evidence.Report, style Style) error {
	p := &page{Style: style}
	p.sites(r)
	p.criteria(r)
	p.probes(r)
	p.findings(r)
	p.notVerified(r)
	p.decisions(r)
	p.repairs(r)
	p.verdict(r)
	return p.writeTo(w)
}

// WriteGuards writes the report of an analysis that ran no test.
func WriteGuards(w io.Writer, r *evidence.Report, style Style) error {
	p := &page{Style: style}
	sites := 0
	for _, g := range r.Guards {
		p.spans(span{bold, g.Name}, span{faint, map[bool]string{true: " (declared)"}[g.Declared]})
		for _, s := range g.Sites {
			sites++
			p.spans(span{plain, "  " + phrase.Position(s.File, s.Line) + "  " + cmp.Or(path(s.Path), s.Seam)},
				span{red, map[bool]string{true: "  broken"}[s.Status == evidence.SiteBroken]})
			if s.Unknown != "" {
				p.spans(span{faint, "    unknown: " + s.Unknown})
			}
		}
	}
	p.findings(r)
	p.notVerified(r)
	p.gap()
	p.line(bold, "%s at %s, %s. No test was run: verify check --all proves them.",
		phrase.Count(len(r.Guards), "guard", "guards"), phrase.Count(sites, "site", "sites"), phrase.Count(counted(r), "finding", "findings"))
	return p.writeTo(w)
}

func (p *page) sites(r *evidence.Report) {
	colors := map[evidence.SiteStatus]color{evidence.SiteProven: green, evidence.SiteBroken: red}
	started := false
	for _, g := range r.Guards {
		for _, s := range g.Sites {
			if !started {
				started = true
				p.heading("Guards")
			}
			p.spans(span{cmp.Or(colors[s.Status], yellow), fmt.Sprintf("  %-12s ", s.Status)},
				span{plain, g.Name + " at " + s.Seam + "  "}, span{faint, phrase.Position(s.File, s.Line)})
			if outcomes := outcomes(s); outcomes != "" {
				p.line(faint, "%15s%s", "", outcomes)
			}
		}
	}
}

// outcomes puts a site's mutants on one line, those with the same end together.
func outcomes(s evidence.Site) string {
	var ends []string
	kinds := map[string][]string{}
	for _, m := range s.Mutants {
		end := string(m.Outcome)
		if m.KilledBy != "" {
			end += " by " + m.KilledBy
		}
		if kinds[end] == nil {
			ends = append(ends, end)
		}
		kinds[end] = append(kinds[end], string(m.Kind))
	}
	for i, end := range ends {
		ends[i] = strings.Join(kinds[end], ", ") + ": " + end
	}
	if s.Status == evidence.SiteUnreached {
		return ""
	}
	return strings.Join(ends, "; ")
}

func (p *page) criteria(r *evidence.Report) {
	colors := map[evidence.CriterionStatus]color{evidence.StatusVerified: green, evidence.StatusFailed: red}
	if len(r.Criteria) > 0 {
		p.heading("Criteria")
	}
	for _, c := range r.Criteria {
		p.spans(span{cmp.Or(colors[c.Status], yellow), fmt.Sprintf("  %-12s ", c.Standing())},
			span{plain, c.ID + " " + c.Text + "  "}, span{faint, c.Source})
		for _, link := range c.Links {
			p.line(faint, "%15s%s, claimed by %s: %s", "", link.Test, link.By, link.Why)
		}
	}
}

func (p *page) probes(r *evidence.Report) {
	colors := map[string]color{"ok": green, "breaking": red}
	if len(r.Probes) > 0 {
		p.heading("Contracts")
	}
	for _, probe := range r.Probes {
		p.spans(span{cmp.Or(colors[probe.Outcome], yellow), fmt.Sprintf("  %-12s ", probe.Outcome)}, span{plain, probe.Contract + "/" + probe.Name})
	}
}

func (p *page) notVerified(r *evidence.Report) {
	if len(r.NotVerified) > 0 {
		p.heading("Not verified")
	}
	for _, g := range r.NotVerified {
		what := g.What
		if g.File != "" {
			what = phrase.Position(g.File, g.Line) + ": " + what
		}
		why := strings.Split(strings.TrimSpace(g.Why), "\n")
		p.line(plain, "  %s: %s", what, why[0])
		for _, line := range why[1:] {
			p.line(faint, "       | %s", line)
		}
		if g.Dismissed != nil {
			p.line(faint, "    set aside by %s: %s", g.Dismissed.By, g.Dismissed.Reason)
		} else if g.Counts && r.Stop == nil {
			p.line(faint, "    id:   %s", g.ID)
		}
	}
}

func (p *page) decisions(r *evidence.Report) {
	if len(r.Decisions) > 0 {
		p.heading("Decisions for an owner")
	}
	for _, d := range r.Decisions {
		p.line(plain, "  %-12s %s  %s", d.Status, d.ID, d.Question)
	}
}

func counted(r *evidence.Report) int {
	n := 0
	for _, f := range r.Findings {
		if r.Counts(f) {
			n++
		}
	}
	return n
}

func (p *page) verdict(r *evidence.Report) {
	var facts []string
	if n := counted(r); n > 0 {
		facts = append(facts, phrase.Count(n, "finding", "findings"))
	}
	var sites, proven, verified int
	for _, g := range r.Guards {
		for _, s := range g.Sites {
			if sites++; s.Status == evidence.SiteProven {
				proven++
			}
		}
	}
	for _, c := range r.Criteria {
		if c.Status == evidence.StatusVerified {
			verified++
		}
	}
	if sites > 0 {
		facts = append(facts, fmt.Sprintf("%d of %s proven", proven, phrase.Count(sites, "site", "sites")))
	}
	if len(r.Criteria) > 0 {
		facts = append(facts, fmt.Sprintf("%d of %s verified", verified, phrase.Count(len(r.Criteria), "criterion", "criteria")))
	}
	if r.Stop != nil {
		reason, _, _ := strings.Cut(r.Stop.Reason, "\n")
		facts = append(facts, reason)
	}
	if len(facts) == 0 && r.Verdict == evidence.NothingToVerify {
		facts = []string{map[bool]string{true: "no guard was found", false: "the change affects no guard and has no criteria"}[r.All]}
	}
	if !r.Verdict.Good() && !r.Blocks() {
		facts = append(facts, map[bool]string{true: "observing", false: "warnings only"}[r.Mode == evidence.Observe]+", so nothing is blocked")
	}
	p.gap()
	p.spans(span{verdictColor(r.Verdict), string(r.Verdict)}, span{plain, strings.TrimSuffix(": "+strings.Join(facts, "; "), ": ")})
}
