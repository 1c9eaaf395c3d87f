// Package app is the GitHub App: it stores webhook deliveries, checks pull
// requests in a sandbox, and publishes the results.
//
// Each pull request and merge group is two subjects of the queue. The quick one
// reads and writes GitHub (review.go). The slow one runs the engine and writes
// only to the database (check.go), so a result can reach GitHub only after the
// quick one has seen that it is still wanted.
package app

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/org/verify-action/internal/app/queue"
	"github.com/org/verify-action/internal/app/runner"
	"github.com/org/verify-action/internal/app/store"
	"github.com/org/verify-action/internal/app/web"
	"github.com/org/verify-action/internal/github"
)

const (
	// quickWorkers mostly wait for GitHub, which allows 100 requests at once.
	quickWorkers = 16
	// lease is how long a dead machine's pull requests wait for another.
	lease = 20 * time.Second
	// longestWait is the longest rate limit for which a job keeps its worker.
	longestWait = 10 * time.Second
)

// App is a running App.
type App struct {
	settings settings
	log      *slog.Logger
	metrics  *metrics
	db       *store.DB
	queue    *queue.Queue
	runner   *runner.Runner

	// identity is nil until the App is registered.
	identity atomic.Pointer[identity]
	// checked is signalled when a check has used the disk.
	checked    chan struct{}
	background sync.WaitGroup
	// life ends when the App begins to stop.
	life context.Context
}

type identity struct {
	*github.App
	credentials
}

// open prepares everything short of listening and working. The caller closes the database.
func open(ctx context.Context, s settings, log *slog.Logger) (a *App, err error) {
	a = &App{settings: s, log: log, life: ctx, checked: make(chan struct{}, 1)}
	if a.runner, err = newRunner(ctx, s); err != nil {
		return nil, err
	}
	if os.Geteuid() == 0 {
		log.Warn("running as root, for whom the kernel sets no limit on processes; give the App a user of its own")
	}
	if a.db, err = store.Open(ctx, s.databaseURL, s.dataDir); err != nil {
		return nil, err
	}
	a.queue, err = queue.New(a.db, queue.Options{
		Handle: a.handle, SlowWorkers: s.workers, QuickWorkers: quickWorkers, Share: s.share,
		Timeout: a.checkTime() + time.Minute, Lease: lease, Log: slog.New(warnings{log.Handler()}),
	})
	if err != nil {
		return nil, errors.Join(err, a.db.Close())
	}
	a.metrics = newMetrics(a.queue.Pending)
	return a, nil
}

func (a *App) githubOptions() github.Options {
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: quickWorkers, IdleConnTimeout: time.Minute,
	}
	return github.Options{
		URL: a.settings.apiURL, MaxWait: longestWait, Transport: promhttp.InstrumentRoundTripperCounter(a.metrics.calls, transport),
	}
}

// activate starts the work, once the App has credentials.
func (a *App) activate(ctx context.Context, c *credentials) error {
	client, err := github.NewApp(a.githubOptions(), c.ID, []byte(c.PrivateKey))
	if err != nil {
		return err
	}
	a.identity.Store(&identity{client, *c})
	if err := a.queue.Start(ctx); err != nil {
		return fmt.Errorf("starting the queue: %w", err)
	}
	a.background.Go(a.scheduleUpkeep)
	a.background.Go(a.trimDisk)
	return nil
}

// routes gives the HTTP server's parts. With setup, /setup is open.
func (a *App) routes(setup bool) *web.Server {
	server := &web.Server{
		Secret: a.secret, Accept: a.accept, Answered: a.metrics.answered, Ready: a.ready, Report: a.report,
		Metrics: a.metrics.handler, Log: a.log,
	}
	if setup {
		server.Setup = &web.Setup{
			Token: rand.Text(), State: rand.Text(), WebURL: a.settings.webURL, PublicURL: a.settings.publicURL, Register: a.register,
		}
	}
	return server
}

func (a *App) secret() string {
	if id := a.identity.Load(); id != nil {
		return id.WebhookSecret
	}
	return ""
}

func (a *App) ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	switch {
	case a.identity.Load() == nil:
		return errors.New("not registered; open the setup link that the App printed when it started")
	case a.db.PingContext(ctx) != nil:
		return errors.New("the database does not answer")
	}
	return nil
}
