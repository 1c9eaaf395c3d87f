package lab

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/contracts"
	"github.com/org/verify-action/internal/contracts/probe"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/wiring"
)

const probeUnit = "contracts"

// addProbes lets criteria be traced to probes as they are to tests.
func (b *benches) addProbes() {
	job := b.job.Contracts
	text, _ := fs.ReadFile(b.tests.Files, job.EditedIn) // a policy outside the tree has no comments to read
	b.tests.Head = append(b.tests.Head, probeTests(job.Edited, job.EditedIn, strings.Split(string(text), "\n"))...)
	bench := &criteria.Bench{Head: probeRunner{b.lab, b.job.Head.Dir}, Blind: true}
	if base := b.job.Base; base != nil {
		bench.Base = func() (criteria.Runner, error) { return probeRunner{b.lab, base.Dir}, nil }
		text, _ := fs.ReadFile(b.tests.BaseFiles, job.EditedIn)
		if old, err := policy.Parse(job.EditedIn, text); err == nil {
			b.tests.Base = append(b.tests.Base, probeTests(old.Contracts, job.EditedIn, strings.Split(string(text), "\n"))...)
		}
	}
	b.byUnit[probeUnit] = bench
}

func probeID(c policy.Contract, p policy.Probe) string { return "probe " + c.Name + "." + p.Name.Text }

func probeTests(all policy.Contracts, file string, lines []string) []wiring.Test {
	var tests []wiring.Test
	for _, c := range all {
		for _, p := range c.Probes {
			line := p.Name.Line
			test := wiring.Test{ID: probeID(c, p), Name: p.Name.Text, Unit: probeUnit, File: file, Line: line, EndLine: line}
			if p.Verifies != "" {
				test.Comments = append(test.Comments, wiring.Comment{Line: line, Text: "verifies: " + p.Verifies})
			}
			// The comment on the name's line, and those directly above it.
			for n := line; n >= 1 && n <= len(lines); n-- {
				before, comment, found := strings.Cut(" "+lines[n-1], " #")
				if n < line && (!found || strings.TrimSpace(before) != "") {
					break
				}
				test.Comments = append(test.Comments, wiring.Comment{Line: n, Text: strings.TrimSpace(comment)})
			}
			p.Name.Line = 0
			test.Hash = evidence.Digest(fmt.Sprint(p))
			tests = append(tests, test)
		}
	}
	return tests
}

// probeRunner runs a probe as a test, which passes if the response meets its expect.
type probeRunner struct {
	*lab
	dir string
}

func (probeRunner) Mutants() []mutation.Mutant { return nil }

// Run starts the service afresh and sends the earlier probes too, on whose
// effects this one may rest.
func (r probeRunner) Run(ctx context.Context, trial mutation.Trial) (mutation.Result, error) {
	r.seen.Unsteady = true
	for _, c := range r.job.Contracts.Edited {
		for i, p := range c.Probes {
			if probeID(c, p) == trial.Test {
				c.Probes = c.Probes[:i+1]
				status, output := probeStatus(p, probe.Run(ctx, r.dir, r.env, c)[i])
				return mutation.Result{Test: trial.Test, Unit: probeUnit, Status: status, Output: output, Command: "verify contract check --all"}, ctx.Err()
			}
		}
	}
	return mutation.Result{Test: trial.Test, Status: mutation.NotRun, Output: "there is no such probe"}, nil
}

func probeStatus(p policy.Probe, answer probe.Answer) (mutation.Status, string) {
	value, err := contracts.Decode(answer.Body)
	switch violations := contracts.Pinned(probe.Expect(p), value); {
	case answer.Failure != "":
		return mutation.NotRun, answer.Failure
	case answer.Refusal != "":
		return mutation.Failed, answer.Refusal
	case err != nil:
		return mutation.Failed, "the response is not JSON"
	case len(violations) > 0:
		return mutation.Failed, violations[0].String()
	}
	return mutation.Passed, ""
}
