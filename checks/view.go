package checks

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/markdown"
)

const (
	// maxBody is GitHub's limit for a comment, a review and a check run's summary,
	// in bytes, less room for a marker.
	maxBody = 65535 - 256
	// maxField bounds each text that is taken from a report.
	maxField = 700
)

// View is a report as one place on GitHub shows it. Only Report must be set.
type View struct {
	Report *evidence.Report
	// Dir is the checked folder below the repository's root.
	Dir string
	// BlobURL is the head commit's page, as https://github.com/o/r/blob/SHA. With
	// it, positions are links.
	BlobURL string
	// DetailsURL is the page of the whole report.
	DetailsURL string
	// Commands says that /verify comments are heard, so that the text offers them.
	Commands bool
}

// Markdown gives the whole report, as a check run's summary shows it.
func Markdown(r *evidence.Report) string { return View{Report: r}.Summary(math.MaxInt) }

// Summary gives the whole report in at most limit bytes.
func (v View) Summary(limit int) string {
	p := newPage(limit)
	p.add(v.head())
	p.list("Decisions", each(v.Report.Waiting(), v.question), math.MaxInt)
	p.list("Findings", each(v.findings(true), v.finding), math.MaxInt)
	p.list("Criteria", each(v.Report.Criteria, v.criterion), math.MaxInt)
	p.list("Not verified", each(v.Report.NotVerified, v.gap), math.MaxInt)
	p.list("Settled", v.settled(), math.MaxInt)
	p.list("Guards", v.sites(), math.MaxInt)
	v.repair(p)
	p.folded("Findings that do not count against this change", each(v.findings(false), v.finding))
	p.folded("Hypotheses of the verifier agent", each(v.Report.Hypotheses, hypothesis))
	p.folded("Executed", v.evidence(true))
	p.folded("Only read from source", v.evidence(false))
	return p.end(v.foot())
}

// Comment gives the pull request's comment. It leads with the verdict and the
// next step, and leaves to the check run what would not fit on one screen.
func (v View) Comment() string {
	p := newPage(maxBody)
	p.add(v.head())
	p.list("Decisions", each(v.Report.Waiting(), v.question), math.MaxInt)
	p.list("Findings", each(v.findings(true), v.finding), 5)
	p.list("Criteria", each(v.worstCriteriaFirst(), v.criterion), 8)
	p.list("Not verified", each(v.countingGaps(), v.gap), 3)
	p.list("Settled", v.settled(), 3)
	p.folded("Guards", v.sites())
	return p.end(v.foot())
}

// Quiet reports whether the report is not worth a comment of its own.
func (v View) Quiet() bool {
	return v.Report.Verdict == evidence.NothingToVerify && len(v.settled()) == 0
}

// findings lists those that count and have no decision, worst first, or else
// those that are old or only reported.
func (v View) findings(counting bool) []evidence.Finding {
	decided := map[string]bool{}
	for _, d := range v.Report.Waiting() {
		decided[d.Finding] = true
	}
	found := slices.DeleteFunc(slices.Clone(v.Report.Findings), func(f evidence.Finding) bool {
		return v.Report.Counts(f) != counting || f.Dismissed != nil || counting && decided[f.ID]
	})
	slices.SortStableFunc(found, worstFirst)
	return found
}

func worstFirst(a, b evidence.Finding) int {
	rank := func(f evidence.Finding) int {
		return slices.Index(evidence.Verdicts(), cmp.Or(f.Rule.LeadsTo(), evidence.Verified))
	}
	return cmp.Or(falseFirst(a.Warn, b.Warn), rank(a)-rank(b))
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func (v View) worstCriteriaFirst() []evidence.Criterion {
	done := func(c evidence.Criterion) bool {
		return c.Later || c.Status == evidence.StatusVerified || c.Status == evidence.StatusWaived
	}
	return slices.SortedStableFunc(slices.Values(v.Report.Criteria), func(a, b evidence.Criterion) int {
		return falseFirst(done(a), done(b))
	})
}

func (v View) countingGaps() []evidence.Gap {
	return slices.DeleteFunc(slices.Clone(v.Report.NotVerified), func(g evidence.Gap) bool { return !g.Counts || g.Dismissed != nil })
}

// rooted gives a path of the report from the repository's root, or "" for one
// that lies outside it.
func (v View) rooted(file string) string {
	rooted := path.Join(v.Dir, file)
	if file == "" || path.IsAbs(file) || strings.HasPrefix(rooted+"/", "../") {
		return ""
	}
	return rooted
}

// position gives a file and a line, as a link where that can be.
func (v View) position(file string, line int) string {
	rooted := v.rooted(file)
	label, anchor := cmp.Or(rooted, file), ""
	if line > 0 && file != "" {
		label, anchor = fmt.Sprintf("%s:%d", label, line), fmt.Sprintf("#L%d", line)
	}
	if v.BlobURL == "" || rooted == "" || len(rooted) > maxField {
		return code(label)
	}
	segments := each(strings.Split(rooted, "/"), url.PathEscape)
	return fmt.Sprintf("[%s](%s/%s%s)", code(label), v.BlobURL, strings.Join(segments, "/"), anchor)
}

func (v View) foot() string {
	var parts []string
	if r := v.Report; r.Head != "" && r.Base != "" {
		parts = append(parts, fmt.Sprintf("Checked %s against %s", code(short(r.Head)), code(short(r.Base))))
	}
	if v.DetailsURL != "" {
		parts = append(parts, fmt.Sprintf("[Full report](%s)", v.DetailsURL))
	}
	if v.Commands {
		parts = append(parts, "`/verify help` lists the commands")
	}
	if len(parts) == 0 {
		return ""
	}
	return "<sub>" + strings.Join(parts, " · ") + "</sub>"
}

func short(hash string) string { return hash[:min(len(hash), 7)] }

func text(s string) string { return markdown.Text(markdown.Clip(s, maxField)) }

func code(s string) string { return markdown.Code(markdown.Clip(s, maxField)) }

// sentence gives text with one full stop, or nothing for nothing.
func sentence(s string) string {
	if s = text(s); s == "" || strings.ContainsAny(s[len(s)-1:], ".?!") {
		return s
	}
	return s + "."
}

func each[T any](items []T, render func(T) string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = render(item)
	}
	return lines
}

// join puts sep between the parts that are not empty.
func join(sep string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), sep)
}

// prefixed gives prefix and s, or nothing if s is empty.
func prefixed(prefix, s string) string {
	if s == "" {
		return ""
	}
	return prefix + s
}

// count gives "1 finding" or "2 findings", and nothing for none.
func count(n int, one, many string) string {
	switch n {
	case 0:
		return ""
	case 1:
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
