package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/org/verify-action/internal/github/fake"
	"github.com/org/verify-action/internal/testkit"
)

// composite is action.yml.
type composite struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []step }
}

type step struct {
	ID, If, Uses, Run string
	Env, With         map[string]string
}

// values holds what expressions can name, such as "steps.release.outputs.binary".
type values map[string]string

var expression = regexp.MustCompile(`\$\{\{ *(\S+) *\}\}`)

func (v values) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(e string) string { return v[expression.FindStringSubmatch(e)[1]] })
}

// holds evaluates conditions of the one form that action.yml has: a != 'b' && ...
func (v values) holds(condition string) bool {
	return condition == "" || !slices.ContainsFunc(strings.Split(condition, " && "), func(term string) bool {
		name, value, _ := strings.Cut(term, " != ")
		return "'"+v[name]+"'" == value
	})
}

// uses runs the steps of action.yml as a runner does, with a folder for
// actions/cache. It gives the verdict, the log and whether all steps passed.
func (s *site) uses(e fake.Event, cache string, env ...string) (verdict, log string, passed bool) {
	data, err := os.ReadFile(filepath.Join(testkit.Root(), "action.yml"))
	s.must(err)
	var action composite
	s.must(yaml.Unmarshal(data, &action))
	v, temp := values{"github.token": s.server.Token(fake.ReadWrite()), "github.action_repository": "org/verify-action"}, s.t.TempDir()
	for name, input := range action.Inputs {
		v["inputs."+name] = v.expand(input.Default)
	}
	for _, step := range action.Runs.Steps {
		if !v.holds(step.If) {
			continue
		}
		cached, path := filepath.Join(cache, v.expand(step.With["key"])), v.expand(step.With["path"])
		switch {
		case strings.HasPrefix(step.Uses, "actions/cache/save@"):
			s.must(os.Link(path, cached))
		case strings.HasPrefix(step.Uses, "actions/cache/restore@"):
			if os.Link(cached, path) == nil {
				v["steps."+step.ID+".outputs.cache-hit"], log = "true", log+"restored from the cache\n"
			}
		default:
			out := s.runStep(step, v, slices.Concat(s.runnerEnv(e, temp), env))
			if log += out.Stdout + out.Stderr; out.Status != 0 {
				return "", log, false
			}
		}
	}
	return v.expand(action.Outputs["verdict"].Value), log, true
}

func (s *site) runStep(step step, v values, env []string) testkit.Output {
	if step.Run == "" || expression.MatchString(step.Run) {
		s.t.Fatalf("the step %+v has no script, or splices an expression into it", step)
	}
	outputs := filepath.Join(s.t.TempDir(), "output")
	cmd := s.git.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	cmd.Dir, cmd.Env = s.workspace, slices.Concat(cmd.Env, env, []string{"GITHUB_ACTION_PATH=" + testkit.Root(), "GITHUB_OUTPUT=" + outputs})
	for name, value := range step.Env {
		cmd.Env = append(cmd.Env, name+"="+v.expand(value))
	}
	out := testkit.Run(s.t, cmd)
	for name, value := range readOutputs(outputs) {
		v["steps."+step.ID+".outputs."+name] = value
	}
	return out
}

func TestTheActionInstallsItsOwnVersion(t *testing.T) {
	s := newSite(t, "-- README.md --\n")
	opened := s.open(fake.PullSpec{})
	s.checkOut(s.merge())
	dist, cache := t.TempDir(), t.TempDir()
	if out := testkit.Run(t, s.git.Command(filepath.Join(testkit.Root(), "scripts", "dist.sh"), dist, "action")); out.Status != 0 {
		t.Fatalf("dist.sh failed:\n%s", out.Stderr)
	}
	version, err := os.ReadFile(filepath.Join(testkit.Root(), "VERSION"))
	s.must(err)
	releases := httptest.NewServer(http.StripPrefix("/"+strings.TrimSpace(string(version)), http.FileServer(http.Dir(dist))))
	defer releases.Close()

	checksums, source := filepath.Join(dist, "checksums.txt"), filepath.Join(dist, "source.sha256")
	listed, err := os.ReadFile(checksums)
	s.must(err)
	write := func(path, content string) func() error {
		return func() error { return os.WriteFile(path, []byte(content), 0o600) }
	}
	for _, c := range []struct {
		name   string
		spoil  func() error
		passes bool
		says   string
	}{
		{"a release", func() error { return nil }, true, ""},
		{"a release by an older Go", func() error { return backdate(s, dist) }, true, "is built from its source"},
		{"a wrong checksum", write(checksums, strings.Repeat("0", 64)+string(listed[64:])), false, "is not the release's"},
		{"no checksum", write(checksums, ""), false, "no checksum for"},
		{"no checksums", func() error { return os.Remove(checksums) }, false, "no checksums.txt"},
		{"a release of other source", write(source, "0"), true, "so Verify is built from it."},
		{"no release", func() error { return os.RemoveAll(dist) }, true, "restored from the cache"},
	} {
		s.must(c.spoil())
		verdict, log, passed := s.uses(opened, cache, "VERIFY_RELEASES_URL="+releases.URL)
		built := strings.Contains(log, "is built from it")
		if passed != c.passes || passed && verdict != "nothing-to-verify" || !strings.Contains(log, c.says) || c.says == "" && built {
			t.Errorf("with %s: passed %v, verdict %q\n%s", c.name, passed, verdict, log)
		}
	}
}

// backdate makes the released program say that an older Go has built it.
func backdate(s *site, dist string) error {
	const script = `set -e; archive=$(ls verify-action_*.tar.gz); tar -xzf "$archive" verify-action
perl -0777 -pi -e 's/(Go buildinf:.{19})go1\.\d\d/${1}go1.10/s' verify-action
tar -czf "$archive" verify-action; rm verify-action; "$0" .`
	cmd := s.git.Command("bash", "-c", script, filepath.Join(testkit.Root(), "scripts", "dist.sh"))
	cmd.Dir = dist
	return cmd.Run()
}
