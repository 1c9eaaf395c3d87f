package checks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
)

// Title gives the verdict and its main numbers as one line of plain text.
func (v View) Title() string {
	r := v.Report
	var proven, verified int
	for _, g := range r.Guards {
		proven += len(slices.DeleteFunc(slices.Clone(g.Sites), func(s evidence.Site) bool { return s.Status != evidence.SiteProven }))
	}
	for _, c := range r.Criteria {
		if c.Status == evidence.StatusVerified {
			verified++
		}
	}
	return string(v.verdict()) + prefixed(": ", join(", ",
		count(len(v.findings(true)), "finding", "findings"),
		count(len(r.Waiting()), "decision for an owner", "decisions for an owner"),
		count(len(v.countingGaps()), "thing not checked", "things not checked"),
		count(proven, "guard site proven", "guard sites proven"),
		count(verified, "criterion verified", "criteria verified"),
	))
}

// verdict is the report's, if that is one.
func (v View) verdict() evidence.Verdict {
	if slices.Contains(evidence.Verdicts(), v.Report.Verdict) {
		return v.Report.Verdict
	}
	return evidence.VerifierError
}

// head gives the verdict, the next step, and why a bad verdict does not block.
func (v View) head() string {
	r := v.Report
	sign := cmp.Or(map[evidence.Verdict]string{
		evidence.Verified: "✅", evidence.NothingToVerify: "✅", evidence.NeedsHuman: "✋", evidence.ShallowProof: "⚠️",
	}[r.Verdict], "❌")
	var note string
	switch {
	case r.Verdict.Good() || r.Blocks():
	case r.Mode == evidence.Observe:
		note = "Verify only observes here, so this does not block the merge."
	default:
		note = "The policy only warns about this, so it does not block the merge."
	}
	return join("\n\n", fmt.Sprintf("### %s Verify — %s", sign, v.Title()), "**Next:** "+v.nextStep(), note)
}

func (v View) nextStep() string {
	r := v.Report
	findings := v.findings(true)
	rejected := slices.IndexFunc(r.Decisions, func(d evidence.Decision) bool { return d.Status == evidence.Rejected })
	switch {
	case r.Verdict == evidence.NothingToVerify && len(v.settled()) == 0:
		return "nothing. The change affects no guard and has no acceptance criterion to check."
	case r.Verdict.Good():
		return "nothing. No finding counts against this change."
	case r.Stop != nil && (r.Verdict != evidence.Unverified || len(findings) == 0):
		return join(" ", "Verify stopped:", sentence(r.Stop.Reason), v.offer("Once that is mended, `/verify rerun` checks again."))
	case rejected >= 0:
		return "change what an owner rejected: " + sentence(r.Decisions[rejected].Reason)
	case r.Verdict == evidence.NeedsHuman:
		return "an owner needs to answer below."
	case len(r.Repairs) > 0 && r.Repairs[0].Verdict == "":
		return "commit the new contract lock, for an owner to accept."
	case len(r.Repairs) > 0:
		return "apply the tested repair, with which the verdict is " + code(string(r.Repairs[0].Verdict)) + "."
	case len(findings) > 0:
		f := findings[0]
		return join(" ", sentence(cmp.Or(f.Remedy, f.Message)), prefixed("See ", v.position(f.File, f.Line)))
	}
	return join(" ", "let the checks run that could not.", v.offer("An owner can accept a gap with `/verify accept ID reason`."))
}

// offer gives a sentence about a command where commands are heard.
func (v View) offer(sentence string) string {
	if !v.Commands {
		return ""
	}
	return sentence
}
