package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/org/verify-action/internal/release"
)

func version() string {
	return fmt.Sprintf("%s (%s, %s/%s)", release.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(a.Stdout, "verify", version())
			return err
		},
	}
}
