package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/contracts"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/internal/policy"
)

// LockPath gives the place in a tree of the contract lock: beside the policy.
func (c *Change) LockPath() string {
	if strings.HasPrefix(c.Policy.File, "../") && c.ownPolicy == "" {
		return policy.LockPath
	}
	return c.Checkout.Prefix + policy.LockPath
}

// planContracts finds the lock. Like the policy it comes from the base, and
// locally from the head under All or when the base has none.
func (k *check) planContracts(ctx context.Context) {
	job := &k.job.Contracts
	if edited, err := k.editedPolicy(ctx); err == nil {
		job.Edited, job.EditedIn = edited.Contracts, edited.File
	}
	if len(k.Policy.Contracts) == 0 {
		return
	}
	err := fs.ErrNotExist
	if k.Judge != "" && (k.Options.Hosted || !k.Options.All) {
		job.Lock, err = k.Store.ReadFile(ctx, k.Judge, k.LockPath())
	}
	if errors.Is(err, fs.ErrNotExist) && !k.Options.Hosted {
		job.Lock, err = k.Store.ReadFile(ctx, k.Tree, k.LockPath())
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("there is no lock; run verify contract snapshot and commit it")
	} else if err == nil {
		k.lock, err = contracts.ParseLock(job.Lock)
	}
	k.lockErr = err
}

// reportContracts judges the answers that the lab recorded.
func (k *check) reportContracts(ctx context.Context) {
	k.explainLockChange(ctx)
	if k.lockErr != nil {
		k.addGap(evidence.Gap{What: "the contracts", File: k.Relative(k.LockPath()), Why: k.lockErr.Error(), Counts: true})
		return
	}
	for _, c := range k.Policy.Contracts {
		gap := evidence.Gap{What: "contract " + c.Name, Counts: true}
		switch answers := k.seen.Contracts.Head[c.Name]; {
		case k.lock.Contracts[c.Name] == nil:
			gap.Why = "the lock does not know it; run verify contract snapshot and commit the lock"
		case len(answers) != len(c.Probes):
			gap.Why = "its probes did not run"
		default:
			k.reportProbes(c)
			continue
		}
		k.addGap(gap)
	}
}

func (k *check) reportProbes(c policy.Contract) {
	locked, base := k.lock.Contracts[c.Name], k.seen.Contracts.Base[c.Name]
	var reasons []string
	unjudged := map[string][]string{}
	for i, p := range c.Probes {
		answer := k.seen.Contracts.Head[c.Name][i]
		verdict := answer.Judge(locked, p)
		k.report.Probes = append(k.report.Probes, evidence.Probe{Contract: c.Name, Name: p.Name.Text, Outcome: string(verdict.Outcome)})
		if verdict.Outcome == contracts.Unverified {
			if unjudged[verdict.Why] == nil {
				reasons = append(reasons, verdict.Why)
			}
			unjudged[verdict.Why] = append(unjudged[verdict.Why], p.Name.Text)
			continue
		}
		id := k.addEvidence(evidence.Evidence{
			Kind: evidence.Response, Claim: fmt.Sprintf("the answer to probe %s of %s: %s", p.Name.Text, c.Name, verdict.Outcome),
			File: k.Policy.File, Line: p.Name.Line, Output: fmt.Sprintf("%.2000s", answer.Body),
			Command: "verify contract check", Reproduce: "verify contract check",
		})
		if len(verdict.Violations) > 0 {
			old := k.job.Unchanged || i < len(base) && slices.Equal(base[i].Judge(locked, p).Violations, verdict.Violations)
			k.addFinding(k.contractFinding(c, p, verdict, !old, id))
		}
	}
	for _, why := range reasons {
		k.addGap(evidence.Gap{What: "contract " + c.Name + ", probe " + phrase.Some(unjudged[why]), Why: why, Counts: true})
	}
}

func (k *check) contractFinding(c policy.Contract, p policy.Probe, verdict contracts.Verdict, isNew bool, evidenceID string) evidence.Finding {
	rule := evidence.ContractBroken
	if verdict.Outcome == contracts.Degraded {
		rule = evidence.ContractDegraded
	}
	var departures []string
	for _, v := range verdict.Violations {
		departures = append(departures, v.String())
	}
	method, target := p.Request()
	call := method + " " + target
	if p.Tool != "" {
		call = "tool " + p.Tool
	}
	message := fmt.Sprintf("%s answers probe %s (%s) against its lock: %s", c.Name, p.Name.Text, call, strings.Join(departures[:min(len(departures), 5)], "; "))
	return evidence.Finding{
		ID: evidence.Digest(string(rule), c.Name, p.Name.Text), Hash: evidence.Digest(departures...),
		Rule: rule, File: k.Policy.File, Line: p.Name.Line, New: isNew, Evidence: []string{evidenceID}, Message: message,
		Remedy: "mend the service; if the new response is meant, update the probe's expect, run verify contract snapshot, and have an owner accept that",
	}
}

// explainLockChange adds to the finding for an edited lock what the edit allows.
func (k *check) explainLockChange(ctx context.Context) {
	i := slices.IndexFunc(k.report.Findings, func(f evidence.Finding) bool {
		return f.Rule == evidence.PolicyChanged && f.File == k.Relative(k.LockPath())
	})
	if i < 0 || k.lock == nil {
		return
	}
	f := &k.report.Findings[i]
	data, err := k.Store.ReadFile(ctx, k.tree, k.LockPath())
	if errors.Is(err, fs.ErrNotExist) {
		f.Message += ": it deletes the lock, which allows any response"
		return
	}
	edited, err := contracts.ParseLock(data)
	if err != nil {
		f.Message += ": " + err.Error()
	} else if allows := k.lock.Allows(edited); len(allows) > 0 {
		const shown = 20
		f.Message += ": it allows " + strings.Join(allows[:min(len(allows), shown)], "; ")
		if len(allows) > shown {
			f.Message += fmt.Sprintf("; and %d more", len(allows)-shown)
		}
	} else {
		f.Message += ": it allows nothing that was refused before"
	}
}
