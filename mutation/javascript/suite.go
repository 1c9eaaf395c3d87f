// Package javascript instruments JavaScript code and runs its tests.
package javascript

import (
	"context"
	"errors"

	"github.com/org/verify-action/mutation"
)

// Open is the mutation.Opener for JavaScript.
func Open(context.Context, mutation.Plan) (mutation.Suite, error) {
	return nil, errors.ErrUnsupported
}
