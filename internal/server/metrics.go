package server

import (
	"net/http"
	"regexp"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/session"
)

// metrics has no label that a client or a page chooses.
type metrics struct {
	registry  *prometheus.Registry
	requests  *prometheus.CounterVec
	calls     *prometheus.CounterVec
	durations *prometheus.HistogramVec
}

func newMetrics(pool *session.Pool) *metrics {
	registry := prometheus.NewRegistry()
	liveHeap := collectors.WithGoCollectorRuntimeMetrics(collectors.GoRuntimeMetricsRule{Matcher: regexp.MustCompile(`^/gc/heap/live:`)})
	registry.MustRegister(collectors.NewGoCollector(liveHeap), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	ours := promauto.With(prometheus.WrapRegistererWithPrefix("webpuppet_", registry))
	gauge := func(name, help string, count func() int) {
		ours.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(count()) })
	}
	gauge("clients", "MCP sessions of the older protocols.", func() int { return pool.Count().Clients })
	gauge("sessions", "Browser sessions, default ones included.", func() int { c := pool.Count(); return c.Opened + c.Default })
	gauge("runs", "Prompts that have not ended.", func() int { return pool.Count().Runs })
	gauge("waits", "Hand-offs and pauses that wait for the human.", func() int { return pool.Count().Waits })
	gauge("browsers", "Browsers that are running or connected to.", func() int { browsers, _ := pool.Browsers.Count(); return browsers })
	gauge("tabs", "Tabs in those browsers that are ours.", func() int { _, tabs := pool.Browsers.Count(); return tabs })
	return &metrics{
		registry: registry,
		requests: ours.NewCounterVec(prometheus.CounterOpts{Name: "http_requests_total", Help: "HTTP requests, by status."}, []string{"code"}),
		calls:    ours.NewCounterVec(prometheus.CounterOpts{Name: "calls_total", Help: "Tool calls, by outcome: ok, a prompt's status or an error's code."}, []string{"tool", "outcome"}),
		durations: ours.NewHistogramVec(prometheus.HistogramOpts{
			Name: "call_duration_seconds", Help: "How long tool calls took.", Buckets: []float64{.005, .025, .1, .25, 1, 2.5, 10, 30, 60},
		}, []string{"tool"}),
	}
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

func (m *metrics) countRequests(next http.Handler) http.Handler {
	return promhttp.InstrumentHandlerCounter(m.requests, next)
}

func (m *metrics) countCall(tool string, reply call.Reply, took time.Duration) {
	m.calls.WithLabelValues(tool, reply.Outcome).Inc()
	m.durations.WithLabelValues(tool).Observe(took.Seconds())
}
