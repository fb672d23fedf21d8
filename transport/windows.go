package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/transport/internal/powershell"
)

const (
	// maxPowerShells is how many tasks may run on one Windows target at once. More
	// wait, as each PowerShell takes about 100 MB there.
	maxPowerShells = 10
	// startPatience is how long a PowerShell may take to start, on a machine that is
	// still busy with its own start.
	startPatience = 3 * time.Minute
	killPatience  = 30 * time.Second
)

// A windowsSession performs operations through long-lived PowerShells: one for
// each user, and more only while tasks run side by side.
type windowsSession struct {
	dialer     *Dialer
	open       func(context.Context) (powershell.Runspace, error)
	disconnect func()
	slots      chan struct{}
	logon      chan struct{} // held during one, so that a wrong password is tried only once

	mu         sync.Mutex
	idle       []*runspace
	refusals   map[Become]error
	generation int // grows with each reset
	closed     bool
}

// A runspace is a PowerShell of the session's, with the library loaded.
type runspace struct {
	powershell.Runspace
	who        Become
	generation int
	process    struct {
		ID, Started int64
		Machine     string
	}
}

// newWindowsSession returns a session that calls open for each PowerShell that it
// needs, and disconnect when it has closed them all. An error of open makes the
// target unreachable.
func newWindowsSession(d *Dialer, open func(context.Context) (powershell.Runspace, error), disconnect func()) Session {
	return &windowsSession{
		dialer: d, open: open, disconnect: disconnect, refusals: map[Become]error{},
		slots: make(chan struct{}, maxPowerShells), logon: make(chan struct{}, 1),
	}
}

func (s *windowsSession) Do(ctx context.Context, become *Become, ops ...Op) error {
	who := *cmp.Or(become, &Become{})
	if err := checkRunAs(who); err != nil {
		return err
	}
	if err := take(ctx, s.slots); err != nil {
		return err
	}
	defer func() { <-s.slots }()
	for {
		r, fresh, err := s.get(ctx, who)
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		b := &windowsBatch{dialer: s.dialer, runspace: r}
		if err = b.run(ctx, ops); err == nil {
			Witness(ctx, r.process.Machine)
			s.put(r)
			return nil
		}
		if ctx.Err() != nil {
			return s.abort(ctx, r, b.scratches)
		}
		r.Close()
		switch {
		case b.unrepeatable:
			return &UnreachableError{Cause: fmt.Errorf("%w, so the outcome is unknown", err), Started: true}
		case fresh || b.begun:
			return unreachable(err)
		}
		// It had ended while idle.
	}
}

func checkRunAs(who Become) error {
	switch {
	case who == Become{}:
	case who.Method != "runas":
		return problem.New("the become method %s does not work through PowerShell", who.Method).Fix("set become_method to runas")
	case who.User == "":
		return problem.New("runas has no user to become").Fix("set become_user")
	case who.Flags != "" || who.Exe != "":
		return problem.New("runas does not support become_flags or become_exe").Fix("leave them out: it always logs on interactively, with the user's profile")
	}
	return nil
}

func take(ctx context.Context, semaphore chan<- struct{}) error {
	select {
	case semaphore <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// get returns an idle PowerShell of who's, or else a fresh one.
func (s *windowsSession) get(ctx context.Context, who Become) (r *runspace, fresh bool, err error) {
	s.mu.Lock()
	if i := slices.IndexFunc(s.idle, func(r *runspace) bool { return r.who == who }); i >= 0 {
		r = s.idle[i]
		s.idle = slices.Delete(s.idle, i, i+1)
	}
	generation, closed := s.generation, s.closed
	s.mu.Unlock()
	switch {
	case r != nil:
		return r, false, nil
	case closed:
		return nil, false, net.ErrClosed
	}
	r = &runspace{who: who, generation: generation}
	return r, true, s.start(ctx, r)
}

func (s *windowsSession) start(ctx context.Context, r *runspace) (err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startPatience, fmt.Errorf("PowerShell did not answer within %v", startPatience))
	defer cancel()
	if r.Runspace, err = s.open(ctx); err != nil {
		return unreachable(err)
	}
	if err := r.prepare(ctx); err != nil {
		return unreachable(err)
	}
	if r.who == (Become{}) {
		return nil
	}
	if err = s.runAs(ctx, r); err == nil {
		err = r.prepare(ctx)
	}
	if err != nil {
		return fmt.Errorf("become %s: %w", r.who.User, err)
	}
	return nil
}

// runAs replaces a PowerShell of the login user's with one of r.who's.
func (s *windowsSession) runAs(ctx context.Context, r *runspace) (err error) {
	if err = take(ctx, s.logon); err == nil {
		defer func() { <-s.logon }()
		s.mu.Lock()
		err = s.refusals[r.who]
		s.mu.Unlock()
	}
	if err != nil {
		r.Close()
		return err
	}
	r.Runspace, err = powershell.RunAs(ctx, r.Runspace, r.who.User, r.who.Password)
	failure, refused := errors.AsType[*powershell.Failure](err)
	switch {
	case err != nil && !refused:
		return unreachable(err)
	case refused && failure.Kind == "logon" && r.who.Password != "":
		s.mu.Lock()
		defer s.mu.Unlock()
		s.refusals[r.who] = err
	}
	return err
}

// prepare loads the library and asks who answers. If that fails, r is closed.
func (r *runspace) prepare(ctx context.Context) error {
	err := powershell.Load(ctx, r)
	if err == nil {
		err = powershell.Call(ctx, r, &powershell.Step{Function: "Send-Identity", Result: &r.process})
	}
	if err != nil {
		r.Close()
	}
	return err
}

// put takes back a PowerShell that has finished its request.
func (s *windowsSession) put(r *runspace) {
	s.mu.Lock()
	if r.generation == s.generation {
		s.idle, r = append(s.idle, r), nil
		if len(s.idle) > maxPowerShells {
			r, s.idle = s.idle[0], s.idle[1:]
		}
	}
	s.mu.Unlock()
	if r != nil {
		r.Close()
	}
}

// abort kills a PowerShell and what it has started, through a second one. The
// protocol's own signal would stop neither a call into .NET nor a grandchild.
// Then it removes the victim's temporary folders.
func (s *windowsSession) abort(ctx context.Context, victim *runspace, scratches []string) error {
	defer victim.Close()
	cause := context.Cause(ctx)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), killPatience)
	defer cancel()
	for {
		r, fresh, err := s.get(ctx, victim.who)
		if err == nil {
			err = powershell.Call(ctx, r, &powershell.Step{Function: "Stop-Peer", Args: args{
				"ID": victim.process.ID, "Started": victim.process.Started, "Scratches": list(scratches),
			}})
			if err == nil {
				s.put(r)
				return cause
			}
			if r.Close(); !fresh {
				continue
			}
		}
		return fmt.Errorf("%w, and what it started may still be running: %s", cause, err.Error())
	}
}

// Reset lets requests in progress finish on the old connection, as they are
// other hosts'.
func (s *windowsSession) Reset(context.Context) error {
	s.mu.Lock()
	idle := s.idle
	s.idle = nil
	s.generation++
	clear(s.refusals)
	s.mu.Unlock()
	var closing sync.WaitGroup
	for _, r := range idle {
		closing.Go(r.Close)
	}
	closing.Wait()
	s.disconnect()
	return nil
}

func (s *windowsSession) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	return s.Reset(context.Background())
}
