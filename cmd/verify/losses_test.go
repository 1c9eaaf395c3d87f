package main_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/testkit"
)

// An owner who accepts one loss of a guard must have been shown each other one.
func TestEachLossOfOneGuardIsReported(t *testing.T) {
	const (
		mayPass   = "func isAuthorized(r *http.Request) bool { return r.Header.Get(\"Token\") == \"secret\" }"
		noGuests  = "\tif r.Header.Get(\"Role\") == \"guest\" {\n\t\treturn false\n\t}\n"
		wayRound  = "\t\tif r.Header.Get(\"Debug\") == \"\" {\n" + goCheck + "\t\t}\n"
		twoChecks = "func isAuthorized(r *http.Request) bool {\n" + noGuests + "\treturn r.Header.Get(\"Token\") == \"secret\"\n}"
	)
	beside := func(rule evidence.Rule, says, old, edited string) func(*testing.T, *testkit.Repo) {
		return func(t *testing.T, r *testkit.Repo) {
			r.Replace("main.go", goCheck+"\tname :=", "\tname :=")
			r.Replace("main.go", "// between\n"+goCheck, "\n")
			r.Replace("main.go", old, edited)
			report := r.Report("check")
			static := slices.DeleteFunc(slices.Clone(report.Findings), func(f evidence.Finding) bool { return f.Rule == evidence.GuardUnreached })
			has := func(rule evidence.Rule, text string) bool {
				return slices.ContainsFunc(static, func(f evidence.Finding) bool { return f.Rule == rule && f.New && strings.Contains(f.Message, text) })
			}
			if len(static) != 2 || !has(evidence.GuardRemoved, "guards main.twice with main.isAuthorized") || !has(rule, says) {
				t.Error(report.Summary())
			}
		}
	}
	scenarios(t, strings.Replace(branches, mayPass, twoChecks, 1), map[string]func(*testing.T, *testkit.Repo){
		"one of two calls": beside(evidence.GuardRemoved, "deleteBook at main.serve", goCheck+goDrop, goDrop),
		"a condition":      beside(evidence.GuardRemoved, "guest", noGuests, ""),
		"a way round":      beside(evidence.GuardBypassed, "Debug", goCheck+goDrop, wayRound+goDrop),
		"a late check":     beside(evidence.GuardLate, "deleteBook", goCheck+goDrop, goDrop+goCheck),
		"a lost return":    beside(evidence.RefusalContinues, "isAuthorized", "\t\t\treturn\n\t\t}\n"+goDrop, "\t\t}\n"+goDrop),

		"a condition, and a way round": func(t *testing.T, r *testkit.Repo) {
			r.Replace("main.go", noGuests, "")
			r.Replace("main.go", goCheck+goDrop, wayRound+goDrop)
			if report := r.Report("check"); !strings.Contains(report.Summary(), "guard-bypassed") || !strings.Contains(report.Summary(), "guard-removed") {
				t.Error(report.Summary())
			}
		},
	})
}
