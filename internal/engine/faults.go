package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/compare"
	"github.com/org/verify-action/internal/lab"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// study is one language's part of a check.
type study struct {
	*check
	*lab.Study
	maps *compare.Maps
	// faulty holds the guards that have a static finding, and whether one is new.
	faulty map[string]bool
}

// reportStudy reports one language. undeclared holds the policy's guards that the
// head's policy drops.
func (k *check) reportStudy(seen *lab.Study, undeclared map[string]bool) {
	s := &study{check: k, Study: seen, maps: compare.New(seen.Head, seen.Base, k.Policy.Ignores), faulty: map[string]bool{}}
	s.reportProblems()
	s.reportFaults(append(s.maps.Faults(), s.deleted()...), undeclared)
	s.reportLoosened()
	s.reportHidden()
	s.reportRenames()
	s.reportActivated()
	if unproven := s.reportSites(); unproven || len(s.Head.Problems) > 0 {
		k.report.NotVerified = append(k.report.NotVerified, s.Head.Unbuilt...)
	}
	s.reportFailures()
	for _, gap := range slices.Concat(s.Head.Gaps, s.Gaps) {
		if gap.File == "" || !k.Policy.Ignores(gap.File) && (k.job.All || slices.Contains(k.job.Changed, gap.File)) {
			k.addGap(gap)
		}
	}
}

// deleted gives a fault for each declared guard that the change deletes outright.
func (s *study) deleted() []compare.Fault {
	var faults []compare.Fault
	for _, g := range s.Policy.Guards {
		name := g.Guard.Text
		if s.Base == nil || s.Base.Resolved[name] == "" || s.Head.Resolved[name] != "" ||
			s.Renamed[name] != "" || len(s.maps.NewProblems()) > 0 {
			continue
		}
		old := s.Base.Resolved[name]
		f := wiring.Fault{
			Rule: evidence.GuardUnwired, Guard: old, Declared: true, File: s.Policy.File, Line: g.Guard.Line, Hash: evidence.Digest(old),
			Message: "the policy declares " + old + ", and the change deletes it",
			Remedy:  "restore the guard, or remove its entry from the policy for an owner to accept",
		}
		if i := slices.IndexFunc(s.Base.Sites, func(site wiring.Site) bool { return site.Guard == old }); i >= 0 {
			site := s.Base.Sites[i]
			f.File, f.Line, f.Seam = site.File, site.Line, site.Seam
		}
		faults = append(faults, compare.Fault{Fault: f, New: true})
	}
	return faults
}

// reportFaults reports the static faults and the removed guards. Where one loss
// could be called either, a guard that the policy still declares, or that dead
// code still calls, is unwired, and any other is removed.
func (s *study) reportFaults(faults []compare.Fault, undeclared map[string]bool) {
	losses := compare.Distinct(slices.Concat(s.maps.Removed(), s.Thinned, s.maps.Weakened()))
	dropped := map[string]bool{}
	for name := range undeclared {
		if s.Base != nil {
			dropped[s.Base.Resolved[name]] = true
		}
	}
	var reported []compare.Fault
	for _, f := range faults {
		lost := slices.ContainsFunc(losses, func(loss compare.Shift) bool {
			return slices.ContainsFunc(loss.Seams, func(seam string) bool { return s.maps.Tells(f, loss, seam) })
		})
		if f.Rule == evidence.GuardUnwired && !f.Called && (!f.Declared || dropped[f.Guard]) && !s.job.All && (lost || s.within(f.Guard, losses)) ||
			f.Rule == evidence.GuardBypassed && !f.Declared && lost || !s.job.Covers(f.File, f.Line) {
			continue
		}
		reported = append(reported, f)
	}
	for _, f := range foldTwins(foldLate(foldWays(s.foldRoutes(reported)))) {
		s.faulty[f.Guard] = s.faulty[f.Guard] || f.New
		if f.New || s.job.All {
			s.guard(f.Guard, f.Declared)
		}
		command := "verify guards"
		if f.Introduced {
			command = "verify check" // it takes the base to show
		}
		s.addFinding(evidence.Finding{
			ID: faultID(f), Hash: f.Hash,
			Rule: f.Rule, File: f.File, Line: f.Line, New: f.New, Message: f.Message, Remedy: f.Remedy,
			Guard: f.Guard, Seam: f.Seam, Path: f.Path, Fix: f.Fix,
			Evidence: []string{s.addEvidence(evidence.Evidence{
				Kind: evidence.CallPath, Claim: f.Message, File: f.File, Line: f.Line, Command: command, Reproduce: command,
			})},
		})
	}
	for _, loss := range losses {
		if !s.maps.Explained(loss, reported) && s.job.Covers(loss.Site.File, loss.Site.Line) {
			s.addFinding(removalFinding(loss))
		}
	}
}

func faultID(f compare.Fault) string { return evidence.Digest(string(f.Rule), f.Guard, f.Seam, f.Key) }

func (s *study) reportRenames() {
	for _, g := range s.Policy.Guards {
		if name := s.Renamed[g.Guard.Text]; name != "" {
			s.addFinding(renameFinding(s.Policy.File, g.Guard, name))
		}
	}
}

func renameFinding(file string, old policy.Name, name string) evidence.Finding {
	return evidence.Finding{
		ID: evidence.Digest(string(evidence.GuardRenamed), old.Text), Hash: evidence.Digest(name),
		Rule: evidence.GuardRenamed, File: file, Line: old.Line, New: true, Guard: name,
		Message: fmt.Sprintf("the declared guard %s is now %s, and was checked under that name", old.Text, name),
		Remedy:  fmt.Sprintf("in %s, write guard: %s", file, name),
	}
}

// reportProblems gives one finding for code that does not compile: later errors
// mostly follow from the first.
func (s *study) reportProblems() {
	ignored := func(p wiring.Problem) bool { return s.Policy.Ignores(p.File) }
	problems := s.maps.NewProblems()
	isNew := len(problems) > 0
	if !isNew {
		problems = slices.DeleteFunc(slices.Clone(s.Head.Problems), ignored)
	}
	if len(problems) == 0 {
		return
	}
	first := problems[0]
	message := fmt.Sprintf("the %s code does not compile: %s", s.Language, first.Message)
	if len(problems) > 1 {
		message += fmt.Sprintf(" (and %d more)", len(problems)-1)
	}
	if !isNew && !s.job.All {
		s.addGap(evidence.Gap{
			What: "guards in and around " + cmp.Or(first.File, "the code"), File: first.File, Line: first.Line,
			Why: message + "; the base has this error too", Counts: s.touches(problems),
		})
		return
	}
	s.addFinding(evidence.Finding{
		ID: evidence.Digest(string(evidence.TestsFailed), "build", first.File), Hash: evidence.Digest(first.Message),
		Rule: evidence.TestsFailed, File: first.File, Line: first.Line, New: isNew, Build: true,
		Message: message, Remedy: "mend this error and check again; guards in that code cannot be judged until then",
	})
}

// touches reports whether the change edits a folder that holds one of the problems.
func (s *study) touches(problems []wiring.Problem) bool {
	return slices.ContainsFunc(problems, func(p wiring.Problem) bool {
		dir := p.File[:strings.LastIndexByte(p.File, '/')+1]
		return slices.ContainsFunc(s.job.Changed, func(file string) bool { return strings.HasPrefix(file, dir) && !lab.Prose(file) })
	})
}

// failedSpec gives the first spec that has failed in a suite of them, or else the test itself.
func failedSpec(test wiring.Test, r mutation.Result) wiring.Test {
	if test.Frame == "" {
		return test
	}
	for _, spec := range test.Subtests {
		if result, _ := mutation.Find(r.Subtests, spec.ID); result.Status == mutation.Failed || result.Status == mutation.Crashed {
			return spec
		}
	}
	return test
}

func (s *study) reportFailures() {
	for _, r := range s.Failures {
		f := evidence.Finding{
			ID: evidence.Digest(string(evidence.TestsFailed), r.Test), Rule: evidence.TestsFailed, New: true,
			Message: fmt.Sprintf("%s does not pass with this change (%s)", r.Test, r.Status),
			Remedy:  "mend the code or the test; to see it fail, run " + r.Command,
		}
		if i := slices.IndexFunc(s.Head.Tests, func(t wiring.Test) bool { return t.ID == r.Test }); i >= 0 {
			test := failedSpec(s.Head.Tests[i], r)
			f.File, f.Line, f.Hash = test.File, test.Line, test.Hash
		}
		f.Evidence = []string{s.addEvidence(evidence.Evidence{
			Kind: evidence.TestRun, Claim: f.Message, File: f.File, Line: f.Line,
			Test: r.Test, Command: r.Command, Reproduce: r.Command, Output: r.Output,
		})}
		s.addFinding(f)
	}
}
