package mutation

import "github.com/org/verify-action/evidence"

// WrongResult is the kind under which a forgery is reported.
const WrongResult evidence.MutantKind = "wrong-result"

// Function is a function whose result can be forged.
type Function struct {
	ID, Name string
	Line     int
}

// Forging is a way to replace a function's result by a wrong one of the same shape.
// The function still runs, with its effects and its errors.
type Forging string

const (
	// Small and Large replace every part of the result, so that they fall on both sides of any usual bound.
	Small Forging = "small"
	Large Forging = "large"
	// Fill replaces only what is nil, zero or empty. Where types do not tell the shape, it is
	// that of the last Small or Large trial, so a suite's forgeries must run one at a time.
	Fill Forging = "fill"
)

// Forgery has one function give wrong results.
type Forgery struct {
	How Forging
	// Function is a Function's ID.
	Function string
}

// String gives the forgery as instrumented code reads it, or "" for none.
func (f Forgery) String() string {
	if f.How == "" {
		return ""
	}
	return string(f.How) + " " + f.Function
}
