// Package logic compares how two versions of a function decide. It reads each test as a truth that may go either way, and works
// out for every step when it runs. So it sees through nesting, early exits and flags, in any language, and knows nothing of values.
package logic

import "regexp"

// Func is the body of a function.
type Func struct {
	Name string
	// Head spells its parameters, with their defaults, and its decorators.
	Head  string
	Steps []Step
	// Guards is set where each of its refusals is a guard's.
	Guards bool
	// Screen is the guard that is applied to the whole of it, as a decorator is. It may be nil.
	Screen *Step
	// Unread is set, with no Steps, for a function that steps cannot spell, as for its jumps.
	Unread bool
}

// Kind says what a Step is.
type Kind uint8

// The kinds of step.
const (
	// Do is a call or a plain statement.
	Do Kind = iota
	// Set gives Var the truth of Cond.
	Set
	// If runs Then when Cond holds, and otherwise Else.
	If
	// Loop runs Then for some rounds.
	Loop
	// Try runs Then, and Else for a failure in it.
	Try
	// Block runs Then, which a Break leaves.
	Block
	// Exit leaves the function, or where it is Caught the nearest Try.
	Exit
	// Break leaves the nearest Loop or Block.
	Break
	// Continue ends a round of the nearest Loop.
	Continue
)

// Weight is how much a step is worth keeping back.
type Weight uint8

// The weights.
const (
	// Idle: it logs, replies or works something out.
	Idle Weight = iota
	// Answers: it returns data.
	Answers
	// Works: it is a call of which little is known.
	Works
	// Changes: it changes what is stored.
	Changes
	// Admits: it hands the request on, or is a guard's "yes".
	Admits
)

// Refusal is how plainly a step turns work away.
type Refusal uint8

// The refusals.
const (
	None Refusal = iota
	// Fails: it gives an error or a "no".
	Fails
	// Denies: the caller is not let in.
	Denies
)

// Step is a statement, or a call in one.
type Step struct {
	Kind Kind
	// Text is the step as written, and for a compound one its head. A bare return has none.
	Text string
	Line int
	// Deed names the work of a step with some Weight, as a call's callee does.
	Deed string
	// Callee spells the one function of the tree that a call runs. It may be nil.
	Callee func() Func
	// Call is set where Callee has run to its end before the next step, as if it were written there.
	Call    *Call
	Weight  Weight
	Refusal Refusal
	// Lasts is set for work that is done for its own sake, and that no later refusal undoes.
	Lasts bool
	// Returns is set for an Exit that raises nothing, and for an If that spells the return of its condition.
	Returns bool
	// Gives holds the truth of each result of a return, with no steps.
	Gives []*Cond
	// Replies is set for a statement that sends an answer, or builds one and drops it.
	Replies bool
	// Futile is set for a statement that only builds an answer.
	Futile bool
	Caught bool
	// Name spells Var.
	Name       string
	Var        any
	Cond       *Cond
	Then, Else []Step
}

// Call is what a helper is given.
type Call struct {
	Args []Arg
	// Caught is set where a try takes what the helper raises.
	Caught bool
}

// Arg is the value of a parameter or a receiver.
type Arg struct {
	// Name and Param are the helper's name and variable for it.
	Name  string
	Param any
	// Text is how the caller spells it, and Var the caller's own variable, if it is just that.
	Text string
	Var  any
}

// Op says what a Cond is.
type Op uint8

// The kinds of condition.
const (
	// Test is a truth that has no parts. Tests with one Text are taken to agree.
	Test Op = iota
	True
	False
	Not
	And
	Or
)

// Cond is a condition.
type Cond struct {
	Op   Op
	X, Y *Cond
	Text string
	// Var is set where the test is the truth of a variable that only this function's Sets change.
	Var any
	// Uses holds the variables that a test reads, and Calls the steps that it takes.
	Uses  []any
	Calls []Step
	// Guard is set for a guard's verdict, and Failure for any call's error.
	Guard, Failure bool
	// Meant is set for what working code uses to say when a check is due, such as a right or a public path.
	Meant bool
	// Subject is what is tested, where the test only asks whether that is there.
	Subject string
}

// IsAnswer ends the text of a test of whether a helper has given an answer to send, in place of its data.
const IsAnswer = " is an answer"

// Negate gives the opposite of a condition.
func Negate(c *Cond) *Cond { return &Cond{Op: Not, X: c} }

// Constant gives a condition that always has one value.
func Constant(value bool) *Cond {
	if value {
		return &Cond{Op: True}
	}
	return &Cond{Op: False}
}

// Comparison completes a test of two values, in one spelling for it and its opposite.
func Comparison(test *Cond, left, op, right string) *Cond {
	switch op {
	case "!=":
		return Negate(Comparison(test, left, "==", right))
	case "not in":
		return Negate(Comparison(test, left, "in", right))
	case ">=":
		return Negate(Comparison(test, left, "<", right))
	case "<=":
		return Negate(Comparison(test, left, ">", right))
	}
	if test.Text = left + " " + op + " " + right; op == "<" && right == "0" && isCount.MatchString(left) {
		test.Op = False
	}
	return test
}

var isCount = regexp.MustCompile(`^len\([^()]*\)$|^[\w.?]+\.length$`)
