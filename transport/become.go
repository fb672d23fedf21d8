package transport

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/google/shlex"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/transport/internal/shell"
)

// becoming is what is known about turning into one user. Until that has worked,
// one goroutine tries at a time, so that a wrong password is tried only once.
type becoming struct {
	opening atomic.Pointer[shell.Opening] // nil if it has none, or turns out to need a terminal
	turn    chan struct{}
	known   tried // by whoever has the turn
}

type tried struct {
	proven, terminal bool
	refusal          error
}

// identity returns who in the shell's terms.
func (p *shellPool) identity(who Become) (shell.Identity, error) {
	flags, err := shlex.Split(who.Flags)
	if err != nil {
		return shell.Identity{}, problem.New("become_flags: %w", err).Fix("quote them as in a shell")
	}
	return shell.Identity{Method: who.Method, User: who.User, Password: who.Password, Exe: who.Exe, Flags: flags, Shell: p.sh}, nil
}

// launchFor returns how to start the process that [shellPool.adopt] makes a shell of who's.
func (p *shellPool) launchFor(who Become) launch {
	if who == (Become{}) {
		return launch{}
	}
	if o := p.attempt(who).opening.Load(); o != nil {
		return launch{command: o.Command, opening: o}
	}
	return launch{}
}

// adopt makes a new process a shell of who's. If that fails, it is closed.
func (p *shellPool) adopt(ctx context.Context, stream *shell.Stream, who Become, how launch) (*shell.Shell, error) {
	sh := shell.New(stream)
	if who == (Become{}) {
		return sh, nil
	}
	id, err := p.identity(who)
	if err != nil {
		sh.Close()
		return nil, err
	}

	b := p.attempt(who)
	select {
	case b.turn <- struct{}{}:
	case <-ctx.Done():
		sh.Close()
		return nil, context.Cause(ctx)
	}
	known := b.known
	if known.proven {
		<-b.turn
	} else {
		defer func() {
			b.known.proven, b.known.terminal = err == nil, known.terminal
			if errors.Is(err, shell.ErrWrongPassword) {
				b.known.refusal = err
			}
			<-b.turn
		}()
	}
	switch err = known.refusal; {
	case err != nil:
	case how.opening != nil:
		known.terminal, err = false, sh.Open(ctx, how.opening, p.patience())
	case !known.terminal:
		err = sh.Become(ctx, id, p.patience())
	}
	if errors.Is(err, shell.ErrNeedsTerminal) {
		sh.Close()
		b.opening.Store(nil)
		known.terminal = true
		if stream, err = p.carrier.start(ctx, launch{urgent: true}); err != nil {
			return nil, unreachable(err)
		}
		sh = shell.New(stream)
	}
	if err == nil && known.terminal {
		if stream, err = p.carrier.start(ctx, launch{terminal: true, urgent: true}); err == nil {
			err = sh.BecomeOnTerminal(ctx, stream, id, p.patience())
		}
	}
	if err != nil {
		sh.Close()
		return nil, err
	}
	return sh, nil
}

func (p *shellPool) attempt(who Become) *becoming {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.attempts == nil {
		p.attempts = map[Become]*becoming{}
	}
	if p.attempts[who] == nil {
		p.attempts[who] = &becoming{turn: make(chan struct{}, 1)}
		if id, err := p.identity(who); err == nil { // adopt reports it
			p.attempts[who].opening.Store(id.Opening())
		}
	}
	return p.attempts[who]
}

// makeWay ends the idle shells that a program of who's could stumble on. A user with no
// task at work has no process under Ansible, and a program may count on that, as one that
// alters or removes their account does. Root and the login user have processes anyway.
func (p *shellPool) makeWay(who Become) {
	p.retire(func(l *lease) bool { return l.who != Become{} && l.who.User != "root" && l.who.User != who.User })
}
