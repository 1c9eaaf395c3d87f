package policy

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/org/verify-action/evidence"
)

// CodeownersPaths lists where CODEOWNERS may be, in GitHub's order of preference.
func CodeownersPaths() []string {
	return []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}
}

// Judges says which part of a change's judge a file is, or "" if none. before
// gives the file as the base has it, and is called only where that matters.
func (p *Policy) Judges(file string, before func() []byte) string {
	switch {
	case slices.Contains(Paths(), file):
		return "the policy"
	case file == LockPath:
		return "the contract lock"
	case slices.Contains(CodeownersPaths(), file) && len(p.Owners) == 0:
		return "the list of owners"
	case path.Dir(file) == ".github/workflows" && runsVerify(file, before()):
		return "the workflow that runs Verify"
	}
	return ""
}

func runsVerify(file string, workflow []byte) bool {
	return len(workflow) > 0 && (bytes.Contains(workflow, []byte("verify-action")) || strings.HasPrefix(path.Base(file), "verify"))
}

// Changed gives the finding for a change to a file that Judges calls part. blob
// is git's id of the file's new content, or "" if the change deletes it.
func Changed(file, part, blob string) evidence.Finding {
	return evidence.Finding{
		ID: evidence.Digest(string(evidence.PolicyChanged), file), Hash: evidence.Digest(blob),
		Rule: evidence.PolicyChanged, File: file, Line: 1, New: true,
		Message: "the change edits " + part + " (" + file + "), by which it is judged",
		Remedy:  "have an owner accept the edit, or move it to a change of its own; until it is merged, the base's version applies",
	}
}
