package action

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/engine"
	"github.com/org/verify-action/internal/github"
	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/internal/workflows"
)

// The steps. stepAll is both of the others in one job.
const (
	stepAll     = "all"
	stepRun     = "run"
	stepPublish = "publish"
)

// settings is what the runner and the workflow tell the Action.
type settings struct {
	environ            []string
	step               string
	mode               evidence.Mode
	token, ownersToken string
	app, workflow      string
	// report and dir are absolute. below is dir as a path from the workspace, or "".
	report, dir, below string
	event              github.Event
}

func (s *settings) getenv(name string) string { return proc.Getenv(s.environ, name) }

// input reads an input as the runner names it, or with "_" for "-", as a shell can.
func (s *settings) input(name string) string {
	name = "INPUT_" + strings.ToUpper(name)
	return strings.TrimSpace(cmp.Or(s.getenv(name), s.getenv(strings.ReplaceAll(name, "-", "_"))))
}

func (s *settings) read() error {
	s.token, s.ownersToken = cmp.Or(s.input("token"), s.getenv("GITHUB_TOKEN")), s.input("owners-token")
	s.step, s.mode = cmp.Or(strings.ToLower(s.input("step")), stepAll), evidence.Mode(strings.ToLower(s.input("mode")))
	s.app, s.workflow = cmp.Or(s.input("app-slug"), "github-actions"), cmp.Or(s.input("workflow"), workflows.Run)
	switch {
	case !slices.Contains([]string{stepAll, stepRun, stepPublish}, s.step):
		return engine.Usagef("the input step is %q; use all, run or publish", s.step)
	case !slices.Contains([]evidence.Mode{"", evidence.Enforce, evidence.Observe}, s.mode):
		return engine.Usagef("the input mode is %q; use enforce or observe, or leave it to the policy", s.mode)
	case s.token == "" && s.step == stepPublish:
		return engine.Usagef("step: publish needs the input token; pass github.token, with checks: write and pull-requests: write")
	}
	if err := s.readPaths(); err != nil {
		return err
	}
	return s.readEvent()
}

func (s *settings) readPaths() error {
	workspace, err := filepath.Abs(s.getenv("GITHUB_WORKSPACE"))
	if err != nil {
		return err
	}
	within := func(name string) string {
		if filepath.IsAbs(name) {
			return filepath.Clean(name)
		}
		return filepath.Join(workspace, name)
	}
	s.dir = within(s.input("working-directory"))
	s.report = within(cmp.Or(s.input("report"), filepath.Join(s.tempDir(), "verify-report", "report.json")))
	if info, err := os.Stat(s.report); err == nil && info.IsDir() {
		s.report = filepath.Join(s.report, "report.json")
	}
	if below, err := filepath.Rel(workspace, s.dir); err == nil && filepath.IsLocal(below) {
		s.below = filepath.ToSlash(below)
	}
	return nil
}

func (s *settings) tempDir() string { return cmp.Or(s.getenv("RUNNER_TEMP"), os.TempDir()) }

func (s *settings) readEvent() error {
	name, path := s.getenv("GITHUB_EVENT_NAME"), s.getenv("GITHUB_EVENT_PATH")
	if name == "" || path == "" {
		return engine.Usagef("GITHUB_EVENT_NAME and GITHUB_EVENT_PATH are not set; outside a GitHub workflow, use the verify command")
	}
	payload, err := os.ReadFile(path)
	if err != nil {
		return engine.Usagef("reading the event at GITHUB_EVENT_PATH: %w", err)
	}
	if s.event, err = github.ParseEvent(name, payload); err != nil {
		return engine.Usagef("%w; check GITHUB_EVENT_PATH", err)
	}
	if s.event.Repo = cmp.Or(s.getenv("GITHUB_REPOSITORY"), s.event.Repo); !strings.Contains(s.event.Repo, "/") {
		return engine.Usagef("GITHUB_REPOSITORY is %q; it must be owner/name", s.event.Repo)
	}
	return nil
}

// secrets lists the tokens that the Action holds, in each form that it uses.
func (s *settings) secrets() []string {
	var secrets []string
	for _, token := range []string{s.token, s.ownersToken} {
		if token != "" {
			secrets = append(secrets, token, basicAuth(token))
		}
	}
	return secrets
}

// minSecret is the length from which a token's value is looked for in other text.
const minSecret = 8

// redact replaces the tokens in a text.
func (s *settings) redact(text string) string {
	for _, secret := range s.secrets() {
		if len(secret) >= minSecret {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}

// cleanEnviron is the environment without the tokens and the files that steer
// the runner, so that not even the policy's pass_env can hand them to tests.
func (s *settings) cleanEnviron() []string {
	steering := []string{"GITHUB_TOKEN", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"}
	return slices.DeleteFunc(slices.Clone(s.environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		// Git's numbered settings stay whole; they reach git alone.
		return strings.HasPrefix(name, "INPUT_") || strings.HasPrefix(name, "ACTIONS_") || slices.Contains(steering, name) ||
			s.redact(entry) != entry && !strings.HasPrefix(name, "GIT_CONFIG_")
	})
}
