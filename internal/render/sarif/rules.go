package sarif

import "github.com/org/verify-action/evidence"

// meanings gives each rule's short description.
var meanings = map[evidence.Rule]string{
	evidence.GuardUnwired:      "No production path leads to the guard.",
	evidence.GuardDead:         "The guard's call can never run.",
	evidence.GuardLate:         "The effect comes before the guard.",
	evidence.VerdictIgnored:    "The guard's result is not acted on.",
	evidence.RefusalContinues:  "The refusing branch runs on into the effect.",
	evidence.TestsFailed:       "The change breaks the build or a test.",
	evidence.CriterionFailed:   "A test of an acceptance criterion fails.",
	evidence.CriterionUntraced: "No test is traced to an acceptance criterion.",
	evidence.ContractBroken:    "A response no longer keeps its contract.",
	evidence.GuardBypassed:     "A path to the effect goes round the guard.",
	evidence.GuardRemoved:      "The change removes a guard from a seam.",
	evidence.GuardLoosened:     "A request that a test of the base saw refused is now let in.",
	evidence.PolicyChanged:     "The change edits its own judge.",
	evidence.CriterionChanged:  "The change's author edited or removed an acceptance criterion.",
	evidence.GuardUnreached:    "No test reaches the guard through its seam.",
	evidence.MutantSurvived:    "No test notices when the guard is sabotaged.",
	evidence.PresenceOnlyTest:  "A test only looks for the guard in source text.",
	evidence.CriterionShallow:  "The test of an acceptance criterion cannot tell the change from its absence.",
	evidence.ContractDegraded:  "A scalar in a response changed its type.",
	evidence.GuardActivated:    "A guard now runs at seams where it did not before.",
	evidence.GuardRenamed:      "A declared guard has a new name.",
	evidence.TagUnresolved:     "A tag or a link does not lead to the criterion that it names.",
}
