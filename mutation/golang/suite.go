// Package golang instruments Go code and runs its tests.
//
// All mutants go into one build, through an overlay, and each test binary is
// then run directly, with the mutant named in its environment.
package golang

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/org/verify-action/mutation"
	"github.com/org/verify-action/mutation/golang/internal/gotool"
	"github.com/org/verify-action/mutation/golang/internal/instrument"
)

// patience is how many builds may fail on single changes before all changes to
// the packages that still fail are given up.
const patience = 8

type suite struct {
	// ginkgo remembers, by package, what usesGinkgo has found.
	ginkgo sync.Map
	plan   mutation.Plan
	tool   *gotool.Tool
	layout *gotool.Layout
	skip   []*regexp.Regexp
	// differsWhenQuiet reports whether a test may end otherwise under plain "go test".
	differsWhenQuiet func() bool

	// life ends with Close, and with it every process of the suite.
	life context.Context
	end  context.CancelFunc
	// running is held for reading while a test process runs.
	running sync.RWMutex
	// slots bounds the test processes of the baseline, and under Plan.Serial all.
	slots chan struct{}

	plain, instrumented *gotool.Builder
	link                instrument.Link
	// inherit holds the variables that give the overlay to a test's own builds.
	inherit []string

	mu       sync.Mutex // guards the rest
	tree     *instrument.Tree
	failures int
}

// Open is the mutation.Opener for Go. A test's id is its package's import path,
// a dot and its name, and a unit is an import path. The build goes on in the
// background, and ends early with ctx.
func Open(ctx context.Context, plan mutation.Plan) (mutation.Suite, error) {
	tool, err := gotool.Find(ctx, plan.Dir, plan.Env, plan.Tags)
	if err != nil {
		return nil, err
	}
	s := &suite{
		plan: plan, tool: tool, layout: gotool.NewLayout(plan.Dir), tree: instrument.New(plan),
		slots: make(chan struct{}, runtime.GOMAXPROCS(0)),
		plain: &gotool.Builder{Tool: tool, Dir: filepath.Join(plan.Work, "plain")},
		// The name differs from that of any Verify that is running these tests.
		link: instrument.Link{
			Variable: fmt.Sprintf("VERIFY_RUN_%.6X", sha256.Sum256([]byte(plan.Work))),
			Runs:     filepath.Join(plan.Work, "runs"),
		},
	}
	s.differsWhenQuiet = sync.OnceValue(func() bool { return !tool.Verbose() && mindsVerbose(plan.Dir) })
	if plan.Serial {
		s.slots = make(chan struct{}, 1)
	}
	for _, pattern := range plan.Skip {
		skip, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("tests.skip must hold regular expressions: %w", err)
		}
		s.skip = append(s.skip, skip)
	}
	if err := errors.Join(renew(s.link.Runs), renew(s.logs()), s.instrument()); err != nil {
		return nil, fmt.Errorf("preparing %s: %w", plan.Work, err)
	}
	s.life, s.end = context.WithCancel(ctx)
	if s.instrumented != s.plain {
		s.instrumented.Start(s.life, s.packages(plan.Units), s.packages(s.unimported()))
	}
	return s, nil
}

func renew(dir string) error { return errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)) }

func (s *suite) logs() string { return filepath.Join(s.plan.Work, "logs") }

func (s *suite) overlay() string { return filepath.Join(s.plan.Work, "overlay") }

func (s *suite) instrument() error {
	s.instrumented = s.plain
	if len(s.tree.Packages()) == 0 {
		return nil
	}
	if err := renew(s.overlay()); err != nil {
		return err
	}
	overlay, err := s.tree.Write(s.overlay(), s.link)
	if err != nil {
		return err
	}
	s.instrumented = &gotool.Builder{
		Tool: s.tool, Dir: filepath.Join(s.plan.Work, "instrumented"), Overlay: overlay, Mend: s.mend,
		NoInlining: !slices.ContainsFunc(s.packages(s.plan.Units), gotool.Package.CountsAllocations),
	}
	s.inherit, err = s.tool.Inherit(overlay, filepath.Join(s.plan.Work, "bin"))
	return err
}

// mend takes the changes that do not compile out of the overlay.
func (s *suite) mend(complaints []gotool.Error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.tree.Withdraw(complaints, s.failures >= patience) {
		return false
	}
	s.failures++
	_, err := s.tree.Write(s.overlay(), s.link)
	return err == nil
}

// unimported names the rewritten packages that the units' tests may not compile,
// such as a command that a test builds by itself.
func (s *suite) unimported() []string {
	imported := map[string]bool{}
	var visit func(*packages.Package)
	visit = func(p *packages.Package) {
		if !imported[p.PkgPath] {
			imported[p.PkgPath] = true
			for _, next := range p.Imports {
				visit(next)
			}
		}
	}
	for _, p := range s.tree.Program() {
		if slices.Contains(s.plan.Units, p.PkgPath) {
			visit(p)
		}
	}
	var paths []string
	for _, p := range s.tree.Packages() {
		if !imported[p.PkgPath] {
			paths = append(paths, p.PkgPath)
		}
	}
	return paths
}

// packages finds those of the import paths that the tree has.
func (s *suite) packages(paths []string) []gotool.Package {
	var found []gotool.Package
	for _, path := range paths {
		if p, ok := s.layout.Package(path); ok {
			found = append(found, p)
		}
	}
	return found
}

// Mutants waits for the build, which shows what is not viable.
func (s *suite) Mutants() []mutation.Mutant {
	s.instrumented.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tree.Mutants()
}

func (s *suite) Close() error {
	s.end()
	s.instrumented.Wait()
	s.plain.Wait()
	s.running.Lock()
	defer s.running.Unlock()
	return errors.Join(os.RemoveAll(s.link.Runs), os.RemoveAll(s.logs()))
}
