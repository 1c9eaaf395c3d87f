// Verify checks that a change meets its requirements and that its guards are
// really reached. Run "verify help" for its commands.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/org/verify-action/internal/cli"
	"github.com/org/verify-action/internal/lab"
	"github.com/org/verify-action/internal/worker"
)

func main() {
	if worker.Asked(os.Args[1:]) {
		os.Exit(lab.Serve(os.Stdin, os.Stdout))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := cli.Main(ctx, cli.Process{
		Args: os.Args[1:], Environ: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	})
	stop()
	os.Exit(status)
}
