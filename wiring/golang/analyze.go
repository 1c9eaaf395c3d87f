// Package golang finds guards, seams and the paths between them in Go code.
package golang

import (
	"context"
	"errors"

	"github.com/org/verify-action/wiring"
)

// Analyze is the wiring.Analyzer for Go.
func Analyze(context.Context, wiring.Request) (*wiring.Map, error) {
	return nil, errors.ErrUnsupported
}
