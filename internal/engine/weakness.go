package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// age tells whether the base has a weakness too.
type age int

const (
	older age = iota
	introduced
	// undated is for a site that the change does not edit and the base's tests did not settle. It counts as new.
	undated
)

// weakSpot is one place where no test would notice a guard's loss. It makes one
// finding, however many seams lead there.
type weakSpot struct {
	rule  evidence.Rule
	since age
	// site and proof are those of the first seam.
	site      wiring.Site
	proof     mutation.Proof
	seams     []string
	survivors []evidence.MutantKind
	evidence  []string
}

type weaknesses []*weakSpot

func (w *weaknesses) add(rule evidence.Rule, since age, site wiring.Site, proof mutation.Proof, ids []string) {
	kinds := survivors(proof)
	i := slices.IndexFunc(*w, func(spot *weakSpot) bool {
		return spot.site.Line == site.Line && spot.site.File == site.File && spot.site.Guard == site.Guard &&
			spot.rule == rule && spot.since == since && slices.Equal(spot.survivors, kinds)
	})
	if i < 0 {
		i, *w = len(*w), append(*w, &weakSpot{rule: rule, since: since, site: site, proof: proof, survivors: kinds})
	}
	spot := (*w)[i]
	if !slices.Contains(spot.seams, site.Seam) {
		spot.seams = append(spot.seams, site.Seam)
	}
	spot.evidence = append(spot.evidence, ids...)
}

func (w *weakSpot) finding() evidence.Finding {
	site := w.site
	message, remedy := w.explain()
	if w.proof.Unstarted > 0 {
		message += "; " + phrase.Count(w.proof.Unstarted, "test", "tests") + " that might get there could not start"
	}
	if w.since == undated {
		message += "; the base's tests could not tell whether this is older than the change"
	}
	return evidence.Finding{
		ID: evidence.Digest(string(w.rule), site.ID), Hash: site.Hash,
		Rule: w.rule, File: site.File, Line: site.Line, New: w.since != older, Message: message, Remedy: remedy,
		Guard: site.Guard, Seam: site.Seam, Path: site.Path, Evidence: w.evidence,
	}
}

var ifMutated = map[evidence.MutantKind]string{
	evidence.Dead:      "never runs",
	evidence.Ignored:   "has its refusal ignored",
	evidence.NoReturn:  "refuses but execution goes on",
	evidence.FailOpen:  "fails and that counts as allowed",
	evidence.Unawaited: "is not awaited",
}

// explain says what is unproven, and which test is missing.
func (w *weakSpot) explain() (message, remedy string) {
	guard, seams := w.site.Guard, phrase.Some(w.seams)
	refusal := "the refusal"
	if w.site.Refusal != "" {
		refusal += " (" + w.site.Refusal + ")"
	}
	effect := "nothing after the check runs"
	if w.site.Effect != "" {
		effect = w.site.Effect + " does not run"
	}
	addTest := fmt.Sprintf("add a test that calls %s with input that %s refuses, and asserts %s and that %s", seams, guard, refusal, effect)
	if w.rule == evidence.GuardUnreached {
		return fmt.Sprintf("no test reaches %s through %s", guard, seams), addTest
	}
	var kinds []string
	for _, kind := range w.survivors {
		kinds = append(kinds, string(kind))
	}
	first := w.survivors[0]
	message = fmt.Sprintf("no test through %s fails when %s %s (survived: %s)", seams, guard, cmp.Or(ifMutated[first], "is sabotaged"), phrase.Some(kinds))
	switch test := w.proof.RefusedIn; {
	case test == "":
		// A test of the happy path may well miss what the guard hands on, such as the user.
		message = fmt.Sprintf("no test through %s sees %s refuse, so none would fail if it let everything through (survived: %s)", seams, guard, phrase.Some(kinds))
		remedy = fmt.Sprintf("tests such as %s get there, but none sees a refusal: %s", w.proof.ReachedBy, addTest)
	case first == evidence.FailOpen:
		remedy = fmt.Sprintf("add a test that calls %s while %s itself returns an error, and asserts that %s", seams, guard, effect)
	case first == evidence.NoReturn:
		remedy = fmt.Sprintf("%s sees %s but not what follows it: also assert there that %s", test, refusal, effect)
	default:
		remedy = fmt.Sprintf("%s makes the guard refuse and passes either way: assert there %s, with input that only %s refuses", test, refusal, guard)
	}
	return message, remedy
}
