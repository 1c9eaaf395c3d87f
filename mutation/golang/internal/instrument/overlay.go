package instrument

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/org/verify-action/mutation/golang/internal/gotool"
)

//go:embed probe/*.go
var probeSource embed.FS

// probeDir is the probe package's folder in each module. The underscore hides
// it from patterns such as ./... in a test's own go commands.
const probeDir = "_verifyprobe"

// Link tells the probes how to find their run; see probe.Attach.
type Link struct{ Variable, Runs string }

// Write puts the rewritten files into dir, and gives the path of a file for
// the go command's -overlay flag.
func (t *Tree) Write(dir string, link Link) (string, error) {
	contents := map[string][]byte{}
	for _, f := range t.changedFiles() {
		contents[f.path] = f.render(path.Join(f.pkg.Module.Path, probeDir))
		if err := addProbe(contents, filepath.Join(f.pkg.Module.Dir, probeDir), link); err != nil {
			return "", err
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	replace := map[string]string{}
	for original, content := range contents {
		replace[original] = filepath.Join(dir, overlayName(original))
		if err := os.WriteFile(replace[original], content, 0o644); err != nil {
			return "", err
		}
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	name := filepath.Join(dir, "overlay.json")
	return name, os.WriteFile(name, overlay, 0o644)
}

func overlayName(original string) string { return digest(original) + "-" + filepath.Base(original) }

func addProbe(contents map[string][]byte, dir string, link Link) error {
	attach := filepath.Join(dir, "attach.go")
	if contents[attach] != nil {
		return nil
	}
	contents[attach] = fmt.Appendf(nil, "package probe\n\nfunc init() { Attach(%q, %q) }\n", link.Variable, link.Runs)
	return fs.WalkDir(probeSource, "probe", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			contents[filepath.Join(dir, entry.Name())], err = probeSource.ReadFile(name)
		}
		return err
	})
}

// Withdraw drops the changes that the compiler complains of, and marks their
// mutants as not viable. With all set, or where no change can be singled out, it
// drops all of the package's. It reports whether it dropped any.
func (t *Tree) Withdraw(complaints []gotool.Error, all bool) bool {
	files := t.changedFiles()
	dropped := false
	for _, complaint := range complaints {
		if strings.HasSuffix(complaint.File, "_test.go") {
			continue
		}
		for _, c := range culprits(files, complaint, all) {
			dropped = dropped || !c.dropped
			c.drop("it does not compile: " + complaint.Message)
		}
	}
	return dropped
}

func culprits(files []*file, complaint gotool.Error, all bool) []*change {
	var suspects []*change
	for _, f := range files {
		here := complaint.File == f.path || filepath.Base(complaint.File) == overlayName(f.path)
		if here && !all {
			if c := f.rendered.blame(complaint.Line, complaint.Column); c != nil {
				return []*change{c}
			}
		}
		if here || complaint.Package == f.pkg.PkgPath || complaint.Package == path.Join(f.pkg.Module.Path, probeDir) {
			suspects = append(suspects, f.changes...)
		}
	}
	return suspects
}
