// Package datafile hashes the tables and settings that code names by their files.
package datafile

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/wiring"
)

// mostLinks is how many links in a row are followed, as by os.Root.
const mostLinks = 8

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

// NewIndex lists the data among a tree's files, and among what its links lead to. It reads none yet.
func NewIndex(request wiring.Request) *Index {
	x := &Index{dir: request.Dir, byName: map[string][]string{}, hashes: map[string]string{}}
	for _, file := range slices.Concat(request.Files, request.Links, belowLinks(request.Dir, request.Links)) {
		if data.MatchString(file) && !idle.MatchString(file) {
			x.byName[path.Base(file)] = append(x.byName[path.Base(file)], file)
		}
	}
	return x
}

// belowLinks lists the files in the tree's folders that links lead to, by their paths through those links.
func belowLinks(dir string, links []string) (files []string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	for _, link := range links {
		_ = fs.WalkDir(root.FS(), link, func(file string, entry fs.DirEntry, err error) error { // a link out of the tree has none
			if err == nil && file != link && !entry.IsDir() {
				files = append(files, file)
			}
			return nil
		})
	}
	return files
}

// Hash covers the files whose name ends a text, wherever they lie. It is "" where there are none.
func (x *Index) Hash(text string) string {
	name := text[strings.LastIndexAny(text, `/\`)+1:]
	if hash, known := x.hashes[name]; known || x.byName[name] == nil {
		return hash
	}
	var sums []string
	for _, file := range x.byName[name] {
		sum, err := x.sum(file)
		if err != nil {
			sum = x.dir // what cannot be read may have changed, so no other tree has this sum
		}
		sums = append(sums, sum)
	}
	x.hashes[name] = evidence.Digest(sums...)
	return x.hashes[name]
}

// sum covers where a file points, if it is a link, and its content, if that lies in the tree.
func (x *Index) sum(file string) (string, error) {
	root, err := os.OpenRoot(x.dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	hash := sha256.New()
	for link, n := file, 0; n < mostLinks; n++ {
		target, err := root.Readlink(link)
		if err != nil {
			break
		}
		_, _ = hash.Write([]byte(target + "\x00"))
		link = path.Join(path.Dir(link), target)
	}
	if info, err := root.Stat(file); err == nil && info.Mode().IsRegular() {
		f, err := root.Open(file)
		if err != nil {
			return "", err
		}
		defer f.Close()
		if _, err := io.Copy(hash, f); err != nil {
			return "", err
		}
	} else if errors.Is(err, fs.ErrPermission) {
		return "", err
	}
	return string(hash.Sum(nil)), nil
}
