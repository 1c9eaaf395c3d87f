package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/org/verify-action/evidence"
)

// record is one run of one case.
type record struct {
	Case string `json:"case"`
	settings
	Verdict evidence.Verdict `json:"verdict"`
	Stop    *evidence.Stop   `json:"stop,omitempty"`
	// Right is set when the final tree passes the case's hidden test.
	Right bool           `json:"right"`
	Spent evidence.Spent `json:"spent"`
	Patch string         `json:"patch"`
	// Report holds the proof: rounds, hypotheses, mutants and evidence.
	Report evidence.Report `json:"report"`
}

// trial is a case laid out in a folder, whose "repo" is the repository.
type trial struct {
	ctx     context.Context
	dir     string
	archive *txtar.Archive
}

func runCase(ctx context.Context, verify, name string, s settings) (r record, err error) {
	data, err := cases.ReadFile("testdata/" + name + ".txtar")
	if err != nil {
		return r, err
	}
	t := trial{ctx: ctx, archive: txtar.Parse(data)}
	if t.dir, err = os.MkdirTemp("", "verify-eval-"); err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(t.dir)) }()
	if err := t.prepare(s); err != nil {
		return r, err
	}
	r = record{Case: name, settings: s}
	out, failure := t.run(verify, "loop", "--base", "HEAD", "--policy", "../policy.yml", "--requirements", "REQUIREMENTS.md", "--patch", "../patch", "--format", "json")
	if json.Unmarshal(out, &r.Report) != nil {
		return r, fmt.Errorf("verify gave no report: %w", failure)
	}
	r.Verdict, r.Stop = r.Report.Verdict, r.Report.Stop
	if r.Spent, err = t.spent(); err != nil {
		return r, err
	}
	r.Patch, r.Right, err = t.judge()
	return r, err
}

func (t trial) prepare(s settings) error {
	policy := fmt.Sprintf("agents:\n  builder: %s\n  verifier: %s\nloop: %s\n", s.Builder, s.Verifier, s.Budget)
	if err := errors.Join(os.WriteFile(filepath.Join(t.dir, "policy.yml"), []byte(policy), 0o600), t.lay("base/")); err != nil {
		return err
	}
	for _, args := range []string{"init -q", "add -A", "-c user.name=eval -c user.email=eval@example.com -c commit.gpgsign=false commit -qm base"} {
		if _, err := t.run("git", strings.Fields(args)...); err != nil {
			return err
		}
	}
	return t.lay("change/")
}

// spent reads what the loop used in all from the last line of its audit.
func (t trial) spent() (evidence.Spent, error) {
	audits, _ := filepath.Glob(filepath.Join(t.dir, "cache", "*", "*", "*", "audit.jsonl")) // the pattern is well formed
	if len(audits) != 1 {
		return evidence.Spent{}, fmt.Errorf("the loop left %d audits", len(audits))
	}
	data, err := os.ReadFile(audits[0])
	data = bytes.TrimSpace(data)
	var last struct{ Spent evidence.Spent }
	err = errors.Join(err, json.Unmarshal(data[bytes.LastIndexByte(data, '\n')+1:], &last))
	return last.Spent, err
}

// judge applies the loop's patch, and runs the hidden test.
func (t trial) judge() (patch string, right bool, err error) {
	data, err := os.ReadFile(filepath.Join(t.dir, "patch"))
	if err == nil && len(data) > 0 {
		_, err = t.run("git", "apply", "../patch")
	}
	if err = errors.Join(err, t.lay("oracle/")); err != nil {
		return "", false, err
	}
	_, failure := t.run("go", "test", "-run", "^TestOracle$", ".")
	return string(data), failure == nil, t.ctx.Err()
}

// lay writes one part of the case into the repository.
func (t trial) lay(part string) error {
	errs := []error{os.MkdirAll(filepath.Join(t.dir, "repo"), 0o700)}
	for _, f := range t.archive.Files {
		if name, ok := strings.CutPrefix(f.Name, part); ok {
			errs = append(errs, os.WriteFile(filepath.Join(t.dir, "repo", name), f.Data, 0o600))
		}
	}
	return errors.Join(errs...)
}

func (t trial) run(name string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.ctx, name, args...)
	cmd.Dir, cmd.Stderr = filepath.Join(t.dir, "repo"), &stderr
	cmd.Env = append(cmd.Environ(), "VERIFY_CACHE_DIR="+filepath.Join(t.dir, "cache"))
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", name, err, &stderr)
	}
	return out, err
}
