// Package html writes a report as one page that loads nothing and runs no script.
package html

import (
	_ "embed"
	"html/template"
	"io"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/phrase"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	styles string

	pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
		"styles": func() template.CSS { return template.CSS(styles) },
		"tone":   tone,
		"at":     phrase.Position,
		"short":  func(hash string) string { return hash[:min(len(hash), 10)] },
		"route":  func(r evidence.Route) string { return routes[r] },
	}).Parse(pageSource))
)

// Write writes the page.
func Write(w io.Writer, r *evidence.Report) error { return pageTemplate.Execute(w, newPage(r)) }

// page is a report sorted for the template.
type page struct {
	*evidence.Report
	Lead string
	// Open holds the findings that count against the change, and Aside the rest.
	Open, Aside    []evidence.Finding
	Executed, Read []evidence.Evidence
	Tallies        []tally
}

type tally struct {
	Good, All int
	What      string
}

func newPage(r *evidence.Report) page {
	p := page{Report: r, Lead: leads[r.Verdict], Tallies: tallies(r)}
	if r.Stop != nil {
		p.Lead = r.Stop.Reason
	}
	for _, f := range r.Findings {
		if r.Counts(f) {
			p.Open = append(p.Open, f)
		} else {
			p.Aside = append(p.Aside, f)
		}
	}
	for _, e := range r.Evidence {
		if e.Kind == evidence.CallPath {
			p.Read = append(p.Read, e)
		} else {
			p.Executed = append(p.Executed, e)
		}
	}
	return p
}

func tallies(r *evidence.Report) []tally {
	sites, mutants, criteria := tally{What: "sites proven"}, tally{What: "mutants killed"}, tally{What: "criteria verified"}
	count := func(t *tally, good bool) {
		if t.All++; good {
			t.Good++
		}
	}
	for _, g := range r.Guards {
		for _, s := range g.Sites {
			count(&sites, s.Status == evidence.SiteProven)
			for _, m := range s.Mutants {
				if m.Outcome != evidence.NotViable {
					count(&mutants, m.Outcome == evidence.Killed)
				}
			}
		}
	}
	for _, c := range r.Criteria {
		if !c.Later {
			count(&criteria, c.Status == evidence.StatusVerified)
		}
	}
	return slices.DeleteFunc([]tally{criteria, sites, mutants}, func(t tally) bool { return t.All == 0 })
}

// tone gives the style class of a verdict, a status or an outcome.
func tone(word any) string {
	switch word {
	case evidence.Verified, evidence.StatusVerified, evidence.SiteProven, evidence.Killed, evidence.Accepted,
		evidence.Refuted, evidence.Repaired:
		return "good"
	case evidence.ShallowProof, evidence.NeedsHuman, evidence.StatusShallow, evidence.SiteWeak, evidence.SiteUnreached,
		evidence.SiteInconclusive, evidence.Survived, evidence.Unreached, evidence.Crashed, evidence.TimedOut, evidence.Open:
		return "warn"
	case evidence.Unverified, evidence.UnsafeChange, evidence.BuilderError, evidence.VerifierError, evidence.BudgetExhausted,
		evidence.Stuck, evidence.StatusFailed, evidence.StatusUntraced, evidence.SiteBroken, evidence.Rejected, evidence.Confirmed:
		return "bad"
	}
	return "plain"
}

var leads = map[evidence.Verdict]string{
	evidence.Verified:        "Tests that were run prove what is listed here, and nothing counts against the change.",
	evidence.NothingToVerify: "Nothing was proven, and nothing counts against the change.",
	evidence.ShallowProof:    "The code may be right, but no test would notice if it were not.",
	evidence.NeedsHuman:      "An owner has to decide before this change can pass.",
	evidence.Unverified:      "Something is wrong or has no test.",
}

var routes = map[evidence.Route]string{
	evidence.RouteTag:      "in a tag",
	evidence.RouteTestName: "by the test's name",
	evidence.RouteNamed:    "in the criterion",
	evidence.RouteOwner:    "with /verify link",
}
