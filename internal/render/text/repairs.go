package text

import (
	"cmp"
	"strings"

	"github.com/org/verify-action/evidence"
)

// maxPatchLines is how much of a repair's patch is shown.
const maxPatchLines = 80

// repairs writes the verifier's hypotheses, the loop's rounds and the tested repair.
func (p *page) repairs(r *evidence.Report) {
	if len(r.Hypotheses) > 0 {
		p.heading("The verifier's hypotheses")
	}
	for _, h := range r.Hypotheses {
		p.line(plain, "  %-10s %s", h.Status, strings.TrimSpace(h.Criterion+" "+h.Claim))
		p.line(plain, "  %-10s %s: %s", "", cmp.Or(h.File, h.Run, "no test"), h.Why)
	}
	if len(r.Rounds) > 0 {
		p.heading("Rounds")
	}
	for _, round := range r.Rounds {
		p.round(round)
	}
	for _, repair := range r.Repairs {
		if repair.Verdict == "" {
			p.heading("A new contract lock")
		} else {
			p.heading("A tested repair, after which the verdict is " + string(repair.Verdict))
		}
		p.line(plain, "  by: %s", repair.By)
		p.patch(repair.Patch)
	}
}

func (p *page) round(round evidence.Round) {
	edited := cmp.Or(strings.Join(round.Changed, ", "), "no edit")
	p.line(plain, "  %d  %s: %s -> %s", round.Number, cmp.Or(round.Agent, "builder"), edited, cmp.Or(string(round.Verdict), "not checked"))
	if round.Dropped != "" {
		p.line(plain, "     dropped: %s", round.Dropped)
	}
	for _, action := range round.Actions {
		if review := action.Review; review.Answered < review.Asked {
			p.line(plain, "     %d of %d on the panel answered; the review of %s was %s", review.Answered, review.Asked, action.What, review.Status)
		}
		p.patch(action.Patch)
	}
}

func (p *page) patch(patch string) {
	shown := 0
	for line := range strings.Lines(patch) {
		if shown++; shown > maxPatchLines {
			p.line(plain, "  … and %d more lines, which --format json gives", strings.Count(patch, "\n")-maxPatchLines)
			return
		}
		p.line(map[byte]color{'+': green, '-': red}[line[0]], "  %s", strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
	}
}
