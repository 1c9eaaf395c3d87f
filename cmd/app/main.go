// Command app is Verify's GitHub App. docs/app.md says how to run it.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/org/verify-action/internal/app"
	"github.com/org/verify-action/internal/lab"
	"github.com/org/verify-action/internal/worker"
)

func main() {
	if worker.Asked(os.Args[1:]) {
		os.Exit(lab.Serve(os.Stdin, os.Stdout))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(app.Main(ctx, os.Args[1:], os.Environ(), os.Stdout, os.Stderr))
}
