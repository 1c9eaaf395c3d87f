package criteria

import (
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/mutation"
)

// addEvidence puts what a trace's experiment observed into the report, once, and gives the ids.
func (s settler) addEvidence(trace Trace) []string {
	var ids []string
	for _, e := range s.record(trace) {
		e.Tree, e.Test = s.report.Tree, trace.Test
		e.ID = evidence.Digest(e.Tree, e.Test, e.Claim)
		if !slices.ContainsFunc(s.report.Evidence, func(o evidence.Evidence) bool { return o.ID == e.ID }) {
			s.report.Evidence = append(s.report.Evidence, e)
		}
		ids = append(ids, e.ID)
	}
	return ids
}

func (s settler) record(trace Trace) []evidence.Evidence {
	e, name := s.Experiments[trace.Test], shortName(trace.Test)
	if trace.Status != "" || e.Head == "" {
		return nil
	}
	head := evidence.Evidence{
		Kind: evidence.TestRun, Claim: name + " " + headClaim(e), Commit: s.report.Head,
		File: trace.File, Line: trace.Line, Command: e.Command, Reproduce: e.Command,
	}
	if e.Head != mutation.Passed {
		head.Output = e.Output
	}
	records := []evidence.Evidence{head}
	if e.Flaky || e.Stopped != "" {
		return records
	}
	if e.Base != "" {
		base := head
		base.Claim, base.Commit, base.Reproduce = name+" "+ending(e.Base)+" on the base's code", s.report.Base, s.onBase(e.Command)
		if e.Base == mutation.Failed && e.Noticed == nil {
			base.Output = e.Complaint
		}
		records = append(records, base)
	}
	sabotaged := func(how string, by evidence.Sabotage, output string) {
		records = append(records, evidence.Evidence{
			Kind: evidence.MutantRun, Claim: name + " " + how + " when changed code is sabotaged " + describe(by), Commit: s.report.Head,
			File: by.File, Line: by.Line, Command: e.Command, Reproduce: s.recheck(), Output: output,
		})
	}
	if e.Noticed != nil {
		sabotaged(ending(mutation.Failed), *e.Noticed, e.Complaint)
	} else if len(e.Missed) > 0 {
		sabotaged("still passes", e.Missed[0], "")
	}
	return records
}

func headClaim(e Experiment) string {
	switch {
	case e.Flaky:
		return "passes and fails on the same code"
	case e.Dependent:
		return ending(e.Head) + " on the head when it runs alone"
	case e.Head != mutation.Passed || e.Blind:
		return ending(e.Head) + " on the head"
	case e.RanChanged:
		return "passes on the head and executes changed code"
	}
	return "passes on the head and executes no changed code"
}

// onBase gives a shell line that runs a command on the base with the head's tests.
func (s settler) onBase(command string) string {
	steps := []string{`d=$(mktemp -d)`, proc.Quote("git", "archive", s.report.Base) + ` | tar -xf - -C "$d"`}
	if len(s.TestFiles) > 0 {
		steps = append(steps, proc.Quote(append([]string{"tar", "-cf", "-", "--"}, s.TestFiles...)...)+` | tar -xf - -C "$d"`)
	}
	return "(" + strings.Join(append(steps, `cd "$d"`, command), " && ") + ")"
}

// recheck gives a shell line that repeats the check. An issue's text is handed
// over as a file that is named for it.
func (s settler) recheck() string {
	var steps []string
	check := []string{"verify check --all"}
	if s.report.Base != "" {
		check[0] = proc.Quote("verify", "check", "--base", s.report.Base)
	}
	for _, name := range s.Sources {
		i := slices.IndexFunc(s.Items, func(item Item) bool { return item.Source == name })
		if i < 0 {
			continue
		}
		if s.Items[i].Kind == File {
			check = append(check, proc.Quote("--requirements", name))
			continue
		}
		repo, number, _ := strings.Cut(name, "#")
		if repo == "" {
			repo = "{owner}/{repo}"
		}
		file := `"$d"/` + proc.Quote(issueFile(name))
		steps = append(steps, proc.Quote("gh", "api", "repos/"+repo+"/issues/"+number, "--jq", ".body")+" >"+file)
		check = append(check, "--requirements "+file)
	}
	if len(steps) > 0 {
		steps = slices.Insert(steps, 0, "d=$(mktemp -d)")
	}
	return strings.Join(append(steps, strings.Join(check, " ")), " && ")
}
