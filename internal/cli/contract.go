package cli

import "github.com/spf13/cobra"

func (a *app) contractCommand() *cobra.Command { return &cobra.Command{Use: "contract"} }
