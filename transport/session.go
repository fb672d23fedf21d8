package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport/internal/shell"
)

// A carrier starts processes on a target, connecting when it has to.
type carrier interface {
	// start fails with errBusy if the target allows no more at once.
	start(ctx context.Context, how launch) (*shell.Stream, error)
	dial(ctx context.Context, address string) (net.Conn, error)
	// disconnect ends the connection once its streams are closed, without waiting.
	disconnect()
}

type launch struct {
	command  string // for the login shell; "" starts the POSIX shell
	terminal bool
	urgent   bool           // if need be, on a connection of its own
	opening  *shell.Opening // what command is, if it is one
}

var errBusy = errors.New("the target refuses another session")

// A session performs operations through long-lived shells.
type session struct {
	dialer  *Dialer
	carrier carrier
	shells  *shellPool
	mover   mover // nil if all data goes through the shells

	mu          sync.Mutex
	environment map[variable]*string // nil for one that is unset
}

func newSession(d *Dialer, c carrier, sh string, timeout time.Duration) *session {
	return &session{dialer: d, carrier: c, shells: newShellPool(c, sh, cmp.Or(timeout, defaultTimeout))}
}

func (s *session) Do(ctx context.Context, become *Become, ops ...Op) error {
	var who Become
	if become != nil {
		who = *become
	}
	if slices.ContainsFunc(ops, func(op Op) bool { return op.Effect() == abi.Opaque }) {
		s.shells.makeWay(who)
	}
	if slices.ContainsFunc(ops, func(op Op) bool { return op.Effect() != abi.Looks }) {
		defer s.forgetChangeable()
	}
	for attempt := 0; ; attempt++ {
		b := &batch{session: s, who: who}
		err := b.run(ctx, ops)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case errors.Is(err, shell.ErrStale):
			// A new shell is never stale, so this ends.
			s.forget()
			s.shells.retire(func(l *lease) bool { return l.who != Become{} || who == Become{} })
			continue
		}
		ended, ok := errors.AsType[*shell.EndedError](err)
		if !ok {
			return err
		}
		if ended.Begun && b.unrepeatable {
			return &UnreachableError{Cause: fmt.Errorf("%w, so the outcome is unknown", err), Started: true}
		}
		// Nothing was changed or delivered, and a connection may have died while idle.
		if !ended.Begun || attempt > 0 {
			return &UnreachableError{Cause: err}
		}
	}
}

// forget drops what a new login might change.
func (s *session) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.environment = nil
}

// forgetChangeable drops every variable but the login user's home. A change may give a
// user another environment, which their shell would notice only at its next request.
func (s *session) forgetChangeable() {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.environment, func(v variable, _ *string) bool { return v != variable{name: "HOME"} })
}

// Reset lets requests in progress finish on the old connection, as they are
// other hosts'.
func (s *session) Reset(context.Context) error {
	s.shells.reset(false)
	s.forget()
	return nil
}

func (s *session) Close() error {
	s.shells.killing.Wait()
	s.shells.reset(true)
	return nil
}

func unreachable(err error) error {
	if _, already := errors.AsType[*UnreachableError](err); already {
		return err
	}
	return &UnreachableError{Cause: err}
}
