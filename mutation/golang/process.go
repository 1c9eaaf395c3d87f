package golang

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/mutation/golang/internal/gotool"
	"github.com/org/verify-action/mutation/golang/internal/instrument/probe"
	"github.com/org/verify-action/mutation/golang/internal/transcript"
)

// maxOutput is how much a test process may print before it is ended as hanging.
const maxOutput = 256 << 20

// job is one start of a test binary.
type job struct {
	pkg    gotool.Package
	binary string
	// run and skip are patterns for the binary's flags of those names.
	run, skip []string
	// focus holds the flag that picks a spec of a Ginkgo suite, if one is wanted.
	focus  []string
	mutant string
	// forgery is a mutation.Forgery as text.
	forgery string
	plain   bool
	// oneByOne runs parallel tests one at a time, so that each event has one test.
	oneByOne bool
	// quiet leaves out -test.v, and with it the transcript.
	quiet bool
	limit time.Duration
	// opened, if set, is a file in which the binary lists what it opens.
	opened string
}

// outcome is what came of a job.
type outcome struct {
	*transcript.Log
	took time.Duration
	ending
}

// ending is how a process ended.
type ending struct{ failed, timedOut bool }

func (j job) flags() []string {
	flags := []string{"-test.run=" + strings.Join(j.run, "|")}
	if !j.quiet {
		flags = append(flags, "-test.v=test2json")
	}
	if len(j.skip) > 0 {
		flags = append(flags, "-test.skip="+strings.Join(j.skip, "|"))
	}
	if j.oneByOne {
		flags = append(flags, "-test.parallel=1")
	}
	if j.limit > 0 {
		flags = append(flags, "-test.timeout=0")
	}
	if j.opened != "" {
		flags = append(flags, "-test.testlogfile="+j.opened)
	}
	return flags
}

// execute runs a job and reads its transcript. When ctx ends it gives the
// transcript so far with the context's error.
func (s *suite) execute(ctx context.Context, j job) (result outcome, err error) {
	flags, options := j.flags(), transcript.Options{OneByOne: j.oneByOne, Dir: j.pkg.Dir}
	if s.usesGinkgo(j.pkg) {
		flags, options.SpecName = slices.Concat(flags, specFlags, j.focus), asPrinted
	}
	err = s.start(ctx, j, flags, func(log *os.File, took time.Duration, end ending) (err error) {
		result, options.Killed = outcome{took: took, ending: end}, end.timedOut
		result.Log, err = transcript.Read(log, options)
		return err
	})
	return result, err
}

// list gives the names of the tests, examples and fuzz targets in a binary, and
// the end of what else it printed.
func (s *suite) list(ctx context.Context, j job) (names []string, other string, err error) {
	var rest proc.Tail
	j.limit = listLimit
	err = s.start(ctx, j, []string{"-test.list=."}, func(log *os.File, _ time.Duration, _ ending) error {
		for lines := bufio.NewScanner(log); lines.Scan(); {
			if testName.MatchString(lines.Text()) {
				names = append(names, lines.Text())
			} else {
				_, _ = fmt.Fprintln(&rest, lines.Text())
			}
		}
		return nil
	})
	return names, rest.String(), err
}

// start runs a binary to its end with a log of its own, and hands that to read.
func (s *suite) start(ctx context.Context, j job, flags []string, read func(log *os.File, took time.Duration, end ending) error) error {
	s.running.RLock()
	defer s.running.RUnlock()
	if err := cmp.Or(ctx.Err(), s.life.Err()); err != nil {
		return err
	}
	log, err := os.CreateTemp(s.logs(), "")
	if err != nil {
		return err
	}
	began := time.Now()
	end, err := s.supervise(ctx, j, flags, log.Name())
	if err == nil {
		err = read(log, time.Since(began), end)
	}
	_, _ = log.Close(), os.Remove(log.Name()) // Close removes what is left
	return cmp.Or(ctx.Err(), s.life.Err(), err)
}

// supervise runs the binary with its output appended to a file, as the probes' is.
func (s *suite) supervise(ctx context.Context, j job, flags []string, log string) (end ending, err error) {
	output, err := os.OpenFile(log, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return end, err
	}
	defer func() { err = errors.Join(err, output.Close()) }()
	limited, stop := context.WithTimeout(ctx, cmp.Or(j.limit, time.Duration(1<<62)))
	defer stop()
	defer context.AfterFunc(s.life, stop)()
	go stopFlood(limited, output, stop)

	run, env := probe.Describe(j.mutant, j.forgery, log), s.tool.Env(j.pkg.Module)
	if !j.plain {
		env = append(append(env, s.inherit...), s.link.Variable+"="+run)
	}
	cmd := proc.Command(limited, j.pkg.Dir, env, j.binary, slices.Concat(s.tool.TestFlags(), flags)...)
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		_, err = output.WriteString("the tests could not start: " + err.Error() + "\n")
		return ending{true, limited.Err() != nil}, err
	}
	entry := filepath.Join(s.link.Runs, strconv.Itoa(cmd.Process.Pid))
	err = os.WriteFile(entry, []byte(run), 0o644)
	failed := proc.Wait(cmd) != nil // the transcript tells how
	return ending{failed, failed && limited.Err() != nil}, errors.Join(err, os.Remove(entry))
}

// stopFlood stops a process that prints without end.
func stopFlood(ctx context.Context, output *os.File, stop func()) {
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if info, err := output.Stat(); err == nil && info.Size() > maxOutput {
				stop()
			}
		}
	}
}

// hold takes one of the suite's slots, and gives the function that frees it.
func (s *suite) hold(ctx context.Context) (func(), error) {
	select {
	case s.slots <- struct{}{}:
		return func() { <-s.slots }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
