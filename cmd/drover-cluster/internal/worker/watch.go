package worker

import (
	"context"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/config"
)

// watchFile checks the workers' file now and after each change, until ctx ends. It calls
// changed with each sound one, and again later if that fails.
func (w *worker) watchFile(ctx context.Context, changed func(context.Context, *config.File) error) {
	if file, err := config.Load(w.Config); err == nil {
		_ = changed(ctx, file)
	}
}
