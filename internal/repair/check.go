package repair

import (
	"context"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/engine"
)

// check gives the engine's report on a tree. The caller must not change it.
func (r *run) check(ctx context.Context, tree string) (*evidence.Report, error) {
	if report, ok := r.reports[tree]; ok {
		return report, nil
	}
	report, err := r.change.Check(ctx, engine.Inputs{Tree: tree, Criteria: r.options.Criteria})
	switch {
	case tree == r.change.Tree:
	case engine.IsUsage(err):
		report, err = r.unfit(tree, err), nil
	case err == nil:
		err = r.addRemovedGuards(ctx, report)
	}
	if err == nil {
		r.reports[tree] = report
	}
	return report, err
}

// unfit is the report on a tree that the policy does not fit. It did fit the first
// tree, so the repair is to blame.
func (r *run) unfit(tree string, cause error) *evidence.Report {
	return &evidence.Report{
		Schema: evidence.Schema, Mode: r.State.First.Mode, Base: r.change.Base, Tree: tree,
		Findings: []evidence.Finding{{
			ID: evidence.Digest(cause.Error()), Rule: evidence.TestsFailed, New: true, Build: true,
			Message: cause.Error(), Remedy: "keep the names that the policy declares",
		}},
	}
}

// addRemovedGuards reports the guards that the change had and a repair has taken
// out. Against the base, removing one that the change added would leave no trace.
func (r *run) addRemovedGuards(ctx context.Context, report *evidence.Report) error {
	if !slices.ContainsFunc(r.State.First.Guards, func(g evidence.Guard) bool {
		return slices.ContainsFunc(g.Sites, func(s evidence.Site) bool { return statusIn(report, g.Name, s.Seam) == "" })
	}) {
		return nil
	}
	compared, err := r.change.Compare(ctx, report.Tree)
	if err != nil {
		return err
	}
	if report.Stop == nil {
		report.Stop = compared.Stop
	}
	for _, f := range compared.Findings {
		known := slices.ContainsFunc(report.Findings, func(o evidence.Finding) bool { return o.ID == f.ID })
		if f.Rule == evidence.GuardRemoved && !known {
			report.Findings = append(report.Findings, f)
		}
	}
	return nil
}

// statusIn gives the status of a guard's site at a seam, or "" if the report has none.
func statusIn(report *evidence.Report, guard, seam string) evidence.SiteStatus {
	for _, g := range report.Guards {
		if i := slices.IndexFunc(g.Sites, func(s evidence.Site) bool { return s.Seam == seam }); g.Name == guard && i >= 0 {
			return g.Sites[i].Status
		}
	}
	return ""
}
