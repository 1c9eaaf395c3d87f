package evidence

import "slices"

// Verdict is the one-word result of a check or a loop.
type Verdict string

// The verdicts.
const (
	UnsafeChange    Verdict = "unsafe-change"
	BuilderError    Verdict = "builder-error"
	BudgetExhausted Verdict = "budget-exhausted"
	Stuck           Verdict = "stuck"
	Unverified      Verdict = "unverified"
	VerifierError   Verdict = "verifier-error"
	NeedsHuman      Verdict = "needs-human"
	ShallowProof    Verdict = "shallow-proof"
	Verified        Verdict = "verified"
	NothingToVerify Verdict = "nothing-to-verify"
)

// Verdicts lists every verdict in order of precedence: the first that applies wins.
func Verdicts() []Verdict {
	return []Verdict{
		UnsafeChange, BuilderError, BudgetExhausted, Stuck, Unverified,
		VerifierError, NeedsHuman, ShallowProof, Verified, NothingToVerify,
	}
}

// Good reports whether nothing counts against a change with this verdict.
func (v Verdict) Good() bool { return v == Verified || v == NothingToVerify }

// Counts reports whether the finding moves the report's verdict.
func (r *Report) Counts(f Finding) bool {
	return (f.New || r.All) && f.Dismissed == nil && f.Rule.LeadsTo() != ""
}

// Judge works the verdict out from the rest of the report and stores it.
func (r *Report) Judge() Verdict {
	r.Verdict = r.judge(true)
	return r.Verdict
}

// Blocks reports whether the policy lets this report stop the change.
func (r *Report) Blocks() bool {
	return r.Mode != Observe && !r.judge(false).Good()
}

func (r *Report) judge(withWarnings bool) Verdict {
	applies := map[Verdict]bool{Verified: r.provesSomething(), ShallowProof: r.hasGap()}
	if r.Stop != nil {
		if r.Stop.Verdict.Good() || !slices.Contains(Verdicts(), r.Stop.Verdict) {
			applies[VerifierError] = true
		}
		applies[r.Stop.Verdict] = true
	}
	idle := map[string]bool{}
	for _, f := range r.Findings {
		if r.Counts(f) && (withWarnings || !f.Warn) {
			applies[f.Rule.LeadsTo()] = true
		} else {
			idle[f.ID] = true
		}
	}
	for _, d := range r.Decisions {
		if d.Finding == "" || !idle[d.Finding] {
			applies[d.Status.leadsTo()] = true
		}
	}
	for _, v := range Verdicts() {
		if applies[v] {
			return v
		}
	}
	return NothingToVerify
}

func (r *Report) provesSomething() bool {
	for _, g := range r.Guards {
		if slices.ContainsFunc(g.Sites, func(s Site) bool { return s.Status == SiteProven }) {
			return true
		}
	}
	return slices.ContainsFunc(r.Criteria, func(c Criterion) bool { return c.Status == StatusVerified }) ||
		slices.ContainsFunc(r.Probes, Probe.held)
}

// hasGap reports whether something that matters did not run, and no owner has accepted that.
func (r *Report) hasGap() bool {
	if slices.ContainsFunc(r.NotVerified, func(g Gap) bool { return g.Counts && g.Dismissed == nil }) {
		return true
	}
	for _, g := range r.Guards {
		for _, s := range g.Sites {
			accepted := func(gap Gap) bool { return gap.Dismissed != nil && gap.File == s.File && gap.Line == s.Line }
			if s.Status == SiteInconclusive && !slices.ContainsFunc(r.NotVerified, accepted) {
				return true
			}
		}
	}
	return false
}
