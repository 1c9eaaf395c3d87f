//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/org/verify-action/internal/github/fake"
	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/internal/sandbox/sandboxtest"
	"github.com/org/verify-action/internal/testkit"
)

const (
	patience = 5 * time.Minute
	bot      = "verify-test[bot]"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world is a fake GitHub with the App installed.
type world struct {
	t       testing.TB
	github  *fake.Server
	app     *fake.App
	keyFile string
}

func newWorld(t testing.TB) *world {
	sandboxtest.New(t, sandboxtest.Limits())
	w := &world{t: t, github: fake.New(t), keyFile: filepath.Join(t.TempDir(), "key.pem")}
	w.app = w.github.AddApp(strings.TrimSuffix(bot, "[bot]"))
	must(t, os.WriteFile(w.keyFile, w.app.Key, 0o600))
	return w
}

// addRepo gives a repository that "olive" owns and "alice" can write to.
func (w *world) addRepo(name, archive string) (*testkit.Repo, *fake.Repo) {
	local := testkit.NewRepo(w.t, archive)
	repo := w.github.AddRepo(name, local.Dir)
	repo.SetRole("olive", "write")
	repo.SetRole("alice", "write")
	return local, repo
}

func fixture(t testing.TB, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name+".txtar"))
	must(t, err)
	return string(text)
}

// server is one process of the built App.
type server struct {
	*world
	env      []string
	dataDir  string
	url      string
	cmd      *exec.Cmd
	out, log *proc.Tail
	exited   chan struct{}
}

// configure gives a server that has the design's settings, and then those of env.
func (w *world) configure(env ...string) *server {
	s := &server{world: w, dataDir: w.t.TempDir()}
	s.env = slices.Concat(os.Environ(), []string{
		"VERIFY_APP_ID=" + fmt.Sprint(w.app.ID), "VERIFY_PRIVATE_KEY_FILE=" + w.keyFile, "VERIFY_WEBHOOK_SECRET=" + w.app.Secret,
		"VERIFY_ADDR=127.0.0.1:0", "VERIFY_DATA_DIR=" + s.dataDir, "VERIFY_GITHUB_API_URL=" + w.github.URL + "/api/v3",
	}, env)
	return s
}

func (s *server) command() *exec.Cmd {
	cmd := exec.Command(testkit.Binary(s.t, "app"))
	cmd.Env = s.env
	return cmd
}

var listening = regexp.MustCompile(`"msg":"listening","addr":"([^"]+)"`)

// start starts the process. After a stop it starts it again at the same address.
func (s *server) start() *server {
	cmd, log, exited := s.command(), &proc.Tail{Limit: 16 << 20}, make(chan struct{})
	s.cmd, s.out, s.log, s.exited = cmd, &proc.Tail{}, log, exited
	cmd.Stdout, cmd.Stderr = s.out, log
	must(s.t, cmd.Start())
	go func() { _ = cmd.Wait(); close(exited) }()
	s.t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have been stopped already
		<-exited
		text := log.String()
		if strings.Contains(text, s.app.Secret) || strings.Contains(text, "ghs_") || strings.Contains(text, "PRIVATE KEY") {
			s.t.Error("the log holds a secret")
		}
		if s.t.Failed() {
			s.t.Logf("the App's log ends:\n%s", text[max(0, len(text)-6000):])
		}
	})
	s.await("the App to listen", func() bool { return listening.MatchString(log.String()) })
	addr := listening.FindStringSubmatch(log.String())[1]
	s.url, s.env = "http://"+addr, append(s.env, "VERIFY_ADDR="+addr)
	s.app.SetHook(s.url + "/webhook")
	return s
}

// stop signals the process, and gives its exit status.
func (s *server) stop(signal syscall.Signal) int {
	must(s.t, s.cmd.Process.Signal(signal))
	<-s.exited
	return s.cmd.ProcessState.ExitCode()
}

func (s *server) await(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.After(patience); !done(); {
		select {
		case <-s.exited:
			s.t.Fatalf("the App ended while waiting for %s", what)
		case <-deadline:
			s.t.Fatalf("gave up waiting for %s", what)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (s *server) get(url string) (int, string) {
	s.t.Helper()
	if strings.HasPrefix(url, "/") {
		url = s.url + url
	}
	resp, err := http.Get(url)
	must(s.t, err)
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	must(s.t, err)
	return resp.StatusCode, string(body)
}

// metric adds up the series whose lines start with prefix.
func (s *server) metric(prefix string) (sum float64) {
	s.t.Helper()
	_, text := s.get("/metrics")
	for line := range strings.Lines(text) {
		var value float64
		if strings.HasPrefix(line, prefix) {
			must(s.t, json.Unmarshal([]byte(line[strings.LastIndex(line, " "):]), &value))
		}
		sum += value
	}
	return sum
}

func (s *server) send(events ...fake.Event) {
	s.t.Helper()
	for _, event := range events {
		if status := s.app.Deliver(event); status != http.StatusAccepted {
			s.t.Fatalf("a %s delivery was answered with %d", event.Name, status)
		}
	}
}

// settle delivers events and waits until the App has nothing left to do.
func (s *server) settle(events ...fake.Event) {
	s.t.Helper()
	s.send(events...)
	s.await("the queue to empty", func() bool { return s.metric("verify_queue_pending") == 0 })
}

// conclusions fails the test unless the commit has check runs that ended so, oldest first. It gives the last.
func conclusions(t testing.TB, repo *fake.Repo, commit string, want ...string) fake.CheckRun {
	t.Helper()
	runs := repo.CheckRuns(commit)
	var got []string
	summary := ""
	for _, run := range runs {
		got, summary = append(got, run.Conclusion), run.Summary
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the check runs ended %q, want %q; the last says:\n%s", got, want, summary)
	}
	return runs[len(runs)-1]
}

// reports gives the App's comments on a pull request, less its replies to people.
func reports(pull *fake.Pull) []fake.Comment {
	return slices.DeleteFunc(pull.Comments(), func(c fake.Comment) bool {
		return c.Author != bot || !strings.HasPrefix(c.Body, "<!-- verify:comment")
	})
}
