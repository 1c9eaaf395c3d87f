package text

import (
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/phrase"
)

// outputLines is how many of a failing test's last lines are shown.
const outputLines = 12

// findings writes those that concern the change in full, and the rest a line each.
func (p *page) findings(r *evidence.Report) {
	var older, dismissed []evidence.Finding
	for _, f := range r.Findings {
		switch {
		case f.Dismissed != nil:
			dismissed = append(dismissed, f)
		case !f.New && !r.All:
			older = append(older, f)
		default:
			p.finding(r, f)
		}
	}
	if len(older) > 0 {
		p.heading("Older gaps, which do not count against this change")
	}
	for _, f := range older {
		p.line(plain, "  %s: %s: %s", phrase.Position(f.File, f.Line), f.Rule, f.Message)
	}
	if len(dismissed) > 0 {
		p.heading("Set aside")
	}
	for _, f := range dismissed {
		p.line(plain, "  %s: %s: by %s: %s", phrase.Position(f.File, f.Line), f.Rule, f.Dismissed.By, f.Dismissed.Reason)
	}
}

func (p *page) finding(r *evidence.Report, f evidence.Finding) {
	rule := span{verdictColor(f.Rule.LeadsTo()), string(f.Rule)}
	if f.Warn {
		rule = span{yellow, rule.text + " (warning)"}
	}
	where := phrase.Position(f.File, f.Line)
	if where != "" {
		where += ": "
	}
	p.gap()
	p.spans(span{bold, where}, rule, span{plain, ": " + f.Message})
	if f.Source != "" {
		p.line(faint, "%6d | %s", f.Line, f.Source)
	}
	for _, e := range r.Evidence {
		if e.Kind == evidence.TestRun && f.Rule.LeadsTo() == evidence.Unverified && slices.Contains(f.Evidence, e.ID) && e.Output != "" {
			lines := strings.Split(strings.TrimSpace(e.Output), "\n")
			for _, line := range lines[max(0, len(lines)-outputLines):] {
				p.line(faint, "       | %s", line)
			}
		}
	}
	if len(f.Path) > 1 {
		p.line(plain, "    path: %s", path(f.Path))
	}
	if f.Remedy != "" {
		p.line(plain, "    fix:  %s", f.Remedy)
	}
	p.line(faint, "    id:   %s", f.ID)
}

func path(steps []evidence.Step) string {
	names := make([]string, len(steps))
	for i, step := range steps {
		names[i] = step.Name
	}
	return strings.Join(names, " → ")
}

func verdictColor(v evidence.Verdict) color {
	switch v {
	case "":
		return bold
	case evidence.Verified, evidence.NothingToVerify:
		return green
	case evidence.ShallowProof, evidence.NeedsHuman:
		return yellow
	default:
		return red
	}
}
