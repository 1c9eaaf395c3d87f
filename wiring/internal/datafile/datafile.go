// Package datafile hashes the tables and settings that code names by their files.
package datafile

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/org/verify-action/evidence"
)

// largest is how much of a file is hashed.
const largest = 4 << 20

var (
	data = regexp.MustCompile(`\.(json[5cl]?|ya?ml|toml|csv|tsv|conf|cfg|ini|xml|txt|rego|cedar|polar)$`)
	// idle matches the files that many read, and that decide nothing: manifests and translations.
	idle = regexp.MustCompile(`(^|/)(package\.json|pyproject\.toml|(locales?|i18n|langs?|translations?|node_modules)/.*)$`)
)

// Index holds a tree's data files.
type Index struct {
	dir    string
	byName map[string][]string
	hashes map[string]string
}

// NewIndex lists the data among a tree's files. It reads none yet.
func NewIndex(dir string, files []string) *Index {
	x := &Index{dir: dir, byName: map[string][]string{}, hashes: map[string]string{}}
	for _, file := range files {
		if data.MatchString(file) && !idle.MatchString(file) {
			x.byName[path.Base(file)] = append(x.byName[path.Base(file)], file)
		}
	}
	return x
}

// Hash covers the files whose name ends a text, wherever they lie. It is "" where there are none.
func (x *Index) Hash(text string) string {
	name := text[strings.LastIndexAny(text, `/\`)+1:]
	if hash, known := x.hashes[name]; known || x.byName[name] == nil {
		return hash
	}
	var contents []string
	for _, file := range x.byName[name] {
		contents = append(contents, x.read(file))
	}
	x.hashes[name] = evidence.Digest(contents...)
	return x.hashes[name]
}

// read takes what is no plain file, or cannot be read, for empty.
func (x *Index) read(file string) string {
	name := filepath.Join(x.dir, file)
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer f.Close()
	content, _ := io.ReadAll(io.LimitReader(f, largest))
	return string(content)
}
