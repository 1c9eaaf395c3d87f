package main_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

const (
	adminByKey  = "\tif hasAdminKey(r) {\n\t\treturn true\n\t}\n\treturn hasAdminRole(r)\n"
	adminByRole = "\tif hasAdminRole(r) {\n\t\treturn true\n\t}\n\treturn hasAdminKey(r)\n"
	askAdmin    = "\tif !isAdmin(r) {\n\t\thttp.Error(w, \"no\", http.StatusForbidden)\n\t\treturn\n\t}\n"
	attach      = "\tif err := shell.Attach(r.Host); err != nil {\n\t\treturn\n\t}\n"
	askSecret   = "\tif len(secret) > 0 {\n\t\tif checkSignature(r) != nil {\n\t\t\thttp.Error(w, \"no\", http.StatusBadRequest)\n\t\t\treturn\n\t\t}\n\t}\n"
	parseBody   = "\tif err := r.ParseForm(); err != nil {\n\t\treturn err\n\t}\n\treturn nil\n"
	formHelper  = "func validateAgainstSecret(r *http.Request) error {\n" + parseBody + "}\n"

	terminal = `-- go.mod --
module example.com/term

go 1.22
-- main.go --
package main

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
)

type console struct{}

func (console) Attach(name string) error { return exec.Command(name).Run() }

var (
	shell  console
	secret = os.Getenv("SECRET")
)

func hasAdminKey(r *http.Request) bool  { return r.Header.Get("Key") == "k" }
func hasAdminRole(r *http.Request) bool { return r.Header.Get("Role") == "admin" }

func isAdmin(r *http.Request) bool {
` + adminByKey + `}

func checkSignature(r *http.Request) error {
	if r.Header.Get("Signature") != secret {
		return errors.New("bad signature")
	}
	return nil
}

` + formHelper + `
func validateRequest(r *http.Request) error {
	return validateAgainstSecret(r)
}

func open(w http.ResponseWriter, r *http.Request) {
` + askAdmin + attach + `}

func hook(w http.ResponseWriter, r *http.Request) {
` + askSecret + `	if validateRequest(r) != nil {
		http.Error(w, "no", http.StatusBadRequest)
		return
	}
	_ = os.Remove(r.Host)
}

func main() {
	http.HandleFunc("/open", open)
	http.HandleFunc("/hook", hook)
}
`
)

// givesIn makes pairs of edits, and wants one new finding of a rule, or none, beside those of unreached guards.
func givesIn(want evidence.Rule, file string, edits ...string) func(*testing.T, *testkit.Repo) {
	return func(t *testing.T, r *testkit.Repo) {
		for edit := range slices.Chunk(edits, 2) {
			r.Replace(file, edit[0], edit[1])
		}
		report := r.Report("check")
		var got []string
		for _, f := range report.Findings {
			if f.New && f.Rule != evidence.GuardUnreached {
				got = append(got, string(f.Rule))
			}
		}
		if strings.Join(got, " ") != string(want) {
			t.Error(report.Summary())
		}
	}
}

func gives(want evidence.Rule, edits ...string) func(*testing.T, *testkit.Repo) {
	return givesIn(want, "main.go", edits...)
}

func TestARewrittenCheckIsJudgedByWhatItDoes(t *testing.T) {
	inline := func(body string) []string {
		return []string{formHelper, "", "\treturn validateAgainstSecret(r)\n", body}
	}
	scenarios(t, terminal, map[string]func(*testing.T, *testkit.Repo){
		"two ways to be an admin swap": gives("", adminByKey, adminByRole),
		"below work with a plain name": gives(evidence.GuardLate, askAdmin+attach, attach+askAdmin),
		"a helper is written out":      gives("", inline(parseBody)...),
		"a helper is dropped":          gives(evidence.GuardRemoved, inline("\treturn nil\n")...),
		"a setting moves to a helper": gives("", askSecret, "\tif !verifyHook(w, r) {\n\t\treturn\n\t}\n", "func main() {", `func verifyHook(w http.ResponseWriter, r *http.Request) bool {
	if secret == "" {
		return true
	}
	if checkSignature(r) != nil {
		http.Error(w, "no", http.StatusBadRequest)
		return false
	}
	return true
}

func main() {`),
	})
}
