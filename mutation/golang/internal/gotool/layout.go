package gotool

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
)

// Module is one Go module of the tree.
type Module struct {
	Path, Dir string
	// Alone is set for a module that the go.work above it leaves out.
	Alone bool
}

// Package is a package of the tree, found by its import path.
type Package struct {
	Path, Dir string
	Module    *Module
}

// Layout finds the packages of a tree. It needs no code that compiles, and is
// safe for concurrent use.
type Layout struct {
	modules func() []*Module
}

// NewLayout reads the tree below dir when it is first asked.
func NewLayout(dir string) *Layout {
	return &Layout{sync.OnceValue(func() []*Module { return findModules(dir) })}
}

// Package finds a package by its import path.
func (l *Layout) Package(importPath string) (Package, bool) {
	for _, m := range l.modules() {
		if rest, ok := strings.CutPrefix(importPath+"/", m.Path+"/"); ok {
			dir := filepath.Join(m.Dir, filepath.FromSlash(rest))
			if info, err := os.Stat(dir); err == nil && info.IsDir() && above(dir, "go.mod") == m.Dir {
				return Package{importPath, dir, m}, true
			}
		}
	}
	return Package{}, false
}

// findModules gives the modules at and below dir, and the one that it is a part of.
func findModules(root string) []*Module {
	dirs := []string{above(root, "go.mod")}
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, _ error) error { // an unreadable folder holds no module
		switch {
		case name == root:
		case entry.IsDir() && hidden(entry.Name()):
			return fs.SkipDir
		case entry.Name() == "go.mod" && filepath.Dir(name) != root:
			dirs = append(dirs, filepath.Dir(name))
		}
		return nil
	})
	var modules []*Module
	for _, dir := range dirs {
		if data, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil && dir != "" {
			modules = append(modules, &Module{Path: modfile.ModulePath(data), Dir: dir, Alone: leftOut(dir)})
		}
	}
	return modules
}

func hidden(folder string) bool {
	return slices.Contains([]string{"testdata", "vendor", "node_modules"}, folder) || strings.IndexAny(folder, "._") == 0
}

// above gives the nearest folder, from dir upwards, that holds a file, or "".
func above(dir, file string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, file)); err == nil {
			return dir
		} else if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func leftOut(module string) bool {
	dir := above(module, "go.work")
	if dir == "" {
		return false
	}
	data, _ := os.ReadFile(filepath.Join(dir, "go.work")) // the go command reports a bad one
	work, err := modfile.ParseWork("go.work", data, nil)
	return err == nil && !slices.ContainsFunc(work.Use, func(use *modfile.Use) bool {
		return filepath.Join(dir, use.Path) == module || filepath.Clean(use.Path) == module
	})
}

// CountsAllocations reports whether the package's tests seem to measure them.
func (p Package) CountsAllocations() bool {
	entries, _ := os.ReadDir(p.Dir) // the build reports what cannot be read
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if !strings.HasSuffix(entry.Name(), "_test.go") {
			return false
		}
		source, _ := os.ReadFile(filepath.Join(p.Dir, entry.Name()))
		return bytes.Contains(source, []byte(".AllocsPer"))
	})
}

// binaryName gives the name under which the go command writes a test binary.
func (p Package) binaryName() string {
	dir, name := path.Split(p.Path)
	if dir != "" && majorVersion.MatchString(name) {
		name = path.Base(dir)
	}
	if runtime.GOOS == "windows" {
		return name + ".test.exe"
	}
	return name + ".test"
}

var majorVersion = regexp.MustCompile(`^v([2-9]|[1-9]\d+)$`)
