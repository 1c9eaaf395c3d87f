package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/policy"
	"github.com/org/verify-action/internal/worker"
)

// Guards analyses a folder in place, with no base, and runs nothing of it. Of
// the options it heeds Dir and PolicyFile.
func (e Engine) Guards(ctx context.Context, options Options) (*evidence.Report, error) {
	c, err := e.locate(ctx, Options{Dir: options.Dir, PolicyFile: options.PolicyFile, All: true})
	if err != nil {
		return nil, err
	}
	defer func() { _ = c.Close() }()
	if err := c.loadPolicy(ctx); err != nil {
		return nil, err
	}
	k, err := c.analyse(ctx)
	if err != nil {
		return nil, err
	}
	return k.report, nil
}

func (c *Change) analyse(ctx context.Context) (*check, error) {
	k, err := c.begin(ctx, c.Tree)
	if err != nil {
		return nil, err
	}
	k.job.Static, k.job.Head.Dir = true, c.Checkout.Dir()
	if k.job.Work, err = k.Folder("work"); err != nil {
		return nil, err
	}
	if err := k.callLab(ctx, worker.Spec{Dir: k.job.Head.Dir, Readable: []string{c.Checkout.Root}, Writable: []string{k.job.Work}}); err != nil {
		return nil, err
	}
	_, err = k.compose(ctx)
	return k, err
}

// Starter gives a first policy for a folder. It declares the discovered guards
// that are the project's own functions, and tries that out: a declaration that
// would raise a finding of its own, as a meant bypass does, is left out.
func (e Engine) Starter(ctx context.Context, dir string) (string, error) {
	c, err := e.locate(ctx, Options{Dir: dir, All: true})
	if err != nil {
		return "", err
	}
	defer func() { _ = c.Close() }()
	c.Policy = policy.Default()
	found, err := c.analyse(ctx)
	if err != nil {
		return "", err
	}
	guards, err := found.namedGuards()
	if err != nil {
		return "", err
	}
	// One way round several guards is one finding, so dropping one can uncover the next.
	for tried := 0; len(guards) > 0 && len(guards) != tried; {
		tried = len(guards)
		if c.Policy, err = policy.Parse(policy.Paths()[0], []byte(policy.Starter(guards))); err != nil {
			return "", err
		}
		trial, err := c.analyse(ctx)
		if err != nil {
			return "", err
		}
		for _, f := range trial.report.Findings {
			if !slices.ContainsFunc(found.report.Findings, func(old evidence.Finding) bool { return old.ID == f.ID }) {
				guards = slices.DeleteFunc(guards, func(g evidence.Guard) bool { return liesBehind(g, f.Guard) })
			}
		}
	}
	return policy.Starter(guards), nil
}

// liesBehind reports whether a guard is the named one, or is reached by way of it.
func liesBehind(g evidence.Guard, name string) bool {
	return g.Name == name || slices.ContainsFunc(g.Sites, func(s evidence.Site) bool {
		return slices.ContainsFunc(s.Path, func(step evidence.Step) bool { return step.Name == name })
	})
}

// namedGuards gives the guards, with the sites, whose names a policy can use.
func (k *check) namedGuards() ([]evidence.Guard, error) {
	if stop := k.report.Stop; stop != nil {
		return nil, errors.New(stop.Reason)
	}
	for _, f := range k.report.Findings {
		if f.Build {
			return nil, Usagef("%s:%d: %s; mend it, then run verify init again", f.File, f.Line, f.Message)
		}
	}
	named := map[string]bool{}
	for _, s := range k.seen.Studies {
		for _, name := range s.Head.Names {
			named[name] = true
		}
	}
	var guards []evidence.Guard
	for _, g := range k.report.Guards {
		if named[g.Name] {
			g.Sites = slices.DeleteFunc(slices.Clone(g.Sites), func(s evidence.Site) bool { return !named[s.Seam] })
			guards = append(guards, g)
		}
	}
	return guards, nil
}
