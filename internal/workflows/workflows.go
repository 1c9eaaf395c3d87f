// Package workflows holds the GitHub workflows that "verify init" writes.
package workflows

import _ "embed"

// Run is the name of the workflow file that runs the check.
const Run = "verify.yml"

var (
	//go:embed verify.yml
	run string
	//go:embed verify-publish.yml
	publish string
)

// Files gives each workflow's content by its path from the repository's root.
func Files() map[string]string {
	return map[string]string{".github/workflows/" + Run: run, ".github/workflows/verify-publish.yml": publish}
}
