// Package criteria settles acceptance criteria by evidence alone. It traces
// criteria to tests, runs the experiments that show whether a test can tell the
// change from its absence, and turns what they showed into report entries.
package criteria

import "github.com/org/verify-action/evidence"

// Inputs is what a caller hands the engine about a change's requirements.
type Inputs struct {
	Sources []Source `json:"sources,omitempty"`
	Claims  []Claim  `json:"claims,omitempty"`
	// Author is the "@login" of the change's author, if known.
	Author string `json:"author,omitempty"`
	// Earlier holds the criteria of the last report on this change. It keeps a tag
	// with the criterion it was written for when a bullet is inserted. Only ID,
	// Source, Hash and the links' Test, Tag and Status are read; none of it is evidence.
	Earlier []evidence.Criterion `json:"earlier,omitempty"`
	// Drafts holds the change's own commits at which a source read otherwise,
	// oldest first. The engine fills it in.
	Drafts []Draft `json:"drafts,omitempty"`
}

// Draft is an earlier commit of the change.
type Draft struct {
	Sources []Source `json:"sources"`
	// Tagged gives, by path, the content of each file that the change edits and that had a tag then.
	Tagged map[string]string `json:"tagged"`
}

// HasTag reports whether a text may hold a tag.
func HasTag(text string) bool { return tagStart.MatchString(text) }

// Source is one text that may hold criteria.
type Source struct {
	// Name is "#12", "owner/repo#12" or a file's path.
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
	// Unreadable, if set, says why the text could not be had.
	Unreadable string `json:"unreadable,omitempty"`
}

// Kind is how a source bears on the change.
type Kind string

// The kinds of source. The change must meet every criterion of each, except of
// PartOf, where it answers only for those that it claims.
const (
	File        Kind = "file"
	PullRequest Kind = "pull-request"
	Closes      Kind = "closes"
	PartOf      Kind = "part-of"
)

// Claim is an owner's or the verifier agent's word that a test is about a criterion.
type Claim struct {
	// Criterion is written as in a tag: "AC-1" or "#12 AC-1".
	Criterion string `json:"criterion"`
	// Hash, if set, is that of the criterion when the claim was made. The claim
	// then follows that text when it moves, and lapses when it is edited.
	Hash string `json:"hash,omitempty"`
	// Test is a test's id or name, with "/subtest" if need be, or a test file's
	// path, which stands for the tests in it that the change adds or edits.
	Test string `json:"test"`
	// By is an owner's "@login", or Agent.
	By string `json:"by"`
}

// Agent is Claim.By for the verifier agent.
const Agent = "the verifier agent"
