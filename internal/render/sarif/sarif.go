// Package sarif writes a report as a SARIF 2.1.0 log.
package sarif

import (
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/policy"
)

// object is a SARIF object.
type object = map[string]any

// Write writes one run. Findings are its results, and what was not verified is
// in its invocation's notifications.
func Write(w io.Writer, r *evidence.Report) error {
	var rules []evidence.Rule
	results := evidence.List[object]{}
	for _, f := range r.Findings {
		if !slices.Contains(rules, f.Rule) {
			rules = append(rules, f.Rule)
		}
		entry := result(r, f)
		entry["ruleIndex"] = slices.Index(rules, f.Rule)
		results = append(results, entry)
	}
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	return out.Encode(object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "Verify", "rules": descriptors(rules)}},
			"invocations": []object{invocation(r)},
			"results":     results,
			"properties":  object{"verdict": r.Verdict, "mode": r.Mode, "base": r.Base, "tree": r.Tree, "criteria": r.Criteria},
		}},
	})
}

// message doubles braces, which SARIF takes for placeholders, and escapes what it takes for a link.
func message(text string) object {
	return object{"text": strings.NewReplacer("{", "{{", "}", "}}", "](", `\](`).Replace(text)}
}

func descriptors(rules []evidence.Rule) []object {
	list := []object{}
	for _, rule := range rules {
		list = append(list, object{
			"id":                   rule,
			"shortDescription":     message(cmp.Or(meanings[rule], string(rule))),
			"defaultConfiguration": object{"level": ruleLevel(rule)},
		})
	}
	return list
}

func ruleLevel(rule evidence.Rule) string {
	switch rule.LeadsTo() {
	case "":
		return "note"
	case evidence.ShallowProof:
		return "warning"
	}
	return "error"
}

func result(r *evidence.Report, f evidence.Finding) object {
	entry := object{
		"ruleId":  f.Rule,
		"level":   ruleLevel(f.Rule),
		"message": message(strings.TrimSpace(f.Message + ". " + f.Remedy)),
		// Code scanning refuses a result with no file, as an issue's criterion would be.
		"locations":           []object{location(cmp.Or(f.File, policy.Paths()[0]), f.Line)},
		"partialFingerprints": object{"verify/v1": f.ID},
		"baselineState":       "new",
	}
	if !f.New {
		entry["baselineState"] = "unchanged"
	}
	if !f.New && !r.All {
		entry["level"] = "note"
	} else if f.Warn && entry["level"] == "error" {
		entry["level"] = "warning"
	}
	if d := f.Dismissed; d != nil {
		entry["suppressions"] = []object{{"kind": "external", "status": "accepted", "justification": d.By + ": " + d.Reason}}
	}
	if steps := flow(f.Path); len(steps) > 0 {
		entry["codeFlows"] = []object{{"threadFlows": []object{{"locations": steps}}}}
	}
	return entry
}

func flow(path []evidence.Step) []object {
	var steps []object
	for _, step := range path {
		if step.File != "" {
			at := location(step.File, step.Line)
			at["message"] = message(step.Name)
			steps = append(steps, object{"location": at})
		}
	}
	return steps
}

func location(file string, line int) object {
	return object{"physicalLocation": object{
		"artifactLocation": object{"uri": (&url.URL{Path: file}).String(), "uriBaseId": "%SRCROOT%"},
		"region":           object{"startLine": max(line, 1)},
	}}
}

func invocation(r *evidence.Report) object {
	notes := []object{}
	if r.Stop != nil {
		notes = append(notes, object{"level": "error", "message": message(r.Stop.Reason)})
	}
	for _, gap := range r.NotVerified {
		note := object{"level": "note", "message": message("Not verified: " + gap.What + ": " + gap.Why)}
		if gap.Counts && gap.Dismissed == nil {
			note["level"] = "warning"
		}
		if gap.File != "" {
			note["locations"] = []object{location(gap.File, gap.Line)}
		}
		notes = append(notes, note)
	}
	failed := r.Verdict == evidence.VerifierError || r.Verdict == evidence.BuilderError
	return object{"executionSuccessful": !failed, "toolExecutionNotifications": notes}
}
