package hostfuncs

import (
	"context"
	"fmt"
	"time"
	_ "time/tzdata" // for a controller that has no zone files, such as a bare container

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
		if op.Zone != "" {
			zone, err := time.LoadLocation(op.Zone)
			if err != nil {
				return &abi.Error{
					Code: abi.ErrNotFound.Code, Message: fmt.Sprintf("there is no time zone %.64q", op.Zone),
					Remedy: "give UTC, or an IANA name with its capitals, such as Europe/Berlin",
				}
			}
			op.Time = op.Time.In(zone)
		}
		op.Abbreviation, op.Offset = op.Time.Zone()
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
