//go:build !linux

package sandbox

import (
	"context"
	"errors"
)

func (s *Sandbox) run(context.Context, Job, context.CancelCauseFunc) error {
	return errors.New("it runs on Linux only")
}
