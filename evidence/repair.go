package evidence

// Round is one repair and its recheck.
type Round struct {
	Number int `json:"number"`
	// Agent says who made the repair: "built-in", or the builder's identity.
	Agent string `json:"agent"`
	// Tree is the repaired tree, and Verdict what its check gave. Both are empty
	// for a repair that never got as far as a check.
	Tree    string  `json:"tree"`
	Verdict Verdict `json:"verdict"`
	// Changed lists the paths that this round edited.
	Changed List[string] `json:"changed"`
	// Actions lists the commands and the patch that went through the gates.
	Actions List[Action] `json:"actions"`
	// Evidence and Decisions hold ids from the check of Tree.
	Evidence  List[string] `json:"evidence"`
	Decisions List[string] `json:"decisions"`
	// Dropped, if set, says why the round's edits are not in the final tree.
	Dropped string `json:"dropped,omitempty"`
	// Spent is what the loop had used in all when the round ended.
	Spent Spent `json:"spent"`
	// Stop is set when the loop ended in this round short of a good verdict.
	Stop *Stop `json:"stop,omitempty"`
}

// Action is a patch or a command that an agent proposed, and what the gates made of it.
type Action struct {
	// Class is "edit", "command" or "network".
	Class string `json:"class"`
	// What is the command line, or the paths of the patch.
	What string `json:"what"`
	// RefusedBy names the gate that stopped the action, and Why gives its reason.
	RefusedBy string `json:"refused_by,omitempty"`
	Why       string `json:"why,omitempty"`
	// Review is the zero value where no panel was asked.
	Review Review `json:"review,omitzero"`
	// Patch is given for an action that waits for an owner's decision.
	Patch string `json:"patch,omitempty"`
}

// Review is what the pre-action panel said about an action. It proves nothing.
type Review struct {
	// Status is "passed", "blocked" or, when no member answered, "skipped".
	Status string `json:"status"`
	// Stops is set for a block, and for a skipped review where the policy fails closed.
	Stops bool `json:"stops"`
	// Risk is the highest chance of the action being wrong that a member gave.
	Risk      float64 `json:"risk"`
	Rationale string  `json:"rationale"`
	Asked     int     `json:"asked"`
	Answered  int     `json:"answered"`
	LatencyMS int64   `json:"latency_ms"`
	Tokens    int64   `json:"tokens"`
}

// Spent is how much of its budgets a loop has used.
type Spent struct {
	Seconds        float64 `json:"seconds"`
	CommandSeconds float64 `json:"command_seconds"`
	// ModelCalls counts requests to a provider and runs of an agent command.
	ModelCalls int   `json:"model_calls"`
	Tokens     int64 `json:"tokens"`
	// Cost is in the provider's currency, and zero where it is not known.
	Cost float64 `json:"cost"`
}

// Hypothesis is a verifier agent's claim that the change is wrong, with the test
// that would show it. Only a run of that test settles it.
type Hypothesis struct {
	// ID is also the id of the finding that a confirmed hypothesis gives.
	ID        string           `json:"id"`
	Criterion string           `json:"criterion,omitempty"`
	Claim     string           `json:"claim"`
	By        string           `json:"by"`
	Status    HypothesisStatus `json:"status"`
	// Why says what the run showed, or why there was none.
	Why string `json:"why,omitempty"`
	// File and Content are a proposed test; Run names an existing one instead.
	File    string `json:"file,omitempty"`
	Content string `json:"content,omitempty"`
	Run     string `json:"run,omitempty"`
	// Test is the id of the test that settled it.
	Test string `json:"test,omitempty"`
}

// HypothesisStatus is what became of a hypothesis.
type HypothesisStatus string

// The statuses of a hypothesis. Repaired follows Confirmed once the test passes.
const (
	Proposed  HypothesisStatus = "proposed"
	Confirmed HypothesisStatus = "confirmed"
	Refuted   HypothesisStatus = "refuted"
	Repaired  HypothesisStatus = "repaired"
	Discarded HypothesisStatus = "discarded"
	Dismissed HypothesisStatus = "dismissed"
)

// Repair is a patch that a full check has shown to remove findings and to add
// none as bad, or the result of a task.
type Repair struct {
	// Fixes holds the ids of the findings that the patch removes.
	Fixes List[string] `json:"fixes"`
	// Patch is a diff that git apply takes at the repository's root.
	Patch string `json:"patch"`
	// Tree is the patched tree, and Verdict what its check gave. A new contract
	// lock is recorded, not checked, and has no Verdict.
	Tree    string  `json:"tree"`
	Verdict Verdict `json:"verdict,omitempty"`
	// By names who made it: "built-in", or the agents' identities.
	By string `json:"by"`
	// Rounds is how many rounds it took.
	Rounds int `json:"rounds"`
	// Shown says what the check of Tree showed, one plain sentence each.
	Shown List[string] `json:"shown"`
}
