package worker

import (
	"github.com/drover-run/drover/cmd/drover-cluster/internal/config"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

// catalog returns what a user may launch.
func catalog(file *config.File, user string) (order.Catalog, error) {
	return file.Catalog(user), nil
}
