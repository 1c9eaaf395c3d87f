// Package instrument rewrites Go source so that one build holds every mutant.
// It only inserts text, and never a line break above the last line, so line
// numbers stay as they are. The result is an overlay: no source file is touched.
package instrument

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/org/verify-action/internal/gosite"
	"github.com/org/verify-action/mutation"
)

// Tree holds the changes to one tree. Sites and Sabotage may be called at any
// time; the other methods must not run concurrently.
type Tree struct {
	dir     string
	program *gosite.Program
	files   map[*token.File]*file
	mutants []*mutation.Mutant

	sites     map[string][]string // wiring's ids, by the key that the probes use
	sabotages map[string]bool
	forgeable map[ast.Node]mutation.Function
	entries   map[ast.Node]*change // by function
	untagged  map[ast.Node]*change // by switch
	seamKeys  map[ast.Node]string
	taken     map[string]bool // keys
}

// New plans the changes for the plan's sites and changed lines.
func New(plan mutation.Plan) *Tree {
	t := &Tree{
		dir: plan.Dir, files: map[*token.File]*file{},
		sites: map[string][]string{}, sabotages: map[string]bool{}, forgeable: map[ast.Node]mutation.Function{},
		entries: map[ast.Node]*change{}, untagged: map[ast.Node]*change{}, seamKeys: map[ast.Node]string{}, taken: map[string]bool{},
	}
	if plan.Map != nil {
		t.program, _ = plan.Map.Code.(*gosite.Program)
	}
	if t.program == nil {
		return t
	}
	for _, s := range groupSpots(plan.Sites) {
		t.addSpot(s)
	}
	t.addChanged(plan.Changed)
	t.watchRecoveries()
	return t
}

// Mutants lists the mutants and sabotages, as viable as is known so far.
func (t *Tree) Mutants() []mutation.Mutant {
	mutants := make([]mutation.Mutant, len(t.mutants))
	for i, m := range t.mutants {
		mutants[i] = *m
	}
	return mutants
}

// Sites gives the ids of the sites that an event's key stands for.
func (t *Tree) Sites(key string) []string { return t.sites[key] }

// Sabotage reports whether an event's key is the id of a sabotage.
func (t *Tree) Sabotage(key string) bool { return t.sabotages[key] }

// Program lists all packages of the tree.
func (t *Tree) Program() []*packages.Package { return t.program.Packages }

// Packages lists the packages that have changes.
func (t *Tree) Packages() []*packages.Package {
	var changed []*packages.Package
	for _, f := range t.changedFiles() {
		if !slices.Contains(changed, f.pkg) {
			changed = append(changed, f.pkg)
		}
	}
	return changed
}

func (t *Tree) changedFiles() []*file {
	files := slices.DeleteFunc(slices.Collect(maps.Values(t.files)), func(f *file) bool { return len(f.live()) == 0 })
	slices.SortFunc(files, func(a, b *file) int { return strings.Compare(a.path, b.path) })
	return files
}

// key gives a short unique name. It depends on no position, so that an edit in
// one package leaves the others' rewritten text, and so their build, as it was.
func (t *Tree) key(name string) string {
	key := digest(name)
	for t.taken[key] {
		key = digest(key)
	}
	t.taken[key] = true
	return key
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}

// entry gives the change that puts a statement first in a function. A function
// has one at most, and the first wins.
func (t *Tree) entry(fn gosite.Func, statement string) *change {
	if t.entries[fn.Node] == nil {
		c := t.change(fn.Pkg, fn.Node)
		c.prepend(bodyOf(fn.Node), statement)
		t.entries[fn.Node] = c
	}
	return t.entries[fn.Node]
}

// seam has a function label its goroutine, and gives the seam's key.
func (t *Tree) seam(fn gosite.Func, name string) (string, *change) {
	if t.seamKeys[fn.Node] == "" {
		t.seamKeys[fn.Node] = t.key("seam " + name)
		if watch := t.entries[fn.Node]; watch != nil {
			watch.dropped = true // Leave watches too
			delete(t.entries, fn.Node)
		}
	}
	key := t.seamKeys[fn.Node]
	return key, t.entry(fn, fmt.Sprintf("defer _vp.Enter(%q).Leave()", key))
}

// watch has a function record the panics that pass through it.
func (t *Tree) watch(fn gosite.Func) {
	if bodyOf(fn.Node) != nil {
		t.entry(fn, "defer _vp.Watch()")
	}
}

// watchRecoveries records the panics that end before they pass a watched function.
func (t *Tree) watchRecoveries() {
	for _, pkg := range t.Packages() {
		for _, syntax := range pkg.Syntax {
			for node := range ast.Preorder(syntax) {
				if call, ok := node.(*ast.CallExpr); ok && builtin(pkg, call) == "recover" {
					t.change(pkg, call).around(call, "_vp.Recovered(", ")")
				}
			}
		}
	}
}
