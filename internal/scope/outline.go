package scope

// Outline is how one function decides, and what it does with and without each of its checks.
// It holds what is usual in working code, and is only suspect when a change brings it about.
type Outline struct {
	File string
	// Conditions holds the operands of the function's conditions, with no negation.
	Conditions []string
	// Checks is in the order of the source.
	Checks []Check
}

// Check is a call of a guard, an inline condition or, with no Text, the whole of a middleware.
type Check struct {
	// Text is the check as written, and Title names it in a sentence.
	Text, Title string
	Line        int
	// Sites holds the ids of the sites that rest on it.
	Sites []string
	// Peers holds the other operands of an inline check's condition that say who may, and so can allow in its place.
	Peers []string
	// Behind holds the errands that run once it has allowed, and Unasked those that run without it.
	// Ahead holds those of Unasked for which nothing else stands in.
	Behind, Unasked, Ahead []Errand
	Ways                   []Way
	// Regardless holds what may be a change, and runs even where the check refuses.
	Regardless []Write
	// Denies is set for a check of who may, and not of what is sent.
	Denies bool
	// Awaited is set for a call that is awaited, and Unawaited for one of a library whose result is taken as it comes.
	Awaited, Unawaited bool
}

// Errand is a call that is made for what it does, on the way to success.
type Errand struct {
	// Callee is what it calls, as written, and Text the whole call.
	Callee, Text string
	// Stores is set for a statement that writes or deletes an entry or a field itself. Callee then spells that.
	Stores bool
	// Changes is set when it is known to change what is stored.
	Changes bool
	Line    int
	// When is the condition of the branch that never comes to the check, if it lies in one.
	When string
}

// Write is a call or an assignment.
type Write struct {
	// Text is the whole of it, and Target what it calls or sets.
	Text, Target string
	// Afterwards is set where it follows a refusal, and does not come before the check. Sets is set for an assignment there.
	Afterwards, Sets bool
	Line             int
}

// Way is a condition under which a check cannot refuse, while its work still runs.
type Way struct {
	// Operand is one of the outline's Conditions, and When the condition as it is true on this way.
	Operand, When string
	// With holds the other operands that this way needs too.
	With []string
	Line int
}
