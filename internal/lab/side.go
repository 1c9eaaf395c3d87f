package lab

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

// side is the head or the base, in one language.
type side struct {
	study *study
	name  string
	tree  Tree
	code  *wiring.Map
	// suite is nil until open has succeeded, and err says why it did not.
	suite mutation.Suite
	err   error
	// first holds the results of the suite's baseline.
	first []mutation.Result
	// together holds, by unit, the suite's runs of all tests on the original code.
	together map[string][][]mutation.Result
}

func (s *side) analyse(ctx context.Context, request wiring.Request) error {
	request.Dir, request.Files, request.Links = s.tree.Dir, s.tree.Files, s.tree.Links
	request.Memo = filepath.Join(s.study.lab.job.Work, s.name+"-memo")
	code, err := s.study.language.Analyze(ctx, request)
	if err == nil {
		s.code = code
	}
	return err
}

// open instruments the side's sites and builds the units' tests, in place of any
// suite that it had. changed is the plan's Changed.
func (s *side) open(ctx context.Context, sites []wiring.Site, units []string, changed map[string][]mutation.Lines) error {
	s.close()
	l, language := s.study.lab, s.study.language
	l.progress(fmt.Sprintf("building the %s's %s tests", s.name, language.Name))
	tests := l.job.Policy.Tests
	plan := mutation.Plan{
		Dir: s.tree.Dir, Origin: l.job.Origin,
		Work: filepath.Join(l.job.Work, s.name+"-"+strings.TrimPrefix(language.Extensions[0], ".")),
		Env:  l.env, Tags: tests.Tags, Serial: tests.Serial,
		Map: s.code, Sites: sites, Units: sortedSet(units), Changed: changed,
	}
	if s == s.study.head && l.job.Base != nil {
		plan.BaseFiles = l.job.Base.Files
	}
	for _, pattern := range tests.Skip {
		plan.Skip = append(plan.Skip, string(pattern))
	}
	var suite mutation.Suite
	if s.err = cmp.Or(context.Cause(ctx), os.MkdirAll(plan.Work, 0o700)); s.err == nil {
		suite, s.err = language.Open(ctx, plan)
	}
	if s.err != nil {
		s.err, l.seen.Unsteady = cmp.Or(context.Cause(ctx), s.err), true
		return s.err
	}
	s.suite, s.together = suite, map[string][][]mutation.Result{}
	return nil
}

// baseline runs tests with no mutant: those named, or with nil all that were built.
func (s *side) baseline(ctx context.Context, tests []string) ([]mutation.Result, error) {
	l := s.study.lab
	l.progress(fmt.Sprintf("running the %s's %s tests", s.name, s.study.language.Name))
	results, err := s.suite.Baseline(ctx, tests)
	s.first = results
	for _, r := range results {
		l.seen.Reads = append(l.seen.Reads, r.Reads...)
	}
	l.seen.Reads = sortedSet(l.seen.Reads)
	if err != nil {
		l.seen.Unsteady = true
		return results, cmp.Or(context.Cause(ctx), err)
	}
	return results, nil
}

func (s *side) prover(baseline []mutation.Result) *mutation.Prover {
	return mutation.NewProver(s.suite, lessPlaceholders(baseline, s.code.Tests), s.study.lab.job.Policy.Tests.Serial)
}

// lessPlaceholders leaves out the skipped tests that would get to no site if they ran.
func lessPlaceholders(results []mutation.Result, tests []wiring.Test) []mutation.Result {
	byID := map[string]wiring.Test{}
	for _, t := range tests {
		byID[t.ID] = t
	}
	kept := where(results, func(r mutation.Result) bool { return r.Status != mutation.Skipped || !byID[r.Test].Placeholder })
	for i, r := range kept {
		kept[i].Subtests = lessPlaceholders(r.Subtests, byID[r.Test].Subtests)
	}
	return kept
}

// prove settles some sites. waiting is the number of those that are still to come after them.
func (s *side) prove(ctx context.Context, prover *mutation.Prover, sites []wiring.Site, waiting int) map[string]mutation.Proof {
	proofs, more := map[string]mutation.Proof{}, ""
	if waiting > 0 {
		more = ", with " + phrase.Count(waiting, "site", "sites") + " to follow"
	}
	for _, proof := range prover.Prove(ctx, sites, func(done, total int) {
		s.study.lab.progress(fmt.Sprintf("trying mutants on the %s%s: %d of %d", s.name, more, done, total))
	}) {
		proofs[proof.Site] = proof
	}
	return proofs
}

// unproven gives the proofs of sites whose tests could not be run at all.
func unproven(sites []wiring.Site, err error) map[string]mutation.Proof {
	proofs := map[string]mutation.Proof{}
	for _, site := range sites {
		proofs[site.ID] = mutation.Proof{
			Site: site.ID, Status: evidence.SiteInconclusive, Why: "its tests could not run: " + err.Error(),
		}
	}
	return proofs
}

func (s *side) close() {
	if s != nil && s.suite != nil {
		_ = s.suite.Close() // the worker ends whatever is left
		s.suite = nil
	}
}
