package worker

import (
	"context"
	"errors"
	"io"

	sdk "go.temporal.io/sdk/worker"
)

type noLog struct{ io.Writer }

func (noLog) Close() error { return nil }

// openLog returns where the log of the running attempt at a slice goes. Close says what was lost.
func (w *worker) openLog(ctx context.Context, a *warrant, slice int) io.WriteCloser {
	return noLog{io.Discard}
}

// storePlan seals a slice's plan for those who may read the launch, and for the workers.
func (w *worker) storePlan(ctx context.Context, a *warrant, slice int, file []byte) (digest string, err error) {
	return "", errors.ErrUnsupported
}

// loadPlan returns what storePlan stored, on any worker, or an error if its digest is another.
func (w *worker) loadPlan(ctx context.Context, a *warrant, slice int, digest string) ([]byte, error) {
	return nil, errors.ErrUnsupported
}

func (w *worker) registerAsks(control sdk.Worker) {}

// prune removes kept files that are too old, now and then, until ctx ends.
func (w *worker) prune(ctx context.Context) {}
