// Package python finds guards, seams and the paths between them in Python code.
package python

import (
	"context"
	"errors"

	"github.com/org/verify-action/wiring"
)

// Analyze is the wiring.Analyzer for Python.
func Analyze(context.Context, wiring.Request) (*wiring.Map, error) {
	return nil, errors.ErrUnsupported
}
