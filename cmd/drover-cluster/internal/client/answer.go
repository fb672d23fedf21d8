package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/serviceerror"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// Cancel ends a launch, and returns once a worker has accepted that. Its error may be a [Refusal].
func (c *Client) Cancel(ctx context.Context, r *launch.Record, kill bool) error {
	return c.submit(ctx, r, "cancel", order.Order{Cancel: &order.Cancel{Launch: r.ID, Kill: kill}}, c.Cluster.Cancel)
}

// Answer approves or rejects the question of an ID, and returns once a worker has accepted
// that. Its error may be a [Refusal].
func (c *Client) Answer(ctx context.Context, r *launch.Record, question string, approve bool, note string) error {
	answer := &order.Answer{Launch: r.ID, Question: question, Approve: approve, Note: note}
	if err := answer.Validate(); err != nil {
		return err
	}
	if r.Question(question) == nil {
		return problem.New("%s has asked no question %.80q", r.ID, question).Fix("drover-cluster status %s shows its questions", r.ID)
	}
	return c.submit(ctx, r, "answer", order.Order{Answer: answer}, c.Cluster.Answer)
}

// submit sends a launch an order, and waits for the verdict until ctx ends.
func (c *Client) submit(ctx context.Context, r *launch.Record, what string, o order.Order, send func(context.Context, launch.Run, order.Signed) error) error {
	const poll = 200 * time.Millisecond
	signed, err := c.sign(o)
	if err != nil {
		return err
	}
	ended := fmt.Errorf("%s has ended already", r.ID)
	err = send(ctx, r.Run, signed)
	if _, closed := errors.AsType[*serviceerror.NotFound](err); closed {
		return ended
	} else if err != nil {
		return fmt.Errorf("cannot send the %s to %s: %w", what, r.ID, err)
	}
	// Refresh writes to the record that it is given, and the caller's may be shared.
	for r = (&launch.Record{Run: r.Run}); ; c.Cluster.Await(ctx, r.Run, poll) {
		fresh, err := c.Cluster.Refresh(ctx, r)
		if err != nil {
			if ctx.Err() != nil {
				err = ctx.Err()
			}
			return problem.New("the %s stays queued until a worker judges it (%w)", what, err).Fix("drover-cluster status %s shows the verdict", r.ID)
		}
		r = fresh
		switch verdict := r.VerdictOn(signed); {
		case verdict.Accepts():
			return nil
		case verdict != nil:
			return Refusal(verdict.Refusal)
		case !r.Open():
			return ended
		}
	}
}
