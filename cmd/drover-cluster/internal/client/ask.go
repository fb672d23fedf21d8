package client

import (
	"context"
	"errors"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

// ErrNoWorker is the error of a question that no worker has answered in time.
var ErrNoWorker = errors.New("no worker has answered")

// ask has a worker answer, and decodes its JSON into reply. Its error may be a [Refusal].
func (c *Client) ask(ctx context.Context, a order.Ask, reply any) error { return errors.ErrUnsupported }
