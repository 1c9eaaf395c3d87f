package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/markdown"
)

// maxSteps bounds the call path, the links and the mutants of one entry.
const maxSteps = 12

func first[T any](items []T) []T { return items[:min(len(items), maxSteps)] }

func (v View) finding(f evidence.Finding) string {
	var warning string
	if f.Warn {
		warning = "(warning)"
	}
	return join("\n",
		join(" ", "**"+text(string(f.Rule))+"**", warning, v.position(f.File, f.Line), sentence(f.Message)),
		callPath(f.Path),
		join(" ", prefixed("Remedy: ", sentence(f.Remedy)), prefixed("Id: ", code(f.ID))),
	)
}

func callPath(steps []evidence.Step) string {
	if len(steps) < 2 {
		return ""
	}
	return "Path: " + strings.Join(each(first(steps), func(s evidence.Step) string { return code(s.Name) }), " → ")
}

// question gives an open decision with its evidence, its options and who can answer.
func (v View) question(d evidence.Decision) string {
	var f evidence.Finding
	if at := slices.IndexFunc(v.Report.Findings, func(f evidence.Finding) bool { return f.ID == d.Finding }); at >= 0 {
		f = v.Report.Findings[at]
	}
	lines := []string{
		join(" ", "**"+cmp.Or(sentence(d.Question), "A question")+"**", prefixed("Asked by ", markdown.Mention(d.AskedBy))),
		prefixed("Evidence: ", join(" ", text(string(f.Rule)), v.position(f.File, f.Line), code(f.Source))),
		callPath(f.Path),
		prefixed("Remedy: ", sentence(f.Remedy)),
	}
	switch {
	case d.Status == evidence.Unavailable:
		lines = append(lines, "Unavailable: nobody can be asked. "+sentence(d.Reason))
	case v.Commands:
		who := cmp.Or(strings.Join(each(first(d.Owners), markdown.Mention), ", "), "Anyone with write access")
		lines = append(lines, fmt.Sprintf("%s can answer with %s or %s, or accept all that are shown by removing the label `%s`.",
			who, code("/verify accept "+d.ID+" reason"), code("/verify reject "+d.ID+" reason"), Label))
	default:
		lines = append(lines, "Id: "+code(d.ID))
	}
	return join("\n", lines...)
}

// settled lists answers, each with its question, and what was set aside without one.
func (v View) settled() []string {
	var entries []string
	answered := map[string]bool{}
	for _, d := range v.Report.Decisions {
		if d.Status.Waits() {
			continue
		}
		answered[d.ID] = true
		var when string
		if !d.At.IsZero() {
			when = "on " + d.At.UTC().Format(time.DateOnly)
		}
		outcome := join(" ", "**"+string(d.Status)+"**", prefixed("by ", markdown.Mention(d.By)), when)
		entries = append(entries, outcome+prefixed(": ", sentence(d.Reason))+"\nQuestion: "+text(d.Question))
	}
	for _, f := range v.Report.Findings {
		if f.Dismissed != nil && !answered[f.ID] {
			entries = append(entries, fmt.Sprintf("**set aside** by %s: %s\n%s", markdown.Mention(f.Dismissed.By),
				sentence(f.Dismissed.Reason), join(" ", v.position(f.File, f.Line), sentence(f.Message))))
		}
	}
	return entries
}

func (v View) criterion(c evidence.Criterion) string {
	standing := "**" + text(c.Standing()) + "**"
	if c.Waived != nil {
		standing = "**waived by " + markdown.Mention(c.Waived.By) + "**"
	}
	lines := []string{join(" ", standing, code(c.Ref()), text(c.Text))}
	for _, link := range first(c.Links) {
		if link.Status == evidence.StatusUntraced {
			continue // a tag that was refused, which has a finding of its own
		}
		lines = append(lines, fmt.Sprintf("%s%s (linked by %s)", code(link.Test), prefixed(" ", text(link.Why)), text(link.By)))
		for _, s := range first(link.Missed) {
			lines = append(lines, "It missed a sabotage at "+v.position(s.File, s.Line)+": "+sentence(s.Change))
		}
	}
	if c.Hint != nil {
		lines = append(lines, fmt.Sprintf("Probably %s; if so, add %s to it.", code(c.Hint.Test), code(c.Hint.Tag)))
	}
	return join("\n", lines...)
}

func (v View) gap(g evidence.Gap) string {
	entry := join(" ", text(g.What)+":", sentence(g.Why), v.position(g.File, g.Line))
	switch {
	case g.Dismissed != nil:
		return entry + " Accepted by " + markdown.Mention(g.Dismissed.By) + "."
	case g.Counts:
		return join(" ", entry, prefixed("Id: ", code(g.ID)))
	}
	return entry
}

func (v View) sites() []string {
	var entries []string
	for _, g := range v.Report.Guards {
		for _, s := range g.Sites {
			site := fmt.Sprintf("**%s** %s from %s at %s", text(string(s.Status)), code(g.Name), code(s.Seam), v.position(s.File, s.Line))
			entries = append(entries, join("\n", site, strings.Join(each(first(s.Mutants), mutant), ", ")))
		}
	}
	return entries
}

func mutant(m evidence.Mutant) string {
	return join(" ", code(string(m.Kind)), text(string(m.Outcome)), prefixed("by ", code(m.KilledBy)))
}

func hypothesis(h evidence.Hypothesis) string {
	return join(" ", "**"+text(string(h.Status))+"**", sentence(h.Claim), sentence(h.Why))
}

// evidence lists what was executed, or else what was only read from source.
func (v View) evidence(executed bool) []string {
	var entries []string
	for _, e := range v.Report.Evidence {
		if (e.Kind != evidence.CallPath) == executed {
			entries = append(entries, join("\n",
				join(" ", sentence(e.Claim), v.position(e.File, e.Line), prefixed("at ", code(short(e.Commit)))),
				prefixed("Ran: ", code(e.Command)), prefixed("Reproduce: ", code(e.Reproduce)),
			))
		}
	}
	return entries
}
