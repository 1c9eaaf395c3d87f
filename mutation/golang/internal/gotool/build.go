package gotool

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/sourcegraph/conc"
)

// Binary is a package's test binary. Path is empty where the package has no
// tests, or where they cannot be built, and Failure then says why.
type Binary struct{ Path, Failure string }

// Builder builds each package's tests once, in the background.
type Builder struct {
	Tool *Tool
	// Dir takes the binaries. Those left there that are up to date are not linked again.
	Dir string
	// Overlay, if set, is the file for the -overlay flag. Mend is then told of the
	// compiler's errors, and reports whether it has changed the overlay to avoid them.
	Overlay string
	Mend    func([]Error) bool
	// NoInlining saves a third of the time to compile the module's own packages. It
	// changes what they allocate; see Package.CountsAllocations.
	NoInlining bool

	building sync.Mutex // held by the one build that runs
	group    conc.WaitGroup

	mu      sync.Mutex
	targets map[string]*target
	names   map[string]int // how many targets have each binary name
}

type target struct {
	Package
	// dir is where the binary goes. No other target has both this and its name.
	dir    string
	done   chan struct{}
	binary Binary
}

// Start begins to build the packages' tests, unless that has been done. First it
// compiles the libraries, to settle an overlay that only tests' own builds will use.
// The build ends early with ctx.
func (b *Builder) Start(ctx context.Context, packages, libraries []Package) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.targets == nil {
		b.targets, b.names = map[string]*target{}, map[string]int{}
	}
	var fresh []*target
	for _, p := range packages {
		if b.targets[p.Path] == nil {
			dir := filepath.Join(b.Dir, strconv.Itoa(b.names[p.binaryName()]))
			b.names[p.binaryName()]++
			b.targets[p.Path] = &target{Package: p, dir: dir, done: make(chan struct{})}
			fresh = append(fresh, b.targets[p.Path])
		}
	}
	if len(fresh)+len(libraries) == 0 {
		return
	}
	b.group.Go(func() {
		b.building.Lock()
		defer b.building.Unlock()
		b.compile(ctx, libraries)
		for _, batch := range groupBy(fresh, func(t *target) string { return t.Module.Dir + "\n" + t.dir }) {
			b.link(ctx, batch)
		}
	})
}

// Binary waits for the tests of a package that Start was given. It returns as
// soon as those are built, while the others may still be building.
func (b *Builder) Binary(ctx context.Context, p Package) (Binary, error) {
	b.mu.Lock()
	t := b.targets[p.Path]
	b.mu.Unlock()
	select {
	case <-t.done:
		return t.binary, ctx.Err()
	case <-ctx.Done():
		return Binary{}, ctx.Err()
	}
}

// Wait waits for all builds that have been started.
func (b *Builder) Wait() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.group.Wait()
}

func groupBy[T any](items []T, key func(T) string) [][]T {
	groups := map[string][]T{}
	for _, item := range items {
		groups[key(item)] = append(groups[key(item)], item)
	}
	var sorted [][]T
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		sorted = append(sorted, groups[key])
	}
	return sorted
}

// flags leaves out debugging information, unless GOFLAGS has its own wishes. The
// compiler's flags cover only the module, so that dependencies stay cached.
func (b *Builder) flags() []string {
	flags := b.Tool.BuildFlags()
	if b.Overlay != "" {
		flags = append(flags, "-overlay="+b.Overlay)
	}
	if _, set := b.Tool.flag("pgo"); !set {
		flags = append(flags, "-pgo=off") // a program's profile would have every dependency compiled again
	}
	if _, set := b.Tool.flag("ldflags"); !set {
		flags = append(flags, "-ldflags=-s -w")
	}
	if _, set := b.Tool.flag("gcflags"); !set && b.NoInlining {
		flags = append(flags, "-gcflags=./...=-dwarf=false -l")
	} else if !set {
		flags = append(flags, "-gcflags=./...=-dwarf=false")
	}
	return flags
}

func (b *Builder) mended(said *report) bool { return b.Mend != nil && b.Mend(said.errors()) }

func (b *Builder) compile(ctx context.Context, libraries []Package) {
	for _, batch := range groupBy(libraries, func(p Package) string { return p.Module.Dir }) {
		args := []string{"-export", "-f={{.Name}}"}
		for _, p := range batch {
			args = append(args, p.Path)
		}
		for b.mended(b.run(ctx, batch[0].Module, "list", args, func(string) {})) {
			continue
		}
	}
}

// link builds the tests of one module, whose binaries go to one folder, with a
// single go command. That command would run each binary as it is ready, and says
// so; it is given a program that does nothing to run it with.
func (b *Builder) link(ctx context.Context, batch []*target) {
	args := []string{"-o", batch[0].dir + string(filepath.Separator), "-exec", nothing()}
	args = append(args, "-count=1", "-vet=off", "-cover=false", "-json=false") // whatever GOFLAGS says
	for _, t := range batch {
		args = append(args, t.Path)
	}
	open := slices.Clone(batch)
	said := b.run(ctx, batch[0].Module, "test", args, func(line string) {
		open = slices.DeleteFunc(open, func(t *target) bool { return t.settle(line) })
	})
	if len(open) > 0 && b.mended(said) {
		b.link(ctx, open)
		return
	}
	for _, t := range open {
		if len(batch) > 1 && !said.failed[t.Path] && ctx.Err() == nil {
			b.link(ctx, []*target{t}) // another package may have stopped the whole command
			continue
		}
		t.binary.Failure = said.about(t.Path)
		close(t.done)
	}
}

// settle ends the wait for a target if a line of the go command says that it is built.
func (t *target) settle(line string) bool {
	verdict, path := verdictOf(line)
	if path != t.Path || verdict == "FAIL" {
		return false
	}
	if verdict == "ok" {
		t.binary.Path = filepath.Join(t.dir, t.binaryName())
	}
	close(t.done)
	return true
}
