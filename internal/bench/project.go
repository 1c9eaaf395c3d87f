package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/proc"
)

// project is a git repository in the row's folder. Its files are committed on the
// branch main, and whatever is written later is the change.
type project struct {
	*bench
	root string
	// suite is the cost of one plain run of its tests, once that is known.
	suite cost
}

func (b *bench) emptyProject() *project {
	root, err := os.MkdirTemp(b.dir, "project-")
	b.must(err)
	return &project{bench: b, root: root}
}

// generate makes a project of files, given by their paths.
func (b *bench) generate(files map[string]string) *project {
	p := b.emptyProject()
	for name, content := range files {
		p.write(name, content)
	}
	p.git("init", "-q", "-b", "main")
	p.git("add", "-A")
	p.git("commit", "-q", "-m", "Generate")
	p.git("checkout", "-q", "-b", "change")
	return p
}

// cloneCheckout clones the user's checkout, if there is one with this file at its top.
func (b *bench) cloneCheckout(marker string) *project {
	_, err := os.Stat(filepath.Join(b.checkout, marker))
	b.need(b.checkout != "" && err == nil, "CHECKOUT=dir, a git checkout with "+marker)
	source, err := filepath.Abs(b.checkout)
	b.must(err)
	p := b.emptyProject()
	p.git("clone", "-q", source, ".")
	p.git("checkout", "-q", "-B", "main")
	p.git("checkout", "-q", "-B", "change")
	return p
}

func (p *project) git(args ...string) string {
	settings := []string{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false"}
	return p.succeed(append(settings, args...)...).output
}

func (p *project) read(name string) string {
	data, err := os.ReadFile(filepath.Join(p.root, name))
	p.must(err)
	return string(data)
}

func (p *project) write(name, content string) {
	path := filepath.Join(p.root, name)
	p.must(os.MkdirAll(filepath.Dir(path), 0o755))
	p.must(os.WriteFile(path, []byte(content), 0o644))
}

// ran is one run of a program.
type ran struct {
	cost
	status            int
	output, complaint string
}

// run runs a program in the project, whatever its exit status.
func (p *project) run(args ...string) ran {
	env := append(os.Environ(), "VERIFY_CACHE_DIR="+filepath.Join(p.dir, "cache"))
	cmd := proc.Command(p.ctx, p.root, env, args[0], args[1:]...)
	var stdout bytes.Buffer
	var stderr proc.Tail
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	if err := proc.Run(cmd); cmd.ProcessState == nil || p.ctx.Err() != nil {
		p.must(fmt.Errorf("running %s: %w", args[0], err))
	}
	state := cmd.ProcessState
	return ran{cost{time.Since(start), state.UserTime() + state.SystemTime(), peakOf(state)}, state.ExitCode(), stdout.String(), stderr.String()}
}

// succeed runs a program that must exit with status 0.
func (p *project) succeed(args ...string) ran {
	r := p.run(args...)
	if r.status != 0 {
		p.must(fmt.Errorf("%s exited with status %d:\n%s%s", proc.Quote(args...), r.status, r.output, r.complaint))
	}
	return r
}

// report runs verify, which must come to a verdict on the code.
func (p *project) report(args ...string) (cost, *evidence.Report) {
	r := p.run(slices.Concat([]string{p.verify}, args, []string{"--format", "json"})...)
	report := &evidence.Report{}
	if err := json.Unmarshal([]byte(r.output), report); err != nil || r.status > 1 {
		p.must(fmt.Errorf("verify %s exited with status %d:\n%s", strings.Join(args, " "), r.status, r.complaint))
	}
	return r.cost, report
}

func sitesOf(report *evidence.Report) []evidence.Site {
	var sites []evidence.Site
	for _, guard := range report.Guards {
		sites = append(sites, guard.Sites...)
	}
	return sites
}

// describe prints how much a check did, and gives the number of its mutants.
func (b *bench) describe(report *evidence.Report) int {
	mutants, outcomes := 0, map[evidence.Outcome]int{}
	for _, site := range sitesOf(report) {
		for _, m := range site.Mutants {
			mutants++
			outcomes[m.Outcome]++
		}
	}
	b.note("%s: %d sites, %d mutants %s", report.Verdict, len(sitesOf(report)), mutants, strings.TrimPrefix(fmt.Sprint(outcomes), "map"))
	return mutants
}

// wantMutants is describe, and fails the row unless there are this many: a check
// that does less would look fast.
func (b *bench) wantMutants(report *evidence.Report, want int) {
	if got := b.describe(report); got != want {
		b.must(fmt.Errorf("the check tried %d mutants, not %d", got, want))
	}
}
