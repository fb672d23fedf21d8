package client

import (
	"context"
	"errors"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

// Cancel ends a launch, and returns once a worker has accepted that. Its error may be a [Refusal].
func (c *Client) Cancel(ctx context.Context, r *launch.Record, kill bool) error {
	return errors.ErrUnsupported
}

// Answer approves or rejects the question of an ID, and returns once a worker has accepted
// that. Its error may be a [Refusal].
func (c *Client) Answer(ctx context.Context, r *launch.Record, question string, approve bool, note string) error {
	return errors.ErrUnsupported
}
