package evidence

// Round is one repair and its recheck.
type Round struct {
	Number  int     `json:"number"`
	Tree    string  `json:"tree"`
	Verdict Verdict `json:"verdict"`
}

// Hypothesis is a verifier agent's claim that the change is wrong.
type Hypothesis struct {
	Criterion string `json:"criterion,omitempty"`
	Claim     string `json:"claim"`
	Status    string `json:"status"`
}

// Repair is a patch that a full check has shown to remove findings.
type Repair struct {
	// Fixes holds the ids of the findings that the patch removes.
	Fixes List[string] `json:"fixes"`
	// Patch is a diff that git apply takes at the repository's root.
	Patch string `json:"patch"`
	// Tree is the patched tree, and Verdict what its check gave.
	Tree    string  `json:"tree"`
	Verdict Verdict `json:"verdict"`
}
