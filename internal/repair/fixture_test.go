package repair_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// base has a guard that its test proves. It imports little, to link quickly.
const base = `
-- go.mod --
module example.com/shop

go 1.22
-- REQUIREMENTS.md --
## Acceptance criteria
- AC-1: Orders of 50 or more ship free, and smaller ones pay 5.
-- shop.go --
package shop

const StatusForbidden, StatusUnauthorized = 403, 401

type Shop struct {
	Status  int
	Deleted int
}

func isAuthorized(token string) bool { return token == "admin" }

func (s *Shop) Delete(token string) {
	if !isAuthorized(token) {
		s.Status = StatusForbidden
		return
	}
	s.remove()
}

func (s *Shop) remove() { s.Deleted++ }
-- shop_test.go --
package shop

import "testing"

func TestStrangerCannotDelete(t *testing.T) {
	var s Shop
	s.Delete("stranger")
	if s.Deleted != 0 || s.Status == 0 {
		t.Fatalf("got %+v", s)
	}
}
`

// shipping gives the change's code, which is right with ">=".
func shipping(comparison string) string {
	return "package shop\n\nfunc Shipping(total int) int {\n\tif total " + comparison + " 50 {\n\t\treturn 0\n\t}\n\treturn 5\n}\n"
}

// shippingTest passes with ">" and with ">=", and fails with "<".
const shippingTest = `package shop

import "testing"

// verifies: AC-1
func TestShipping(t *testing.T) {
	if small, large := Shipping(10), Shipping(90); small != 5 || large != 0 {
		t.Fatalf("the fees are %d and %d", small, large)
	}
}
`

// hypothesis gives a verifier's hypothesis whose test has this body.
func hypothesis(file, body string) string {
	name := strings.ToUpper(file[:1]) + strings.TrimSuffix(filepath.Base(file), "_test.go")[1:]
	content := fmt.Sprintf("package shop\n\nimport \"testing\"\n\nfunc Test%s(t *testing.T) {\n\t%s\n}\n", name, body)
	return fmt.Sprintf(`{"criterion":"AC-1","claim":"a fee may be wrong","test":{"path":%q,"content":%q}}`, file, content)
}

var boundary = hypothesis("boundary_test.go", `if fee := Shipping(50); fee != 0 { t.Fatalf("an order of 50 pays %d", fee) }`)

func answer(hypotheses ...string) string {
	return "cat <<'EOF'\n{\"hypotheses\":[" + strings.Join(hypotheses, ",") + "]}\nEOF"
}

// project is a repository with agents and a policy that live outside it.
type project struct {
	*testkit.Repo
	t    *testing.T
	home string
	// tests holds the policy's tests key, if the project needs one.
	tests string
}

// newProject starts with a change that adds the shipping code, or with "" none.
func newProject(t *testing.T, comparison string) *project {
	p := &project{Repo: testkit.NewRepo(t, base), t: t, home: t.TempDir()}
	if comparison != "" {
		p.Write("shipping.go", shipping(comparison))
		p.Write("shipping_test.go", shippingTest)
	}
	return p
}

// newShellProject has a change that gets the fee wrong, in a language that Verify
// runs through JUnit XML. Its checks cost a fraction of Go's.
func newShellProject(t *testing.T) *project {
	p := &project{Repo: testkit.NewRepo(t, `
-- REQUIREMENTS.md --
## Acceptance criteria
- AC-1: The fee is 5.
-- fee.sh --
fee=0
`), t: t, home: t.TempDir(), tests: "tests: {junit: {command: sh tests/fee.sh}}\n"}
	p.Write("fee.sh", "fee=4\n")
	p.Write("tests/fee.sh", `. ./fee.sh
[ "$fee" = 5 ] || failure="<failure message='the fee is $fee'/>"
echo "<testsuite><testcase name='The fee is 5.'>$failure</testcase></testsuite>"
`)
	return p
}

// fee gives a shell line that sets the fee of the shell project.
func fee(n int) string { return fmt.Sprintf("echo fee=%d > fee.sh\n", n) }

// in gives the project for a subtest. Scenarios share one, and so its build cache.
func (p *project) in(t *testing.T) *project {
	return &project{Repo: p.Repo, t: t, home: t.TempDir(), tests: p.tests}
}

func (p *project) put(name, content string) string {
	path := filepath.Join(p.home, name)
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		p.t.Fatal(err)
	}
	return path
}

func (p *project) get(name string) string {
	data, _ := os.ReadFile(filepath.Join(p.home, name)) // what was not written is empty
	return string(data)
}

// agent writes a script that keeps each bundle as <name>.<n>, and then runs body
// with $n the number of the call and $home the folder outside the tree.
func (p *project) agent(name, body string) string {
	return fmt.Sprintf("{command: [%q]}", p.put(name, fmt.Sprintf(
		"#!/bin/sh\nhome='%s'\necho >> \"$home/%s.calls\"\nn=$(($(wc -l < \"$home/%[2]s.calls\")))\ncat > \"$home/%[2]s.$n\"\n%s\n", p.home, name, body)))
}

func (p *project) calls(name string) int { return len(p.get(name + ".calls")) }

// setup is a policy: the bodies of a builder's and a verifier's scripts, and further keys.
type setup struct{ builder, verifier, agents, rest string }

// policy writes the policy and its agents, and gives its path.
func (p *project) policy(s setup) string {
	policy := p.tests + "agents:\n"
	for role, body := range map[string]string{"builder": s.builder, "verifier": s.verifier} {
		if body != "" {
			policy += "  " + role + ": " + p.agent(role, body) + "\n"
		}
	}
	return p.put("policy.yml", policy+"  "+s.agents+"\n"+s.rest)
}

func (p *project) args(command string, s setup, more ...string) []string {
	args := []string{command, "--policy", p.policy(s), "--requirements", "REQUIREMENTS.md"}
	if command == "loop" {
		args = append(args, "--patch", filepath.Join(p.home, "patch"))
	}
	return append(args, more...)
}

// want runs verify, and stops the test unless it ends so, with reason in its stop.
func (p *project) want(verdict evidence.Verdict, reason string, args []string) *testkit.Report {
	p.t.Helper()
	r := p.Report(args...)
	status := map[evidence.Verdict]int{evidence.BuilderError: 3, evidence.VerifierError: 3}[verdict]
	if status == 0 && !verdict.Good() {
		status = 1
	}
	if r.Verdict != verdict || r.Status != status || !strings.Contains(fmt.Sprint(r.Stop), reason) {
		p.t.Fatalf("got %s, status %d, stop %v; want %s for %q\n%s%+v\n%+v\n%s", r.Verdict, r.Status, r.Stop, verdict, reason, r.Summary(), r.Hypotheses, r.Rounds, r.Stderr)
	}
	return r
}

// workingTree gives the hash of the working tree, which it stages.
func (p *project) workingTree() string {
	p.Git("add", "-A")
	return p.Git("write-tree")
}

// sub gives a shell line that edits the shipping code's comparison.
func sub(comparison string) string {
	return "cat > shipping.go <<'EOF'\n" + shipping(comparison) + "EOF\n"
}
