//go:build linux

package main

import (
	"encoding/json"
	"html"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/org/verify-action/internal/github/fake"
	"github.com/org/verify-action/internal/testkit"
)

func TestSetupRegistersTheAppOnce(t *testing.T) {
	t.Parallel()
	s := newWorld(t).configure("VERIFY_APP_ID=", "VERIFY_PRIVATE_KEY_FILE=", "VERIFY_WEBHOOK_SECRET=").start()
	expect := func(path string, want int) string {
		t.Helper()
		status, body := s.get(path)
		if status != want {
			t.Fatalf("%s: status %d, want %d: %s", path, status, want, body)
		}
		return body
	}
	find := func(pattern, text string) string {
		t.Helper()
		match := regexp.MustCompile(pattern).FindStringSubmatch(text)
		if match == nil {
			t.Fatalf("no %s in %s", pattern, text)
		}
		return html.UnescapeString(match[1])
	}
	ping := fake.Event{Name: "ping", Payload: []byte("{}")}
	expect("/healthz", http.StatusOK)
	expect("/readyz", http.StatusServiceUnavailable)
	for _, path := range []string{"/setup", "/setup?token=guess", "/setup?code=" + s.app.Code + "&state=guess"} {
		expect(path, http.StatusForbidden)
	}
	if status := s.app.Deliver(ping); status != http.StatusUnauthorized {
		t.Errorf("before the registration, a delivery was answered with %d", status)
	}

	s.await("the setup link", func() bool { return strings.Contains(s.out.String(), "\n") })
	link := find(`open (\S+)`, s.out.String())
	form := expect(link+"&org=acme", http.StatusOK)
	var manifest struct {
		Hook        struct{ URL string } `json:"hook_attributes"`
		Redirect    string               `json:"redirect_url"`
		Permissions map[string]string    `json:"default_permissions"`
	}
	must(t, json.Unmarshal([]byte(find(`name="manifest" value="([^"]+)"`, form)), &manifest))
	for scope, level := range manifest.Permissions {
		if level != "read" && scope != "checks" && scope != "pull_requests" {
			t.Errorf("the manifest asks for %s: %s", scope, level)
		}
	}
	if manifest.Permissions["contents"] != "read" || manifest.Hook.URL != s.url+"/webhook" {
		t.Errorf("the manifest is %+v", manifest)
	}
	back := manifest.Redirect + "?state=" + find(`action="`+s.github.URL+`/organizations/acme/settings/apps/new\?state=(\w+)"`, form)
	expect(back+"&code=stale", http.StatusBadGateway)
	find(`href="(.+/apps/verify-test/installations/new)"`, expect(back+"&code="+s.app.Code, http.StatusOK))
	expect(link, http.StatusNotFound)
	expect("/readyz", http.StatusOK)
	s.send(ping)

	if info, err := os.Stat(filepath.Join(s.dataDir, "credentials.json")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the credentials: %v, %v", info, err)
	}
	s.stop(syscall.SIGKILL)
	s.start().send(ping)
	expect(link, http.StatusNotFound)
}

func TestTheAppRefusesToStartAndSaysWhy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	running := w.configure().start()
	for _, c := range []struct{ setting, want string }{
		{"VERIFY_WEBHOOK_SECRET=", "set VERIFY_WEBHOOK_SECRET"},
		{"VERIFY_APP_ID=seven", "VERIFY_APP_ID is"},
		{"VERIFY_SANDBOX_MEMORY=lots", "a size such as"},
		{"VERIFY_GITHUB_API_URL=example", "starts with https://"},
		{"VERIFY_PRIVATE_KEY_FILE=testdata/shop.txtar", "not the RSA key"},
		{"PATH=" + t.TempDir(), "install the package bubblewrap"},
		{"VERIFY_TOOLCHAINS=" + filepath.Dir(w.keyFile), "pull requests can read"},
		{"VERIFY_DATA_DIR=" + running.dataDir, "another process is using"},
		{"VERIFY_ADDR=" + strings.TrimPrefix(running.url, "http://"), "set VERIFY_ADDR"},
	} {
		if out := testkit.Run(t, w.configure(c.setting).command()); out.Status == 0 || !strings.Contains(out.Stderr, c.want) {
			t.Errorf("%s: status %d: %s", c.setting, out.Status, out.Stderr)
		}
	}
}
