package checks

import (
	"fmt"

	"github.com/org/verify-action/internal/markdown"
)

// Review gives the review that offers the report's repair. Each suggestion's
// Body is a suggestion block, and rest is the patch that goes on top of them all.
// It is round so many of at most limit.
func (v View) Review(suggestions []ReviewComment, rest string, round, limit int) Review {
	p := newPage(maxBody)
	p.add(fmt.Sprintf("### Verify — a tested repair (round %d of at most %d)", round, limit))
	v.proof(p)
	p.add(howToApply(len(suggestions), rest != ""))
	if rest != "" {
		addPatch(p, rest)
	}
	review := Review{Body: p.end("")}
	for i, s := range suggestions {
		s.Body = fmt.Sprintf("Part %d of %d of a tested repair; apply all parts.\n\n%s", i+1, len(suggestions)+min(len(rest), 1), s.Body)
		if len(suggestions) == 1 && rest == "" {
			s.Body = "A tested repair.\n\n" + suggestions[0].Body
		}
		review.Comments = append(review.Comments, s)
	}
	return review
}

func howToApply(suggestions int, rest bool) string {
	const together = "Only the whole was tested, so the parts belong together: "
	parts := count(suggestions, "suggestion", "suggestions")
	switch {
	case suggestions == 0:
		return "GitHub cannot show it as suggestions. Save this patch and run `git apply` on it at the repository's root."
	case rest:
		return together + "commit the " + parts + " of this review, then pull, save this patch and run `git apply` on it at the repository's root."
	case suggestions > 1:
		return together + "commit the " + parts + " of this review as one batch."
	}
	return "Commit the suggestion of this review, and Verify checks again."
}

// repair adds the report's repair, if it has one, with its whole patch.
func (v View) repair(p *page) {
	if len(v.Report.Repairs) > 0 {
		p.add("#### Tested repair")
		v.proof(p)
		addPatch(p, v.Report.Repairs[0].Patch)
	}
}

// proof says what the check of the repaired tree showed.
func (v View) proof(p *page) {
	repair := v.Report.Repairs[0]
	var checked string
	if repair.Verdict != "" { // a new contract lock is recorded, and no check follows
		checked = fmt.Sprintf("A full check of the patched tree %s gave %s.", code(short(repair.Tree)), code(string(repair.Verdict)))
	}
	p.add(join(" ", "Made by "+code(repair.By)+".", checked))
	p.section("", each(first(repair.Shown), sentence), "\n")
}

func addPatch(p *page, patch string) {
	// Markdown keeps neither a carriage return nor a control character.
	if markdown.Printable(patch) != patch || !p.add(markdown.Block("diff", patch)) {
		p.add("The patch cannot be shown here byte for byte. The JSON report holds the whole repair, " +
			"in place of any suggestions: `jq -j '.repairs[0].patch' report.json | git apply`.")
	}
}
