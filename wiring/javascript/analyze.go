// Package javascript finds guards, seams and the paths between them in JavaScript code.
package javascript

import (
	"context"
	"errors"

	"github.com/org/verify-action/wiring"
)

// Analyze is the wiring.Analyzer for JavaScript.
func Analyze(context.Context, wiring.Request) (*wiring.Map, error) {
	return nil, errors.ErrUnsupported
}
