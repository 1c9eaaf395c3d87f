package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/org/verify-action/internal/release"
)

const usage = `Usage: app [version]

Runs Verify's GitHub App. Its settings are environment variables:

  VERIFY_ADDR              where to listen (127.0.0.1:8080)
  VERIFY_PUBLIC_URL        the address at which GitHub reaches the App
  VERIFY_DATA_DIR          its database and work folders (./verify-data)
  VERIFY_DATABASE_URL      PostgreSQL, in place of SQLite in the data folder
  VERIFY_GITHUB_API_URL    for Enterprise Server, https://HOST/api/v3
  VERIFY_APP_ID, VERIFY_PRIVATE_KEY_FILE, VERIFY_WEBHOOK_SECRET
                           with none of them, it prints a link that registers a new App

docs/app.md has the rest.
`

// Main runs the App until ctx ends, and gives the exit status: 2 for bad usage
// or settings, 1 for any other failure. The log goes to stderr, and the setup
// link, which is a secret, to stdout.
func Main(ctx context.Context, args, environ []string, stdout, stderr io.Writer) int {
	if len(args) > 0 {
		return answer(args[0], stdout, stderr)
	}
	log := newLogger(stderr)
	s, err := readSettings(environ)
	var c *credentials
	if err == nil {
		c, err = readCredentials(s)
	}
	if err != nil {
		log.Error("cannot start", "error", err)
		return 2
	}
	if err := run(ctx, s, c, log, stdout); err != nil {
		log.Error("cannot run", "error", err)
		return 1
	}
	log.Info("stopped")
	return 0
}

func answer(arg string, stdout, stderr io.Writer) (status int) {
	text, to := usage, stdout
	switch arg {
	case "version", "--version":
		text = release.Version() + "\n"
	case "help", "--help", "-h":
	default:
		to, status = stderr, 2
	}
	_, _ = io.WriteString(to, text) // there is nowhere else to say so
	return status
}

func run(ctx context.Context, s settings, c *credentials, log *slog.Logger, stdout io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	dataDir, lock, err := takeDataDir(s.dataDir)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	s.dataDir = dataDir
	a, err := open(ctx, s, log)
	if err != nil {
		return err
	}
	defer func() { _ = a.db.Close() }() // every write was committed

	// Listening comes before working, because the first job asks for missed deliveries.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.addr)
	if err != nil {
		return fmt.Errorf("%w; set VERIFY_ADDR to a free address", err)
	}
	routes := a.routes(c == nil)
	if c == nil {
		_, err = fmt.Fprintf(stdout, "To register the App, open %s/setup?token=%s\n", cmp.Or(s.publicURL, "http://"+listener.Addr().String()), routes.Setup.Token)
	} else {
		err = a.activate(ctx, c)
	}
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	log.Info("listening", "addr", listener.Addr().String(), "version", release.Version(), "workers", s.workers)
	return a.serve(listener, routes.Handler(), stop)
}

// serve answers requests until the App's life ends, and then stops all work.
func (a *App) serve(listener net.Listener, handler http.Handler, stop func()) error {
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(a.log.Handler(), slog.LevelWarn), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
		stop()
	case <-a.life.Done():
	}
	a.log.Info("stopping", "grace", a.settings.grace.String())
	grace, cancel := context.WithTimeout(context.Background(), a.settings.grace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		err = errors.Join(err, server.Close())
	}
	a.background.Wait()
	return errors.Join(err, a.queue.Stop(grace))
}
