package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/git"
	"github.com/org/verify-action/internal/lab"
	"github.com/org/verify-action/internal/phrase"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/spelling"
)

// compose works the report out from what the lab saw.
func (k *check) compose(ctx context.Context) (*evidence.Report, error) {
	k.report = &evidence.Report{
		Schema: evidence.Schema, Mode: evidence.Mode(k.Policy.Mode),
		Base: k.Base, Head: k.Head, Tree: k.tree, All: k.job.All,
	}
	if err := k.checkNames(); err != nil {
		return nil, err
	}
	if k.Options.Observe || k.Options.Hosted && k.Policy.File == "" {
		k.report.Mode = evidence.Observe
	}
	if why := k.seen.Failure; why != "" {
		k.report.Stop = &evidence.Stop{Verdict: evidence.VerifierError, Reason: why}
		k.addGap(evidence.Gap{What: "the check", Why: why, Counts: true})
	}
	undeclared := k.undeclared(ctx)
	for _, s := range k.seen.Studies {
		k.reportStudy(s, undeclared)
	}
	if !k.job.Contracts.Only {
		k.reportUnsupported()
		k.reportOutside()
		if err := k.reportAbsent(ctx); err != nil {
			return nil, err
		}
	}
	k.reportJudge(ctx)
	if !k.job.Static {
		k.reportContracts(ctx)
		k.reportCriteria()
	}
	k.finish(ctx)
	return k.report, ctx.Err()
}

// checkNames refuses a policy that names a function which does not exist.
func (k *check) checkNames() error {
	if k.job.Contracts.Only {
		return nil
	}
	unknown := lab.UnknownNames(k.Policy, k.seen)
	var names []string
	for _, s := range k.seen.Studies {
		names = append(names, s.Head.Names...)
	}
	for _, name := range unknown {
		message := fmt.Sprintf("%q is found in neither the base nor the head", name.Text)
		if k.job.Base == nil {
			message = fmt.Sprintf("%q is not found in the code", name.Text)
		}
		if nearest := spelling.Nearest(name.Text, names); nearest != "" {
			message += fmt.Sprintf("; did you mean %q?", nearest)
		}
		if !k.job.PolicyElsewhere {
			return &policy.Error{File: k.Policy.File, Line: name.Line, Message: message}
		}
		k.addGap(evidence.Gap{
			What: "the policy's " + name.Text, File: k.Policy.File, Line: name.Line, Counts: true,
			Why: message + " (the policy is not from the commit at which this branch was cut: bring the branch up to date)",
		})
	}
	return nil
}

// undeclared gives the policy's guards that the head's own policy no longer declares.
func (k *check) undeclared(ctx context.Context) map[string]bool {
	edited, err := k.editedPolicy(ctx)
	if err != nil {
		k.addGap(evidence.Gap{What: "the edited policy", Why: "it will be refused once it is merged: " + err.Error(), Counts: true})
		return nil
	}
	dropped := map[string]bool{}
	for _, g := range k.Policy.Guards {
		dropped[g.Guard.Text] = true
	}
	for _, g := range edited.Guards {
		delete(dropped, g.Guard.Text)
	}
	return dropped
}

// editedPolicy gives the policy as the change would leave it. It judges nothing.
func (k *check) editedPolicy(ctx context.Context) (*policy.Policy, error) {
	paths := k.policyPaths()
	edits := func(c git.Change) bool { return slices.Contains(paths, c.Path) }
	if k.ownPolicy != "" || !slices.ContainsFunc(k.changes, edits) {
		return k.Policy, nil
	}
	return k.policyAt(ctx, k.tree)
}

// reportJudge reports each edit to what the change is judged by.
func (k *check) reportJudge(ctx context.Context) {
	for _, change := range k.changes {
		before := func() []byte {
			data, _ := k.Store.ReadFile(ctx, k.BaseTree, change.Path) // a new file had no content
			return data
		}
		part := cmp.Or(k.Policy.Judges(change.Path, before), k.Policy.Judges(k.Relative(change.Path), before))
		// Locally, a first policy is tried as it is written, with nothing older to weaken.
		first := !k.Options.Hosted && change.Old.Path == "" && (k.ownPolicy != "" || k.Policy.File == "")
		if part != "" && !first && change.Path != k.ownPolicy {
			k.addFinding(policy.Changed(k.Relative(change.Path), part, change.New.Blob))
		}
	}
}

// reportUnsupported lists code in languages that have no analysis.
func (k *check) reportUnsupported() {
	files := k.job.Changed
	if k.job.All {
		files = k.job.Head.Files
	}
	byLanguage := map[string][]string{}
	for _, file := range files {
		if language := lab.Unsupported(file); language != "" && !k.Policy.Ignores(file) && filepath.IsLocal(file) {
			byLanguage[language] = append(byLanguage[language], file)
		}
	}
	for _, language := range slices.Sorted(maps.Keys(byLanguage)) {
		k.addGap(evidence.Gap{
			What: language + " code (" + phrase.Some(byLanguage[language]) + ")",
			Why:  "Verify does not analyse " + language + ", so guards there are not checked",
		})
	}
}

// reportOutside lists the changed code that lies outside the checked folder.
func (k *check) reportOutside() {
	outside := slices.DeleteFunc(slices.Clone(k.job.Changed), func(file string) bool {
		return filepath.IsLocal(file) || !isCode(file)
	})
	if len(outside) > 0 {
		k.addGap(evidence.Gap{
			What: "code outside the checked folder (" + phrase.Some(outside) + ")", Why: "guards there are not checked; check a folder that holds them",
		})
	}
}

// reportAbsent lists the code that is to be judged, and that a sparse checkout leaves out.
func (k *check) reportAbsent(ctx context.Context) error {
	leftOut, err := k.Store.Absent(ctx)
	files := k.job.Changed
	if k.job.All {
		files = k.job.Head.Files
	}
	absent := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		_, found := slices.BinarySearch(leftOut, k.Checkout.Prefix+file)
		return !found || !isCode(file) || k.Policy.Ignores(file)
	})
	if len(absent) > 0 {
		k.addGap(evidence.Gap{
			What: "code outside the sparse checkout (" + phrase.Some(absent) + ")", Why: "guards there are not checked; check those files out, or ignore them in the policy", Counts: true,
		})
	}
	return err
}

func isCode(file string) bool {
	return slices.ContainsFunc(lab.Languages(), func(l lab.Language) bool { return l.Owns(file) })
}

func (k *check) addFinding(f evidence.Finding) { k.report.Findings = append(k.report.Findings, f) }

func (k *check) addGap(g evidence.Gap) { k.report.NotVerified = append(k.report.NotVerified, g) }

// addEvidence binds evidence to the checked tree, unless it names another, and gives its id.
func (k *check) addEvidence(e evidence.Evidence) string {
	if e.Tree == "" {
		e.Tree, e.Commit = k.tree, k.Head
	}
	e.ID = evidence.Digest(e.Tree, string(e.Kind), e.Claim, e.File, fmt.Sprint(e.Line), e.Test)
	k.report.Evidence = append(k.report.Evidence, e)
	return e.ID
}

// finish puts the report in order, applies the policy and judges it.
func (k *check) finish(ctx context.Context) {
	r := k.report
	slices.SortStableFunc(r.Guards, func(a, b evidence.Guard) int { return cmp.Compare(a.Name, b.Name) })
	rank := func(f evidence.Finding) int {
		return slices.Index(append(evidence.Verdicts(), ""), f.Rule.LeadsTo())
	}
	slices.SortStableFunc(r.Findings, func(a, b evidence.Finding) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	uses := map[string]int{}
	lines := map[string][]string{}
	for i := range r.Findings {
		f := &r.Findings[i]
		if uses[f.ID]++; uses[f.ID] > 1 {
			f.ID = evidence.Digest(f.ID, fmt.Sprint(uses[f.ID]))
		}
		if f.Source == "" && f.Guard != "" && f.Rule != evidence.GuardRemoved {
			f.Source = k.sourceLine(ctx, lines, f.File, f.Line)
		}
	}
	for i := range r.NotVerified {
		gap := &r.NotVerified[i]
		gap.ID = cmp.Or(gap.ID, evidence.Digest("gap", gap.What))
	}
	k.Policy.Apply(r, time.Now())
	criteria.Waive(r)
	r.Ask()
	r.Judge()
}

func (k *check) sourceLine(ctx context.Context, read map[string][]string, file string, line int) string {
	if read[file] == nil {
		data, _ := k.Store.ReadFile(ctx, k.tree, path.Clean(k.Checkout.Prefix+file)) // a finding stands without its line
		read[file] = strings.Split(string(data), "\n")
	}
	if line < 1 || line > len(read[file]) {
		return ""
	}
	return fmt.Sprintf("%.300s", strings.TrimSpace(read[file][line-1]))
}
