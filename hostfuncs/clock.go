package hostfuncs

import (
	"context"
	"time"

	"github.com/drover-run/drover/sdk/abi"
)

func init() {
	operation(waiters, func(c *call, op *abi.Sleep) (plan, error) {
		return c.outside(op, func(ctx context.Context) error { return c.sleep(ctx, op.For) }), nil
	})
	immediate(waiters, func(c *call, _ context.Context, op *abi.Now) error {
		op.Time = time.Now()
		if s := c.simulation(); s != nil {
			op.Time = s.Now()
		}
		_, op.Offset = op.Time.Zone()
		return nil
	})
}

// sleep leaves a strategy's waiting to its scheduler, which may record it.
func (c *call) sleep(ctx context.Context, d time.Duration) error {
	if c.rollout != nil {
		return c.rollout.scheduler.Sleep(ctx, d)
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
