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

	mu        sync.Mutex
	idle      []idleShell
	slots     int // taken, by idle shells too
	limit     int
	resetting int
	closed    bool
	changed   chan struct{} // closed when a waiter should look again
	attempts  map[Become]*becoming
}

type idleShell struct {
	who Become
	*shell.Shell
}

func newShellPool(c carrier, sh string, timeout time.Duration) *shellPool {
	return &shellPool{carrier: c, sh: sh, timeout: timeout, limit: maxShells}
}

// patience is how long a login's start-up files, or sudo, may take.
func (p *shellPool) patience() time.Duration { return max(3*p.timeout, 30*time.Second) }

// get returns a shell of who's. Give it back with put.
func (p *shellPool) get(ctx context.Context, who Become) (*shell.Shell, error) {
	sh, stream, err := p.acquire(ctx, &who, launch{})
	if stream == nil {
		return sh, err
	}
	if sh, err = p.adopt(ctx, stream, who, launch{}); err != nil {
		p.release(nil)
	}
	return sh, err
}

// acquire takes a slot, with an idle shell of who's or else with a new process.
func (p *shellPool) acquire(ctx context.Context, who *Become, how launch) (*shell.Shell, *shell.Stream, error) {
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
		p.release(nil)
		if !errors.Is(err, errBusy) || refusals > 4 {
			return nil, nil, unreachable(err)
		}
	}
}

// reserve waits for a slot, and returns the shell in it if that is who's.
func (p *shellPool) reserve(ctx context.Context, who *Become) (*shell.Shell, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		i := slices.IndexFunc(p.idle, func(s idleShell) bool { return who != nil && s.who == *who })
		switch {
		case p.closed:
			return nil, net.ErrClosed
		case p.resetting == 0 && i < 0 && p.slots < p.limit:
			p.slots++
			return nil, nil
		case p.resetting == 0 && len(p.idle) > 0:
			sh := p.idle[max(i, 0)].Shell
			p.idle = slices.Delete(p.idle, max(i, 0), max(i, 0)+1)
			if i >= 0 && sh.Usable() {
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
func (p *shellPool) put(who Become, sh *shell.Shell) {
	p.mu.Lock()
	if p.closed || !sh.Usable() {
		p.mu.Unlock()
		sh.Quit()
		p.release(nil)
		return
	}
	defer p.mu.Unlock()
	p.idle = append(p.idle, idleShell{who, sh})
	p.signal()
}

// release frees a slot, and lets go of the shell in it if there is one.
func (p *shellPool) release(sh *shell.Shell) {
	if sh != nil {
		sh.Close()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.slots--
	p.signal()
}

// kill ends what a shell of who's is running, through a second shell.
func (p *shellPool) kill(ctx context.Context, who Become, victim *shell.Shell) error {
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
	sh, err := p.adopt(ctx, stream, who, how)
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

// retire ends the idle shells of the users that match.
func (p *shellPool) retire(match func(Become) bool) {
	var quitting sync.WaitGroup
	p.mu.Lock()
	p.idle = slices.DeleteFunc(p.idle, func(s idleShell) bool {
		if !match(s.who) {
			return false
		}
		quitting.Go(func() {
			s.Quit()
			p.release(nil)
		})
		return true
	})
	p.mu.Unlock()
	quitting.Wait()
}

func everyone(Become) bool { return true }

func (p *shellPool) reset(ctx context.Context) (err error) {
	p.mu.Lock()
	p.resetting++
	for p.slots > len(p.idle) && err == nil {
		err = p.wait(ctx)
	}
	p.mu.Unlock()
	if err == nil {
		p.retire(everyone)
		p.carrier.disconnect()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.resetting--
	p.limit = maxShells
	p.signal()
	return err
}

func (p *shellPool) close() {
	p.mu.Lock()
	p.closed = true
	p.signal()
	p.mu.Unlock()
	p.retire(everyone)
	p.carrier.disconnect()
}
