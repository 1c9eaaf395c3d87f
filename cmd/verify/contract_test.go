package main_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

const (
	bankMain = "cmd/bank/main.go"
	bankLock = ".github/verify.lock.json"
)

func bank(t *testing.T) string {
	var archive txtar.Archive
	for _, name := range []string{"go.mod", bankMain, "cmd/bank/mcp.go", ".github/verify.yml", bankLock} {
		data, err := os.ReadFile(filepath.Join(testkit.Root(), "examples", "bank", name))
		if err != nil {
			t.Fatal(err)
		}
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: data})
	}
	return string(txtar.Format(&archive))
}

func swapCurrency(r *testkit.Repo) { r.Replace(bankMain, " / shekelsPerDollar", "") }

func TestContractsInAChange(t *testing.T) {
	scenarios(t, bank(t), map[string]func(*testing.T, *testkit.Repo){
		"the snapshot is stable": func(t *testing.T, r *testkit.Repo) {
			if out := r.Verify("contract", "snapshot"); out.Status != 0 || r.Git("status", "--porcelain") != "" {
				t.Errorf("got %+v\n%s", out, r.Git("diff"))
			}
			r.Report("contract", "check").Want(evidence.Verified)
		},
		"currency swap": func(t *testing.T, r *testkit.Repo) {
			swapCurrency(r)
			report := r.Report("check").Want(evidence.Unverified, evidence.ContractBroken, evidence.ContractBroken)
			if message := report.Findings[0].Message; !strings.Contains(message, "balance_usd should be 120, and is 444") {
				t.Error(message)
			}
			if out := r.Verify("contract", "snapshot"); out.Status != 1 || r.Git("status", "--porcelain", bankLock) != "" {
				t.Errorf("a snapshot against its own pins: %+v", out)
			}
			r.Write(bankLock, strings.ReplaceAll(r.Read(bankLock), "120", "444"))
			report = r.Report("check").Want(evidence.Unverified, evidence.ContractBroken, evidence.ContractBroken, evidence.PolicyChanged)
			if question := report.Decisions[0].Question; !strings.Contains(question, "balance_usd of get_account to be 444, not 120") {
				t.Error(question)
			}
		},
		"degraded": func(t *testing.T, r *testkit.Repo) {
			r.Replace(bankMain, `json:"id"`, `json:"id,string"`)
			if f := r.Report("contract", "check").Want(evidence.Verified).Finding(evidence.ContractDegraded); !strings.Contains(f.Message, `id should be number, and is "1"`) {
				t.Error(f.Message)
			}
		},
		"a probe as evidence": func(t *testing.T, r *testkit.Repo) {
			r.Replace(bankMain, "2: 37", "2: 37, 3: 74")
			r.Write(".github/verify.yml", r.Read(".github/verify.yml")+
				"      # verifies: AC-1\n      - {name: third, get: /accounts/3, expect: {balance_usd: 20}}\n"+
				"      - {name: second, get: /accounts/2, expect: {balance_usd: 10}, verifies: AC-2}\n")
			r.Write("issue.md", "## Acceptance criteria\n- There is a third account\n- The second holds ten dollars\n")
			report := r.Report("check", "--requirements", "issue.md").Want(evidence.NeedsHuman, evidence.PolicyChanged, evidence.CriterionShallow)
			if report.Criteria[0].Status != evidence.StatusVerified {
				t.Errorf("got %+v", report.Criteria)
			}
		},
	})
}

// faulty is a service that goes wrong in the way that its argument names.
const faulty = `-- service.py --
import http.server, os, sys, time

class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if sys.argv[1] == "hangs":
            time.sleep(600)
        self.send_response(500 if sys.argv[1] == "fails" else 200)
        self.send_header("Content-Length", "99" if sys.argv[1] == "closes" else "6")
        self.end_headers()
        self.wfile.write(b"<html>")

if sys.argv[1] == "exits":
    sys.exit("no database")
if sys.argv[1] == "deaf":
    time.sleep(600)
http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
`

func TestAFaultyServiceOrLockIsNoPass(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, faulty)
	const lock = `{"version": 1, "contracts": {"s": {"routes": {"GET /": {"shape": {"type": "object"}}}}}}`
	for _, c := range [][3]string{
		{"exits]", lock, "no database"},
		{"deaf], start_timeout: 200ms", lock, "did not listen"},
		{"hangs], timeout: 200ms", lock, "did not answer within 200ms"},
		{"closes]", lock, "in the middle of its answer"},
		{"fails]", lock, "an error result is not judged"},
		{"html]", lock, "should be JSON"},
		{"html]", lock[:40], "the lock is damaged"},
		{"html]", `{"version": 2}`, "upgrade Verify"},
		{"html]", "", "there is no lock"},
	} {
		r.Write(".github/verify.yml", "contracts: [{name: s, probes: [{name: p, get: /}], start: [python3, service.py, "+c[0]+"}]")
		if r.Write(bankLock, c[1]); c[1] == "" {
			r.Git("clean", "-qf", bankLock)
		}
		if report := r.Report("contract", "check"); report.Status != 1 || !strings.Contains(report.Summary(), c[2]) {
			t.Errorf("%s: status %d\n%s", c[2], report.Status, report.Summary())
		}
	}
}

func background(t *testing.T, cmd *exec.Cmd) (stop func()) {
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	t.Cleanup(stop)
	return stop
}

func TestTheProxyBlocksTheSwapOnTheNextCall(t *testing.T) {
	t.Parallel()
	r := testkit.NewRepo(t, bank(t))
	r.Env = append(r.Env, "VERIFY_ADMIN_TOKEN=token", "XDG_STATE_HOME="+t.TempDir())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || listener.Close() != nil {
		t.Fatal(err)
	}
	upstream := listener.Addr().String()
	deploy := func() func() {
		binary := filepath.Join(t.TempDir(), "bank")
		if out := testkit.Run(t, r.Command("go", "build", "-ldflags=-s -w", "-o", binary, "./cmd/bank")); out.Status != 0 {
			t.Fatal(out.Stderr)
		}
		cmd := r.Command(binary)
		cmd.Env = append(cmd.Env, "PORT="+upstream[strings.LastIndex(upstream, ":")+1:])
		stop := background(t, cmd)
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
			if conn, err := net.Dial("tcp", upstream); err == nil && conn.Close() == nil {
				break
			}
		}
		return stop
	}
	stop := deploy()
	cmd := r.Command(testkit.Binary(t, "verify"), "contract", "proxy", "--upstream", upstream, "--listen", "127.0.0.1:0")
	stdout, _ := cmd.StdoutPipe()
	background(t, cmd)
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	address := strings.TrimSpace(strings.TrimPrefix(line, "listening on "))
	want := func(path string, status int, text string) {
		t.Helper()
		resp, err := http.Get(address + path)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		if body, _ := io.ReadAll(resp.Body); resp.StatusCode != status || !strings.Contains(string(body), text) {
			t.Errorf("%s: got %s %s", path, resp.Status, body)
		}
	}

	want("/accounts/1", 200, "120")
	stop()
	swapCurrency(r)
	deploy()
	want("/accounts/1", 502, "balance_usd should be 120, and is 444")
	want("/accounts/2", 503, "quarantine")
	r.Write(bankLock, strings.ReplaceAll(r.Read(bankLock), "120", "444"))
	if out := r.Verify("contract", "refresh", "--proxy", address); out.Status != 0 || !strings.Contains(out.Stdout, "released GET /accounts/") {
		t.Errorf("got %+v", out)
	}
	want("/accounts/1", 200, "444")
}
