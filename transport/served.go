package transport

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/drover-run/drover/transport/internal/shell"
)

// A Stream is a process on the target, as whoever carries its bytes presents it.
type Stream = shell.Stream

// Served returns a session with a target on which the caller can start programs.
// It asks only for /bin/sh, and does everything else through that.
func (d *Dialer) Served(start func(ctx context.Context, argv []string) (*Stream, error)) Session {
	return newSession(d, servedCarrier(start), defaultShell, 0)
}

type servedCarrier func(ctx context.Context, argv []string) (*Stream, error)

func (start servedCarrier) start(ctx context.Context, how launch) (*shell.Stream, error) {
	switch {
	case how.terminal:
		return nil, errors.New("the become method needs a terminal, and this connection can't give one")
	case how.command != "":
		return start(ctx, []string{defaultShell, "-c", how.command})
	}
	return start(ctx, []string{defaultShell})
}

func (servedCarrier) dial(context.Context, string) (net.Conn, error) {
	return nil, fmt.Errorf("this connection can't open a network connection from the target: %w", errors.ErrUnsupported)
}

func (servedCarrier) disconnect() {}
