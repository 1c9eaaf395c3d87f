// Package python instruments Python code and runs its tests.
package python

import (
	"context"
	"errors"

	"github.com/org/verify-action/mutation"
)

// Open is the mutation.Opener for Python.
func Open(context.Context, mutation.Plan) (mutation.Suite, error) {
	return nil, errors.ErrUnsupported
}
