package load

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/proc"
)

// memoLife is well below the five days after which the go command drops export data that it has not used.
const memoLife = 24 * time.Hour

// memo is the last listing of a module's dependencies. To make one, the go command hashes all their source.
type memo struct {
	Inputs   string
	Made     time.Time
	Packages []*listed
}

// settings holds the go command's variables that choose or shape a dependency.
var settings = strings.Fields(`GOMODCACHE GOMOD GOWORK GOROOT GOVERSION GOCACHE GOFLAGS GOOS GOARCH GOAMD64 GOARM64 GOEXPERIMENT GOFIPS140 CGO_ENABLED`)

// listOrRecall is compile, unless nothing that the last listing rests on has changed.
func (l *lister) listOrRecall(ctx context.Context, args []string) ([]*listed, error) {
	if l.req.Memo == "" {
		return l.compile(ctx, args)
	}
	said, err := proc.Command(ctx, filepath.Join(l.req.Dir, l.dir), l.req.Env, "go", append([]string{"env", "-json"}, settings...)...).Output()
	var env map[string]string
	if err != nil || json.Unmarshal(said, &env) != nil {
		return l.compile(ctx, args)
	}
	file := filepath.Join(l.req.Memo, evidence.Digest(l.dir, fmt.Sprint(l.req.Glance))+".json")
	var last memo
	text, _ := os.ReadFile(file) // the first run has none
	if json.Unmarshal(text, &last) == nil && time.Since(last.Made) < memoLife && compiled(last.Packages) && last.Inputs == l.inputs(env, args, last.Packages) {
		return last.Packages, nil
	}
	found, err := l.compile(ctx, args)
	if err == nil && compiled(found) && os.MkdirAll(l.req.Memo, 0o700) == nil {
		text, _ = json.Marshal(memo{l.inputs(env, args, found), time.Now(), found}) // it was decoded from JSON
		_ = os.WriteFile(file, text, 0o600)                                         // a broken memo is not used
	}
	return found, err
}

// compiled reports whether the export data of every package is there.
func compiled(packages []*listed) bool {
	return !slices.ContainsFunc(packages, func(p *listed) bool {
		_, err := os.Stat(p.Export)
		return p.Error != nil || err != nil && p.ImportPath != "unsafe"
	})
}

// inputs digests what a listing rests on. The standard library and the module cache are never edited, so versions stand for them.
func (l *lister) inputs(env map[string]string, args []string, packages []*listed) string {
	files := []string{env["GOMOD"], env["GOWORK"], filepath.Join(filepath.Dir(env["GOMOD"]), "vendor", "modules.txt")}
	for _, file := range l.req.Files {
		if slices.Contains([]string{"go.mod", "go.sum", "modules.txt"}, path.Base(file)) {
			files = append(files, filepath.Join(l.req.Dir, file))
		}
	}
	for _, p := range packages {
		if p.Standard || strings.HasPrefix(p.Dir, env["GOMODCACHE"]+string(filepath.Separator)) {
			continue
		}
		entries, _ := os.ReadDir(p.Dir) // a folder that is gone has no files
		for _, entry := range entries {
			files = append(files, filepath.Join(p.Dir, entry.Name()))
		}
		if p.Module != nil {
			files = append(files, p.Module.GoMod)
		}
	}
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%q %q %q %q %q", env, l.req.Env, l.req.Dir, l.req.Tags, args)
	for _, file := range files {
		text, _ := os.ReadFile(file) // what cannot be read is as good as empty
		_, _ = fmt.Fprintf(sum, "%q %d %s", file, len(text), text)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
