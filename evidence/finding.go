package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
)

// Finding is something wrong or unproven.
type Finding struct {
	// ID survives moved lines; Hash changes with the code that the finding concerns.
	ID   string `json:"id"`
	Hash string `json:"hash"`
	Rule Rule   `json:"rule"`
	File string `json:"file"`
	Line int    `json:"line"`
	// New is false when the base has the finding too, in code that the change leaves alone.
	New     bool   `json:"new"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
	// Warn is set when the policy keeps this finding from blocking.
	Warn      bool       `json:"warn,omitempty"`
	Dismissed *Dismissal `json:"dismissed,omitempty"`

	Guard     string `json:"guard,omitempty"`
	Seam      string `json:"seam,omitempty"`
	Criterion string `json:"criterion,omitempty"`
	// Build is set on tests-failed when the code does not compile.
	Build bool `json:"build,omitempty"`
	// Source is the text of the line at the finding's position.
	Source   string       `json:"source,omitempty"`
	Path     List[Step]   `json:"path"`
	Evidence List[string] `json:"evidence"`
	// Fix is a repair that nothing has tested yet.
	Fix []Edit `json:"fix,omitempty"`
}

// Dismissal records who set a finding or a gap aside, and why.
type Dismissal struct {
	// By is "@login" for an owner, or "policy" for a suppress entry.
	By     string `json:"by"`
	Reason string `json:"reason"`
}

// Edit replaces the bytes [Start, End) of File with Text.
type Edit struct {
	File  string `json:"file"`
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
}

// Rule names a kind of finding.
type Rule string

// The rules.
const (
	GuardUnwired      Rule = "guard-unwired"
	GuardDead         Rule = "guard-dead"
	GuardLate         Rule = "guard-late"
	VerdictIgnored    Rule = "verdict-ignored"
	RefusalContinues  Rule = "refusal-continues"
	TestsFailed       Rule = "tests-failed"
	CriterionFailed   Rule = "criterion-failed"
	CriterionUntraced Rule = "criterion-untraced"
	ContractBroken    Rule = "contract-broken"
	GuardBypassed     Rule = "guard-bypassed"
	GuardRemoved      Rule = "guard-removed"
	GuardLoosened     Rule = "guard-loosened"
	PolicyChanged     Rule = "policy-changed"
	CriterionChanged  Rule = "criterion-changed"
	GuardUnreached    Rule = "guard-unreached"
	MutantSurvived    Rule = "mutant-survived"
	PresenceOnlyTest  Rule = "presence-only-test"
	CriterionShallow  Rule = "criterion-shallow"
	ContractDegraded  Rule = "contract-degraded"
	GuardActivated    Rule = "guard-activated"
	GuardRenamed      Rule = "guard-renamed"
	TagUnresolved     Rule = "tag-unresolved"
)

var leadsTo = map[Rule]Verdict{
	GuardUnwired: Unverified, GuardDead: Unverified, GuardLate: Unverified,
	VerdictIgnored: Unverified, RefusalContinues: Unverified, TestsFailed: Unverified,
	CriterionFailed: Unverified, CriterionUntraced: Unverified, ContractBroken: Unverified,

	GuardBypassed: NeedsHuman, GuardRemoved: NeedsHuman, GuardLoosened: NeedsHuman,
	PolicyChanged: NeedsHuman, CriterionChanged: NeedsHuman,

	GuardUnreached: ShallowProof, MutantSurvived: ShallowProof, PresenceOnlyTest: ShallowProof,
	CriterionShallow: ShallowProof,

	ContractDegraded: "", GuardActivated: "", GuardRenamed: "", TagUnresolved: "",
}

// Rules lists every rule, sorted by name.
func Rules() []Rule { return slices.Sorted(maps.Keys(leadsTo)) }

// LeadsTo gives the verdict that a finding of this rule causes, or "" for a
// rule that is only reported. An unknown rule leads to Unverified.
func (r Rule) LeadsTo() Verdict {
	if v, known := leadsTo[r]; known {
		return v
	}
	return Unverified
}

// Digest gives a short, stable name for the parts, for use as an id or a hash.
func Digest(parts ...string) string {
	var text []byte
	for _, p := range parts {
		text = fmt.Appendf(text, "%d:%s", len(p), p)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}
