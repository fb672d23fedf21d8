package worker

import (
	"context"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

type metrics struct{}

func newMetrics(w *worker) *metrics { return &metrics{} }

func (m *metrics) admitted(a *warrant, admission launch.Admission) {}

func (m *metrics) sliceEnded(fate launch.Fate, report launch.Report) {}

// serveMetrics listens at the address in the options, if there is one, until ctx ends.
func (w *worker) serveMetrics(ctx context.Context) error { return nil }
