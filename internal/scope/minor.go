package scope

import "github.com/org/verify-action/wiring"

// Minors describes the minor checks of the files that a change edits. A minor check turns work away, and is no
// site, since neither its name nor its answer marks it as a guard. It only counts when a change spoils it.
type Minors struct {
	// Functions is by a name that a function has in other trees too. A closure counts with the function around it.
	Functions map[string]Refuser
	// Idle gives, for each function of the tree that no production code uses, where it is.
	Idle map[string]Position
}

// Position is a line of a file.
type Position struct {
	File string
	Line int
}

// Refuser is a function with its minor checks.
type Refuser struct {
	// Outline's Checks have no Sites, and Fates has an entry for each of them.
	Outline
	Fates []Fate
	// First and Last are the function's lines.
	First, Last int
}

// Fate is what becomes of a minor check's verdict.
type Fate struct {
	// Guard is the name that it would have as a guard.
	Guard string
	// Stops is set when a refusal keeps work from running, and Blames when it puts the fault on the request.
	Stops, Blames bool
	// Logs is set for a condition whose branch does no more than log. It is a check only if it blamed the request in the base.
	Logs bool
	// Fault is what is wrong if the check is meant to stop work, or has no Rule.
	Fault wiring.Fault
}
