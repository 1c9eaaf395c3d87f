// Action is Verify as a step of a GitHub workflow. It takes no arguments: it
// reads the runner's GITHUB_* and INPUT_* variables.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/org/verify-action/internal/action"
	"github.com/org/verify-action/internal/lab"
	"github.com/org/verify-action/internal/worker"
)

func main() {
	if worker.Asked(os.Args[1:]) {
		os.Exit(lab.Serve(os.Stdin, os.Stdout))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := action.Main(ctx, os.Environ(), os.Stdout)
	stop()
	os.Exit(status)
}
