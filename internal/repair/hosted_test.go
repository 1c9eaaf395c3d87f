package repair_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/lab"
	"github.com/org/verify-action/internal/repair"
	"github.com/org/verify-action/internal/worker"
)

func TestMain(m *testing.M) {
	if worker.Asked(os.Args[1:]) {
		os.Exit(lab.Serve(os.Stdin, os.Stdout))
	}
	m.Run()
}

// hosted calls Check as the Action and the App do.
func (p *project) hosted(s setup, options repair.Options) *evidence.Report {
	e := engine.Engine{Cache: p.t.TempDir(), Environ: append(os.Environ(), p.Env...)}
	change, err := e.Open(p.t.Context(), engine.Options{Dir: p.Dir, Hosted: true, PolicyFile: p.policy(s)})
	if err != nil {
		p.t.Fatal(err)
	}
	defer func() { _ = change.Close() }()
	options.Criteria.Sources = []criteria.Source{{Name: "#1", Kind: criteria.Closes, Text: p.Read("REQUIREMENTS.md")}}
	report, err := repair.Check(p.t.Context(), change, options)
	if err != nil {
		p.t.Fatal(err)
	}
	return report
}

func TestAHostedRepairLeavesTheHeadsVerdictAlone(t *testing.T) {
	t.Parallel()
	shared := newShellProject(t)
	const onPush = "loop: {on_push: true}"
	for _, c := range []struct {
		name, rest      string
		options         repair.Options
		builds, repairs int
		note            string
	}{
		{name: "on a plain push"},
		{name: "on request", options: repair.Options{Repair: true}, builds: 1, repairs: 1},
		{name: "on every push", rest: onPush, builds: 1, repairs: 1},
		{name: "on a draft", rest: onPush, options: repair.Options{Repair: true, NoModels: true}, note: "draft"},
		{name: "past the limit", rest: onPush, options: repair.Options{RoundsSpent: 4}, note: "max_rounds"},
		{name: "under a hold", rest: onPush, options: repair.Options{Held: "Is this wanted?"}, note: "Is this wanted?"},
		{name: "out of scope", rest: "loop: {allow: [docs]}", options: repair.Options{Repair: true}, builds: 1, note: "unsafe-change"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := shared.in(t)
			r := p.hosted(setup{builder: fee(5), rest: c.rest}, c.options)
			if r.Verdict != evidence.Unverified || r.Tree != p.workingTree() || p.calls("builder") != c.builds ||
				len(r.Repairs) != c.repairs || !strings.Contains(fmt.Sprint(r.NotVerified), c.note) {
				t.Fatalf("after %d builds: %+v", p.calls("builder"), r)
			}
			if c.repairs > 0 && (r.Repairs[0].Verdict != evidence.Verified || !strings.Contains(fmt.Sprint(r.Repairs[0].Shown), "AC-1 is now verified")) {
				t.Errorf("the repair is %+v", r.Repairs[0])
			}
		})
	}
}
