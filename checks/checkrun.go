package checks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/markdown"
)

const (
	// maxAnnotations keeps a check run within four requests.
	maxAnnotations = 200
	maxTitle       = 255
	maxMessage     = 4000
)

// Run gives the finished check run.
func (v View) Run() Run {
	run := Run{
		Conclusion: v.conclusion(), Title: v.Title(), Summary: v.Summary(maxBody),
		DetailsURL: v.DetailsURL, Annotations: v.Annotations(),
	}
	if !v.Report.Verdict.Good() && v.Commands {
		run.Buttons = []Button{
			{ID: "rerun", Label: "Check again", Description: "Run all again, with no cached result"},
			{ID: "repair", Label: "Try a repair", Description: "Offer a tested fix as suggestions"},
		}
	}
	return run
}

// conclusion is never neutral for a report that blocks: neutral satisfies a required check.
func (v View) conclusion() string {
	switch r := v.Report; {
	case r.Verdict.Good():
		return "success"
	case !r.Blocks():
		return "neutral"
	case r.Verdict == evidence.NeedsHuman:
		return "action_required"
	}
	return "failure"
}

// Annotations marks the lines of the findings that the change brought, worst first.
func (v View) Annotations() []Annotation {
	var notes []Annotation
	for _, f := range slices.SortedStableFunc(slices.Values(v.Report.Findings), worstFirst) {
		path := v.rooted(f.File)
		if !f.New && !v.Report.All || f.Dismissed != nil || path == "" || len(notes) == maxAnnotations {
			continue
		}
		message := join("\n", f.Message, prefixed("Remedy: ", f.Remedy), prefixed("Id: ", f.ID))
		notes = append(notes, Annotation{
			Path: path, Line: max(f.Line, 1), Level: v.level(f),
			Title:   markdown.Clip(markdown.Line(string(f.Rule)), maxTitle),
			Message: markdown.Clip(cmp.Or(markdown.Printable(message), "a finding"), maxMessage),
		})
	}
	return notes
}

func (v View) level(f evidence.Finding) string {
	switch {
	case !v.Report.Counts(f):
		return "notice"
	case f.Warn || v.Report.Mode == evidence.Observe:
		return "warning"
	}
	return "failure"
}

// Started gives a check run in progress. hidden is Markdown that the run keeps as its text.
func Started(hidden string) Run {
	return Run{Title: "Checking", Summary: "Verify is checking this commit.", Text: hidden}
}

// Shared gives a passing run as one that fails, because its commit is also the
// head of another pull request, which is blocked.
func Shared(run Run, other int) Run {
	run.Conclusion, run.Title = "failure", fmt.Sprintf("This commit is blocked in pull request %d", other)
	run.Summary = fmt.Sprintf("This commit is also the head of #%d, where Verify blocks it, and GitHub shows one check for both. "+
		"Settle that one, or push another commit.\n\n%s", other, run.Summary)
	return run
}

// Cancelled gives a check run that ended with no verdict.
func Cancelled(why, hidden string) Run {
	return Run{Conclusion: "cancelled", Title: "Cancelled", Summary: join(" ", "The check was cancelled.", sentence(why)), Text: hidden}
}
