package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/org/verify-action/internal/proc"
)

// setUp runs the policy's tests.setup in the head. What the commands leave
// running, such as a database, lasts until ctx ends and serves the base too.
func (l *lab) setUp(ctx context.Context) error {
	commands := l.job.Policy.Tests.Setup.Argv
	if l.job.Static || len(commands) == 0 {
		return nil
	}
	l.seen.Unsteady = true
	before := listFiles(l.job.Head.Dir)
	for _, argv := range commands {
		l.progress("setting up: " + proc.Quote(argv...))
		if output, err := l.runSetup(ctx, argv); err != nil {
			return fmt.Errorf("tests.setup: %s failed (%w); mend it in the policy\n%s",
				proc.Quote(argv...), cmp.Or(context.Cause(ctx), err), strings.TrimSpace(output))
		}
	}
	if l.job.Base == nil {
		return nil
	}
	for file := range listFiles(l.job.Head.Dir) {
		if !before[file] {
			shareFile(filepath.Join(l.job.Head.Dir, file), filepath.Join(l.job.Base.Dir, file))
		}
	}
	return nil
}

func (l *lab) runSetup(ctx context.Context, argv []string) (string, error) {
	// A file, unlike a pipe, can stay open in a server that the command leaves behind.
	log, err := os.CreateTemp(l.job.Work, "setup-*.log")
	if err != nil {
		return "", err
	}
	defer func() { _, _ = log.Close(), os.Remove(log.Name()) }()
	cmd := proc.Command(ctx, l.job.Head.Dir, l.env, argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = log, log
	context.AfterFunc(ctx, func() { proc.Kill(cmd) })
	if err = cmd.Run(); err == nil {
		return "", nil
	}
	var output proc.Tail
	_, readErr := io.Copy(&output, io.NewSectionReader(log, 0, 1<<62))
	return output.String(), errors.Join(err, readErr)
}

func listFiles(dir string) map[string]bool {
	files := map[string]bool{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[file] = true
		}
		return nil // what cannot be read cannot be shared either
	})
	return files
}

// shareFile gives the base a file that set-up generated, unless it has its own.
// A base that lacks it merely makes more findings count as new.
func shareFile(from, to string) {
	if os.MkdirAll(filepath.Dir(to), 0o755) == nil {
		_ = os.Link(from, to)
	}
}
