package worker

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/config"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/internal/problem"
)

// The verdicts on a launch, and the results of an attempt at a notice.
const (
	verdictAdmitted = "admitted"
	verdictRefused  = "refused"
	verdictError    = "error"

	delivered   = "delivered"
	retried     = "retried"
	undelivered = "undelivered"
)

// metrics count what one worker has done. A label is a word of ours or a name from the
// workers' file, so that no caller can add a series.
type metrics struct {
	registry                         *prometheus.Registry
	launches, slices, hosts, notices *prometheus.CounterVec
	loaded, faults                   prometheus.Gauge
}

func newMetrics(w *worker) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Namespace: "drover", Name: name, Help: help}, labels)
	}
	gauge := func(name, help string) prometheus.GaugeOpts {
		return prometheus.GaugeOpts{Namespace: "drover", Name: name, Help: help}
	}
	add.NewGauge(gauge("capacity_hosts", "Hosts that the worker takes at once.")).Set(float64(w.Capacity))
	add.NewGaugeFunc(gauge("running_hosts", "Hosts of the slices that it runs."), func() float64 {
		hosts, _ := w.room.inUse()
		return float64(hosts)
	})
	add.NewGaugeFunc(gauge("running_slices", "Slices that it runs."), func() float64 {
		_, slices := w.room.inUse()
		return float64(slices)
	})
	// Prometheus keeps the label "job" for the target that it scrapes.
	return &metrics{
		registry: registry,
		launches: counter("launches_total", "Launches that the worker has judged.", "drover_job", "verdict"),
		slices:   counter("slices_total", "Its attempts at slices.", "drover_job", "fate"),
		hosts:    counter("hosts_total", "Hosts of the slices that ended on it.", "drover_job", "result"),
		notices:  counter("notices_total", "Its attempts to deliver notices.", "drover_job", "webhook", "event", "result"),
		loaded:   add.NewGauge(gauge("file_loaded", "1 if it can use the workers' file, and 0 if it admits nothing.")),
		faults:   add.NewGauge(gauge("file_faults", "Faults that the last check of the workers' file found.")),
	}
}

// checked takes the result of a check, whose file is nil if it cannot be used. It starts
// each job's counters at 0, since Prometheus sees no increase in a series that is new.
func (m *metrics) checked(file *config.File, faults int) {
	m.faults.Set(float64(faults))
	if file == nil {
		m.loaded.Set(0)
		return
	}
	m.launches.WithLabelValues("", verdictRefused)
	for name, job := range file.Jobs {
		for _, verdict := range []string{verdictAdmitted, verdictRefused, verdictError} {
			m.launches.WithLabelValues(name, verdict)
		}
		for _, fate := range []launch.Fate{launch.Ended, launch.Lost, launch.Unbegun} {
			m.slices.WithLabelValues(name, string(fate))
		}
		for _, state := range []launch.State{launch.Succeeded, launch.Failed, launch.Unreachable, launch.Unfinished} {
			m.hosts.WithLabelValues(name, string(state))
		}
		for _, hook := range job.Notify {
			for _, event := range hook.On {
				for _, result := range []string{delivered, retried, undelivered} {
					m.notices.WithLabelValues(name, hook.Name, string(event), result)
				}
			}
		}
	}
	m.loaded.Set(1)
}

// jobLabel is "" unless a user has asked for a job of the file. The warrant may be nil.
func jobLabel(a *warrant) string {
	if a == nil || a.asked == nil || a.file.Jobs[a.asked.Job] == nil {
		return ""
	}
	return a.asked.Job
}

func (m *metrics) admitted(a *warrant, admission launch.Admission) {
	job, verdict := jobLabel(a), verdictAdmitted
	switch {
	case admission.Refusal != "":
		verdict = verdictRefused
	case admission.Error != "":
		verdict = verdictError
	}
	m.launches.WithLabelValues(job, verdict).Inc()
}

func (m *metrics) sliceEnded(a *warrant, fate launch.Fate, report launch.Report) {
	job := jobLabel(a)
	m.slices.WithLabelValues(job, string(fate)).Inc()
	for _, tally := range report.Tallies {
		state := launch.Unfinished
		switch {
		case tally.Unreachable > 0:
			state = launch.Unreachable
		case tally.Failed > 0:
			state = launch.Failed
		case report.Complete:
			state = launch.Succeeded
		}
		m.hosts.WithLabelValues(job, string(state)).Inc()
	}
}

// serveMetrics listens at the address in the options, if there is one, until ctx ends.
func (w *worker) serveMetrics(ctx context.Context) error {
	if w.Metrics == "" {
		return nil
	}
	listener, err := net.Listen("tcp", w.Metrics)
	if err != nil {
		return problem.New("cannot serve metrics: %w", err).Fix("give --metrics a free address, such as 127.0.0.1:9464")
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(w.metrics.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8}))
	server := &http.Server{Handler: mux, ReadTimeout: time.Minute, WriteTimeout: time.Minute}
	context.AfterFunc(ctx, func() { server.Close() })
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			w.log.Error("no longer serving metrics", "error", err)
		}
	}()
	w.log.Info("serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
	return nil
}
