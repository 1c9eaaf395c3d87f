// Package golang instruments Go code and runs its tests.
package golang

import (
	"context"
	"errors"

	"github.com/org/verify-action/mutation"
)

// Open is the mutation.Opener for Go.
func Open(context.Context, mutation.Plan) (mutation.Suite, error) {
	return nil, errors.ErrUnsupported
}
