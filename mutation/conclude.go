package mutation

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/wiring"
)

// conclude turns the attempts on one site into its proof. reaching holds the
// tests that the baseline credits with reaching it.
func (p *Prover) conclude(ctx context.Context, site wiring.Site, reaching []Result, attempts []*attempt) Proof {
	proof := Proof{Site: site.ID}
	doubt := p.witness(ctx, &proof, reaching)
	if !slices.ContainsFunc(reaching, func(r Result) bool { return r.Reach[site.ID].Refused }) && slices.ContainsFunc(reaching, func(r Result) bool { return r.Reach[site.ID].Doubled }) {
		proof.DoubledIn = proof.RefusedIn
	}
	for _, r := range p.baseline {
		if r.Status == NotRun && slices.Contains(site.Units, r.Unit) {
			proof.Unstarted++
		}
	}
	if proof.ReachedBy == "" {
		unrun := p.unrun(site)
		proof.Why, proof.Transient = cmp.Or(causeOf(ctx), doubt, unrun, site.Unsure), unrun != ""
	}
	if !slices.ContainsFunc(attempts, func(a *attempt) bool { return a.mutant.NotViable == "" }) {
		// Such a site may have no record of its reach either.
		proof.Why = "no mutant could be made there"
		if len(attempts) > 0 {
			proof.Why += ": " + attempts[0].mutant.NotViable
		}
	}
	for _, a := range attempts {
		if !a.killed && slices.ContainsFunc(a.spoiled, func(r Result) bool { return r.Status != Crashed }) {
			proof.Transient = true
		}
		if tried, why := p.outcome(ctx, a, proof); tried.Outcome != "" {
			proof.Mutants = append(proof.Mutants, tried)
		} else {
			proof.Why = cmp.Or(proof.Why, why)
		}
	}
	proof.excuseNoReturn()
	proof.Status = proof.status()
	if proof.Status != evidence.SiteInconclusive {
		proof.Why = ""
	}
	return proof
}

func causeOf(ctx context.Context) string {
	if err := context.Cause(ctx); err != nil {
		return err.Error()
	}
	return ""
}

// witness looks for a trusted test that comes through the seam, and prefers one
// that sees a refusal. It gives the reason why another could not be used.
func (p *Prover) witness(ctx context.Context, proof *Proof, reaching []Result) (doubt string) {
	for _, wantRefusal := range []bool{true, false} {
		for _, r := range reaching {
			if r.Reach[proof.Site].stopped() != wantRefusal {
				continue
			}
			alone := p.control(ctx, r).result
			reach, reached := alone.Reach[proof.Site]
			switch why := p.distrust(r.Test, ""); {
			case why != "":
				doubt = r.Test + " " + why
			case reach.Unsure:
				doubt = r.Test + " gets there, but whether through the seam could not be told"
			case reached && alone.Status == Passed:
				proof.ReachedBy = r.Test
				if reach.stopped() {
					proof.RefusedIn = r.Test
				}
			}
			if proof.RefusedIn != "" || proof.ReachedBy != "" && !wantRefusal {
				return doubt
			}
		}
	}
	return doubt
}

// unrun says which tests that might reach the site could not run, if any.
func (p *Prover) unrun(site wiring.Site) string {
	var unrun []Result
	for _, r := range p.baseline {
		if r.Unit != "" && !slices.Contains(site.Units, r.Unit) {
			continue
		}
		parts := appendUnrun(nil, r)
		if len(parts) > 0 && p.unaware != nil && p.unaware(r.Test, site) {
			parts = slices.DeleteFunc(parts, func(part Result) bool { return part.Status == Skipped })
		}
		unrun = append(unrun, parts...)
	}
	if len(unrun) == 0 {
		return ""
	}
	first := slices.MinFunc(unrun, func(a, b Result) int { return cmp.Compare(a.Test, b.Test) })
	why := fmt.Sprintf("no test that ran gets there, and %d could not run, such as %s (%s)", len(unrun), first.Test, first.Status)
	if output := phrase.Ends(first.Output, 400); output != "" {
		why += ": " + output
	}
	return why
}

// absentService matches the errors of Go, Python and Node for a server or a program that is not there.
var absentService = regexp.MustCompile(`(?i)connection refused|no such host|network is unreachable|(could not|cannot|can't|failed to) connect to|` +
	`dial unix|name resolution|name or service not known|executable file not found|ECONNREFUSED|ENOTFOUND|EAI_AGAIN`)

// lacksService reports whether a test failed for want of something outside the tree, so that the rest of it never ran.
func (r Result) lacksService() bool {
	return (r.Status == Failed || r.Status == Crashed) && absentService.MatchString(r.Output)
}

func appendUnrun(unrun []Result, r Result) []Result {
	if r.Status == Skipped || r.Status == NotRun || r.Status == TimedOut || r.lacksService() {
		return append(unrun, r)
	}
	for _, sub := range r.Subtests {
		unrun = appendUnrun(unrun, sub)
	}
	return unrun
}

// outcome gives the mutant's outcome, or else why it has none.
func (p *Prover) outcome(ctx context.Context, a *attempt, proof Proof) (Tried, string) {
	tried := Tried{Mutant: evidence.Mutant{Kind: a.mutant.Kind}, Change: a.mutant.Change}
	decide := func(outcome evidence.Outcome, r Result) {
		tried.Outcome, tried.Test, tried.Command, tried.Output = outcome, r.Test, r.Command, r.Output
	}
	switch {
	case a.mutant.NotViable != "":
		tried.Outcome, tried.Detail = evidence.NotViable, a.mutant.NotViable
	case a.killed:
		decide(evidence.Killed, *a.suspect)
		tried.KilledBy = a.killer(p.control(ctx, a.test).result, *a.suspect)
	case len(a.queue) > 0 || a.suspect != nil:
		return tried, causeOf(ctx)
	case len(a.spoiled) > 0:
		r := a.spoiled[0]
		outcome, known := map[Status]evidence.Outcome{Crashed: evidence.Crashed, TimedOut: evidence.TimedOut}[r.Status]
		if !known {
			return tried, fmt.Sprintf("%s could not run under the %s mutant (%s)", r.Test, a.mutant.Kind, r.Status)
		}
		decide(outcome, r)
		tried.Detail = fmt.Sprintf("under the %s mutant %s %s, which is no kill", a.mutant.Kind, r.Test, strings.ReplaceAll(string(r.Status), "-", " "))
	case len(a.missed) > 0 && proof.ReachedBy != "":
		decide(evidence.Survived, a.missed[0])
	case a.doubt != "":
		return tried, a.doubt
	case proof.ReachedBy != "":
		decide(evidence.Survived, Result{})
	case proof.Why == "":
		tried.Outcome = evidence.Unreached
	}
	return tried, ""
}

// excuseNoReturn takes a crash after a lost return to mean that the code cannot
// run on without the guard's data. No test could turn that into a kill.
func (proof *Proof) excuseNoReturn() {
	if !slices.ContainsFunc(proof.Mutants, func(m Tried) bool { return m.Outcome == evidence.Killed }) {
		return
	}
	for i := range proof.Mutants {
		if m := &proof.Mutants[i]; m.Kind == evidence.NoReturn && m.Outcome == evidence.Crashed {
			m.Outcome, m.Detail = evidence.NotViable, "with no return, the code after the refusal crashes in "+m.Test
		}
	}
}

// status also fills in Why where the outcomes are the reason for doubt.
func (proof *Proof) status() evidence.SiteStatus {
	count := map[evidence.Outcome]int{}
	for _, m := range proof.Mutants {
		count[m.Outcome]++
		if m.Outcome == evidence.Crashed || m.Outcome == evidence.TimedOut {
			proof.Why = cmp.Or(proof.Why, m.Detail)
		}
	}
	switch {
	case count[evidence.Survived] > 0:
		return evidence.SiteWeak
	case proof.Why != "":
		return evidence.SiteInconclusive
	case count[evidence.Killed] > 0:
		return evidence.SiteProven
	}
	return evidence.SiteUnreached
}
