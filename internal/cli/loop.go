package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/org/verify-action/evidence"
	"github.com/org/verify-action/internal/criteria"
	"github.com/org/verify-action/internal/engine"
)

// check runs the check behind "verify check".
func (a *app) check(ctx context.Context, change *engine.Change, inputs criteria.Inputs) (*evidence.Report, error) {
	return change.Check(ctx, engine.Inputs{Criteria: inputs})
}

func (a *app) loopCommand() *cobra.Command { return &cobra.Command{Use: "loop"} }
