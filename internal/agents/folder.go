package agents

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/phrase"
)

// Bounds on the file tools.
const (
	maxFile    = 1 << 20
	maxLines   = 400
	maxListed  = 500
	maxMatches = 100
)

// folder is a scratch copy as a model sees it: the tree's regular files, and those that it writes.
type folder struct {
	dir   string
	files []string
}

func newFolder(desk Desk) *folder { return &folder{dir: desk.Dir, files: slices.Clone(desk.Files)} }

// open gives the folder as a root that no path leads out of, if name is free of
// links. A link inside the folder could still lead to an ignored file.
func (f *folder) open(name string) (*os.Root, error) {
	if !filepath.IsLocal(name) || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
		return nil, fmt.Errorf("%s is not in the tree; give a path relative to its root", name)
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return nil, err
	}
	for p := name; p != "."; p = path.Dir(p) {
		if info, err := root.Lstat(p); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return nil, errors.Join(fmt.Errorf("%s is a link or a special file, which is not followed", p), root.Close())
		}
	}
	return root, nil
}

func (f *folder) load(name string) (string, error) {
	if !slices.Contains(f.files, name) {
		return "", fmt.Errorf("%s is not a file of the tree; use list_files", name)
	}
	root, err := f.open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = root.Close() }()
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if len(data) > maxFile || slices.Contains(data, 0) {
		return "", fmt.Errorf("%s is binary, or over the limit of %d MiB", name, maxFile>>20)
	}
	return string(data), err
}

func (f *folder) below(dir string) []string {
	dir = path.Clean(dir)
	return slices.DeleteFunc(slices.Clone(f.files), func(name string) bool {
		return dir != "." && name != dir && !strings.HasPrefix(name, dir+"/")
	})
}

func (f *folder) list(args arguments) (string, error) {
	names := f.below(args.Path)
	if len(names) > maxListed {
		names = append(names[:maxListed], fmt.Sprintf("(%d more; list a narrower folder)", len(names)-maxListed))
	}
	return strings.Join(names, "\n"), nil
}

func (f *folder) read(args arguments) (string, error) {
	text, err := f.load(path.Clean(args.Path))
	if err != nil {
		return "", err
	}
	lines := slices.Collect(strings.Lines(text))
	first := min(max(args.Line-1, 0), len(lines))
	last := min(first+maxLines, len(lines))
	text = strings.Join(lines[first:last], "")
	if last < len(lines) {
		text += fmt.Sprintf("(%d more lines; read on from line %d)", len(lines)-last, last+1)
	}
	return text, nil
}

func (f *folder) search(args arguments) (string, error) {
	pattern, err := regexp.Compile(args.Pattern)
	if err != nil {
		return "", err
	}
	var matches []string
	for _, name := range f.below(args.Path) {
		text, _ := f.load(name) // what cannot be read has no matches
		for i, line := range strings.Split(text, "\n") {
			if text == "" || !pattern.MatchString(line) {
				continue
			}
			if len(matches) == maxMatches {
				return strings.Join(matches, "\n") + "\n(more; narrow the search)", nil
			}
			matches = append(matches, fmt.Sprintf("%s:%d: %s", name, i+1, phrase.Clip(line, 200)))
		}
	}
	return strings.Join(matches, "\n"), nil
}

func (f *folder) edit(args arguments) (string, error) {
	text, err := f.load(path.Clean(args.Path))
	if err != nil {
		return "", err
	}
	if strings.Contains(text, "\r\n") && !strings.Contains(args.Old+args.New, "\r") {
		args.Old, args.New = strings.ReplaceAll(args.Old, "\n", "\r\n"), strings.ReplaceAll(args.New, "\n", "\r\n")
	}
	if n := strings.Count(text, args.Old); n != 1 {
		return "", fmt.Errorf("old occurs %d times in %s, not once", n, args.Path)
	}
	args.Content = strings.Replace(text, args.Old, args.New, 1)
	return f.write(args)
}

func (f *folder) write(args arguments) (string, error) {
	name := path.Clean(args.Path)
	if len(args.Content) > maxFile {
		return "", fmt.Errorf("the content is over the limit of %d MiB", maxFile>>20)
	}
	root, err := f.open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = root.Close() }()
	known := slices.Contains(f.files, name)
	if _, err := root.Lstat(name); !known && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s is there but is not a file of the tree", name)
	}
	if err := errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, []byte(args.Content), 0o644)); err != nil {
		return "", err
	}
	if !known {
		f.files = append(f.files, name)
	}
	return "wrote " + name, nil
}
