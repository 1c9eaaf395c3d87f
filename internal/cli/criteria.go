package cli

import (
	"github.com/spf13/cobra"

	"github.com/org/verify-action/internal/criteria"
)

// readRequirements reads the files given to --requirements.
func readRequirements(_ string, _ []string) (criteria.Inputs, error) { return criteria.Inputs{}, nil }

func (a *app) criteriaCommand() *cobra.Command { return &cobra.Command{Use: "criteria"} }
