package app

import (
	"context"
	"math"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics has no label that names a repository or a person.
type metrics struct {
	handler http.Handler

	deliveries, turns, checks, calls *prometheus.CounterVec
	acknowledging, checking          prometheus.Histogram
	running, disk                    prometheus.Gauge
	redeliveries                     prometheus.Counter
}

func newMetrics(pending func(context.Context) (int, error)) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help, label string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	}
	histogram := func(name, help string, first float64) prometheus.Histogram {
		return with.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(first, 2, 13)})
	}
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: "verify_queue_pending", Help: "Deliveries and checks that are not yet worked off."}, func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		n, err := pending(ctx)
		if err != nil {
			return math.NaN()
		}
		return float64(n)
	})
	return &metrics{
		handler:       promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		deliveries:    counter("verify_deliveries_total", "Requests to the webhook.", "outcome"),
		turns:         counter("verify_jobs_total", "Jobs that have ended.", "outcome"),
		checks:        counter("verify_checks_total", "Checks that ran to their end.", "verdict"),
		calls:         counter("verify_github_requests_total", "Requests to GitHub's API.", "code"),
		acknowledging: histogram("verify_delivery_seconds", "Time to answer a request to the webhook.", 0.001),
		checking:      histogram("verify_check_seconds", "Time from the fetch of a change to its report.", 0.5),
		running:       with.NewGauge(prometheus.GaugeOpts{Name: "verify_checks_running", Help: "Checks that this process is running."}),
		disk:          with.NewGauge(prometheus.GaugeOpts{Name: "verify_disk_bytes", Help: "Size of the work folders when last measured."}),
		redeliveries:  with.NewCounter(prometheus.CounterOpts{Name: "verify_redeliveries_total", Help: "Missed deliveries that were asked for again."}),
	}
}

func (m *metrics) answered(outcome string, took time.Duration) {
	m.deliveries.WithLabelValues(outcome).Inc()
	m.acknowledging.Observe(took.Seconds())
}
