// Package gotool builds test binaries with the go command.
package gotool

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/proc"
)

// Tool is the go command as the tests' environment has it.
type Tool struct {
	path string
	env  []string
	tags []string
	// flags is GOFLAGS, whether from the environment or from "go env -w".
	flags string
}

// Find looks for the go command on env's PATH.
func Find(ctx context.Context, dir string, env, tags []string) (*Tool, error) {
	path, err := proc.LookPath(env, "go")
	if err != nil {
		return nil, fmt.Errorf("the go command is not on the PATH; install Go 1.21 or later: %w", err)
	}
	t := &Tool{path: path, env: env, tags: tags, flags: proc.Getenv(env, "GOFLAGS")}
	if t.flags != "" {
		return t, nil
	}
	var flags strings.Builder
	var complaint proc.Tail
	cmd := proc.Command(ctx, dir, env, path, "env", "GOFLAGS")
	cmd.Stdout, cmd.Stderr = &flags, &complaint
	if err := proc.Run(cmd); err != nil {
		return nil, fmt.Errorf("go env failed; mend the Go installation: %w: %s", err, complaint.String())
	}
	t.flags = strings.TrimSpace(flags.String())
	return t, nil
}

// flag finds a flag in GOFLAGS, and gives it with one dash.
func (t *Tool) flag(name string) (string, bool) {
	for _, field := range slices.Backward(strings.Fields(t.flags)) {
		field = strings.TrimLeft(field, `-'"`)
		if field == name || strings.HasPrefix(field, name+"=") {
			return "-" + field, true
		}
	}
	return "", false
}

// TestFlags gives the flags that "go test" would hand to a test binary.
func (t *Tool) TestFlags() []string {
	flags := []string{"-test.paniconexit0", "-test.timeout=10m"}
	for _, name := range []string{"short", "timeout", "parallel"} {
		if flag, ok := t.flag(name); ok {
			flags = append(flags, "-test."+flag[1:])
		}
	}
	return flags
}

// Verbose reports whether GOFLAGS has "go test" run verbosely.
func (t *Tool) Verbose() bool {
	flag, _ := t.flag("v")
	return flag == "-v" || flag == "-v=true"
}

// BuildFlags gives the flags that choose the files to build.
func (t *Tool) BuildFlags() []string {
	if len(t.tags) == 0 {
		return nil
	}
	return []string{"-tags=" + strings.Join(t.tags, ",")}
}

// Env gives the environment for the go command and the tests of a module.
func (t *Tool) Env(m *Module) []string {
	if m.Alone {
		return append(slices.Clone(t.env), "GOWORK=off")
	}
	return slices.Clone(t.env)
}

// uncovered is the part of a script that takes the flags for coverage out of a build's arguments. With
// them the go command would compile the files on disk in place of the overlay's.
const uncovered = `case $1 in build | install | run)
  skip=
  for arg; do
    shift
    case $skip:$arg in
    next:*) skip= ;;
    :-covermode | :-coverpkg) skip=next ;;
    :-cover | :-cover=* | :-covermode=* | :-coverpkg=*) ;;
    *) set -- "$@" "$arg" ;;
    esac
  done
esac
`

// Inherit gives the variables under which a test's own go commands use an
// overlay. GOFLAGS does that unless the test replaces the environment, so a
// script in dir, first on the PATH, also puts the flag back.
func (t *Tool) Inherit(overlay, dir string) ([]string, error) {
	flag := "-overlay=" + overlay
	if strings.ContainsAny(flag, " \t") {
		flag = `"` + flag + `"`
	}
	env := []string{"GOFLAGS=" + strings.TrimSpace(t.flags+" "+flag)}
	if runtime.GOOS == "windows" {
		return env, nil
	}
	script := fmt.Sprintf("#!/bin/sh\n%s[ -n \"$GOFLAGS\" ] || GOFLAGS=%s\nGOFLAGS=%s\" $GOFLAGS\" exec %s \"$@\"\n",
		uncovered, proc.Quote(t.flags), proc.Quote(flag), proc.Quote(t.path))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	env = append(env, "PATH="+dir+string(filepath.ListSeparator)+proc.Getenv(t.env, "PATH"))
	return env, os.WriteFile(filepath.Join(dir, "go"), []byte(script), 0o755)
}
