package hostfuncs

import (
	"cmp"
	"context"
	"io"
	"net"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file holds the operations on the way to the target, and onward from it.

const dialTimeout = 10 * time.Second

func init() {
	operation(actions, (*call).dial)
	operation(actions, func(c *call, _ *abi.Reset) (plan, error) {
		return plan{local: func(ctx context.Context) error { return c.lost(c.gate().Reset(ctx)) }}, nil
	})
}

func (c *call) dial(op *abi.Dial) (plan, error) {
	t := &transport.Dial{Dial: abi.Dial{Address: op.Address, Timeout: cmp.Or(op.Timeout, dialTimeout)}}
	return plan{remote: t, then: func(ctx context.Context, err error) error {
		if t.Conn != nil {
			defer t.Conn.Close()
		}
		if err == nil && op.Receive > 0 {
			op.Data, err = c.receive(ctx, t.Conn, op.Receive, t.Timeout)
		}
		return err
	}}, nil
}

// receive reads until it has enough or time is up. A connection through SSH has
// no deadlines, so it is closed to end the wait.
func (c *call) receive(ctx context.Context, conn net.Conn, size int, timeout time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	context.AfterFunc(ctx, func() { conn.Close() })
	w := collector{call: c}
	_, _ = io.CopyN(&w, conn, int64(size)) // however it ends, what came is the answer
	return w.text.String(), w.err
}
