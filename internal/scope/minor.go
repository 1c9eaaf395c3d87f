package scope

import (
	"github.com/org/verify-action/internal/logic"
	"github.com/org/verify-action/wiring"
)

// Minors describes every check in the files that a change edits, with no benefit of the doubt. Most are minor: they turn
// work away, and are no site, since neither name nor answer marks them as a guard. They only count when a change spoils them.
type Minors struct {
	// Functions is by a name that a function has in other trees too.
	Functions map[string]Refuser
	// Idle gives, for each function of the tree that no production code uses, where it is.
	Idle map[string]Position
	// Screens holds those of Idle that are, or make, a middleware or a hook which turns requests away.
	Screens map[string]bool
}

// Position is a line of a file.
type Position struct {
	File string
	Line int
}

// Refuser is a function with its checks.
type Refuser struct {
	// Outline's Checks have no Sites, and Fates has an entry for each of them.
	Outline
	Fates []Fate
	// Branches holds each "if" with no "else" that speaks of refusing, and that some code follows.
	Branches []Branch
	// Marks holds what it hands on under a guard's name, and Setting the texts and the functions beside those.
	Marks   []Mark
	Setting []string
	// Logic spells how it decides, and in Go how the functions within it do. Each is worked out when it is first asked for.
	Logic []func() logic.Func
	// First and Last are the function's lines, Source its text, and Name its name in the map.
	First, Last  int
	Name, Source string
}

// Mark is a guard that is given to a router which is not understood. It has no site, and is only known by its name.
type Mark struct {
	// Text is how it is given, and On names what to.
	Name, Text, On string
	// Handlers names the functions that its route is given beside it.
	Handlers []string
	Line     int
}

// Branch is the code that a condition runs.
type Branch struct {
	// Guard is the name that the condition would have as a guard, and Text spells the branch without a final exit.
	Guard, Condition, Text string
	Line                   int
	// Inert is set where it only logs, builds an error or sets a field.
	Leaves, Inert bool
}

// Fate is what becomes of a check's verdict.
type Fate struct {
	// Guard is the name that it has, or would have, as a guard.
	Guard string
	// Stops is set when a refusal keeps work from running, and Serves when that is a request's work.
	Stops, Serves bool
	// Owed is set for a use of what is named as a check, whose loss no site would show.
	Owed bool
	// Logs is set for a condition whose branch does no more than log.
	Logs bool
	// Reads is set for a call whose result is used. Drops is set where it is not, and nothing shows that the call can refuse in another way.
	Reads, Drops bool
	// Fault is what is wrong if the check is meant to stop work, or has no Rule.
	Fault wiring.Fault
}
