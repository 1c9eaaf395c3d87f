// Command bench measures the built verify command against other programs. Every
// figure is a ratio within one run, printed beside its target.
//
//	go run ./internal/bench -verify bin/verify [-checkout DIR] [ROW...]
//
// A ROW is a row's name or the start of it. Each language has one file of rows.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// row is one measurement, which can run alone.
type row struct {
	name, about string
	run         func(*bench)
}

func rows() []row {
	return slices.Concat(
		goRows(),
		jsRows(),
		pythonRows(),
	)
}

// bench is what a row works with. Its methods end the row on an error.
type bench struct {
	ctx context.Context
	// verify is the built command, and checkout the user's own project, if any.
	verify, checkout string
	// dir is a temporary folder of the row's own.
	dir string
	// repeats is how many runs stand behind a median.
	repeats int
}

// stop ends a row early. With no error, the row is passed over.
type stop struct{ err error }

func (b *bench) must(err error) {
	if err != nil {
		panic(stop{err})
	}
}

// need passes over the row, with a reason, unless something that it needs is present.
func (b *bench) need(present bool, what string) {
	if !present {
		b.note("not measured: it needs %s", what)
		panic(stop{})
	}
}

func main() {
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt)
	b := bench{ctx: ctx}
	flag.StringVar(&b.verify, "verify", "bin/verify", "the built verify `command`")
	flag.StringVar(&b.checkout, "checkout", "", "also measure a clone of the git checkout in `dir`")
	flag.IntVar(&b.repeats, "repeats", 5, "runs behind each median")
	flag.Parse()
	err := b.runRows(flag.Args())
	cancel()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b bench) runRows(names []string) (err error) {
	if b.verify, err = filepath.Abs(b.verify); err != nil {
		return err
	}
	var chosen []row
	var known []string
	for _, r := range rows() {
		known = append(known, r.name)
		if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(r.name, name) }) {
			chosen = append(chosen, r)
		}
	}
	if len(chosen) == 0 {
		return fmt.Errorf("no row is named so; choose from %s", strings.Join(known, ", "))
	}
	fmt.Printf("%s/%s, %d cores, %s; times are medians of %d runs\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), b.repeats)
	for _, r := range chosen {
		fmt.Printf("\n%s: %s\n", r.name, r.about)
		start := time.Now()
		if failure := b.runRow(r); b.ctx.Err() != nil {
			return b.ctx.Err()
		} else if failure != nil {
			b.note("FAILED: %v", failure)
			err = errors.Join(err, fmt.Errorf("%s failed", r.name))
		}
		b.note("(the row took %s)", time.Since(start).Round(time.Second))
	}
	return err
}

func (b bench) runRow(r row) (err error) {
	if b.dir, err = os.MkdirTemp("", "verify-bench-"); err != nil {
		return err
	}
	defer func() {
		err = os.RemoveAll(b.dir)
		if value := recover(); value != nil {
			stopped, ok := value.(stop)
			if !ok {
				panic(value)
			}
			err = errors.Join(stopped.err, err)
		}
	}()
	r.run(&b)
	return nil
}
