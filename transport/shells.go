package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/drover-run/drover/transport/internal/shell"
)

// maxShells is how many tasks may run on one target at once. More wait.
const maxShells = 512

// A shellPool lends out one target's shells, opening more until the target
// refuses. Each shell, and each other process, takes a slot.
type shellPool struct {
	carrier carrier
	sh      string
	timeout time.Duration
	killing sync.WaitGroup // see abandon

	mu         sync.Mutex
	idle       []*lease
	slots      int // taken, by idle shells too
	limit      int
	generation int // grows with each reset
	closed     bool
	changed    chan struct{} // closed when a waiter should look again
	attempts   map[Become]*becoming
}

// A lease is a shell of the pool's.
type lease struct {
	*shell.Shell
	who        Become
	generation int
}

func newShellPool(c carrier, sh string, timeout time.Duration) *shellPool {
	return &shellPool{carrier: c, sh: sh, timeout: timeout, limit: maxShells}
}

// patience is how long a login's start-up files, or sudo, may take.
func (p *shellPool) patience() time.Duration { return max(3*p.timeout, 30*time.Second) }

// get returns a shell of who's. Give it back with put.
func (p *shellPool) get(ctx context.Context, who Become) (*lease, error) {
	p.mu.Lock()
	generation := p.generation
	p.mu.Unlock()
	how := p.launchFor(who)
	l, stream, err := p.acquire(ctx, &who, how)
	if stream == nil {
		return l, err
	}
	sh, err := p.adopt(ctx, stream, who, how)
	if err != nil {
		p.release()
		return nil, err
	}
	return &lease{sh, who, generation}, nil
}

// acquire takes a slot, with an idle shell of who's or else with a new process.
func (p *shellPool) acquire(ctx context.Context, who *Become, how launch) (*lease, *shell.Stream, error) {
	for refusals := 0; ; {
		sh, err := p.reserve(ctx, who)
		if sh != nil || err != nil {
			return sh, nil, err
		}
		stream, err := p.carrier.start(ctx, how)
		if err == nil {
			return nil, stream, nil
		}
		// A server may take a moment to notice that a session has ended.
		if refusals++; errors.Is(err, errBusy) && refusals < 4 {
			time.Sleep(time.Duration(refusals) * 15 * time.Millisecond)
		}
		p.mu.Lock()
		others := p.slots - 1
		if errors.Is(err, errBusy) && others > 0 {
			p.limit, refusals = min(p.limit, others), 0
		}
		p.mu.Unlock()
		p.release()
		if !errors.Is(err, errBusy) || refusals > 4 {
			return nil, nil, unreachable(err)
		}
	}
}

// reserve waits for a slot, and returns the shell in it if that is who's.
func (p *shellPool) reserve(ctx context.Context, who *Become) (*lease, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		i := slices.IndexFunc(p.idle, func(s *lease) bool { return who != nil && s.who == *who })
		switch {
		case p.closed:
			return nil, net.ErrClosed
		case i < 0 && p.slots < p.limit:
			p.slots++
			return nil, nil
		case len(p.idle) > 0:
			sh := p.idle[max(i, 0)]
			p.idle = slices.Delete(p.idle, max(i, 0), max(i, 0)+1)
			if i >= 0 && p.sound(sh) {
				return sh, nil
			}
			p.mu.Unlock()
			sh.Quit()
			p.mu.Lock()
			p.slots--
			p.signal()
		default:
			if err := p.wait(ctx); err != nil {
				return nil, err
			}
		}
	}
}

// wait unlocks the pool until it has changed.
func (p *shellPool) wait(ctx context.Context) error {
	if p.changed == nil {
		p.changed = make(chan struct{})
	}
	changed := p.changed
	p.mu.Unlock()
	defer p.mu.Lock()
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (p *shellPool) signal() {
	if p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
}

// put takes back a shell that has finished its request.
func (p *shellPool) put(sh *lease) {
	p.mu.Lock()
	if !p.sound(sh) {
		p.mu.Unlock()
		sh.Quit()
		p.release()
		return
	}
	defer p.mu.Unlock()
	p.idle = append(p.idle, sh)
	p.signal()
}

func (p *shellPool) sound(l *lease) bool { return l.generation == p.generation && l.Usable() }

// release frees a slot whose process has been closed.
func (p *shellPool) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.slots--
	p.signal()
}

// kill ends what a shell is running, through a second shell.
func (p *shellPool) kill(ctx context.Context, victim *lease) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), p.timeout+5*time.Second)
	defer cancel()
	if err := victim.Begin(ctx, 2*time.Second); err != nil {
		return err
	}
	how := launch{urgent: true}
	stream, err := p.carrier.start(ctx, how)
	if err != nil {
		return err
	}
	sh, err := p.adopt(ctx, stream, victim.who, how)
	if err != nil {
		return err
	}
	defer sh.Quit()
	sh.Send(victim.KillRequest())
	if err := sh.Begin(ctx, 0); err != nil {
		return err
	}
	if reply, err := sh.Reply(ctx, nil, 0); err != nil {
		return err
	} else if reply.Status != 0 {
		return fmt.Errorf("kill ended with status %d", reply.Status)
	}
	return nil
}

// abandon ends a shell that is stuck on a look, without waiting for that.
func (p *shellPool) abandon(ctx context.Context, stuck *lease) {
	p.killing.Go(func() {
		_ = p.kill(ctx, stuck) // a process stuck in the kernel may not die, and it only looks
		stuck.Close()
		p.release()
	})
}

// retire ends the idle shells that match.
func (p *shellPool) retire(match func(*lease) bool) {
	var quitting sync.WaitGroup
	p.mu.Lock()
	p.idle = slices.DeleteFunc(p.idle, func(s *lease) bool {
		if !match(s) {
			return false
		}
		quitting.Go(func() {
			s.Quit()
			p.release()
		})
		return true
	})
	p.mu.Unlock()
	quitting.Wait()
}

// reset ends the idle shells, and the others when they come back.
func (p *shellPool) reset(forever bool) {
	p.mu.Lock()
	p.generation++
	current := p.generation
	p.limit, p.closed = maxShells, p.closed || forever
	p.carrier.disconnect()
	p.signal()
	p.mu.Unlock()
	p.retire(func(l *lease) bool { return l.generation < current })
}
