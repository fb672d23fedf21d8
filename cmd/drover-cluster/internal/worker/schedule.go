package worker

import (
	"context"

	sdk "go.temporal.io/sdk/worker"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/config"
)

func (w *worker) registerSchedules(control sdk.Worker) {}

// syncSchedules makes Temporal's schedules those of the file.
func (w *worker) syncSchedules(ctx context.Context, file *config.File) error { return nil }
