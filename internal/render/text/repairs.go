package text

import (
	"strings"

	"github.com/org/verify-action/evidence"
)

// repairs writes the verifier's hypotheses, the loop's rounds and the tested repair.
func (p *page) repairs(r *evidence.Report) {
	if len(r.Hypotheses) > 0 {
		p.heading("The verifier's hypotheses")
	}
	for _, h := range r.Hypotheses {
		p.line(plain, "  %-12s %s", h.Status, h.Claim)
	}
	if len(r.Rounds) > 0 {
		p.heading("Rounds")
	}
	for _, round := range r.Rounds {
		p.line(plain, "  %d  %s", round.Number, round.Verdict)
	}
	for _, repair := range r.Repairs {
		p.heading("A tested repair, after which the verdict is " + string(repair.Verdict))
		for line := range strings.Lines(repair.Patch) {
			p.line(map[byte]color{'+': green, '-': red}[line[0]], "  %s", strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		}
	}
}
