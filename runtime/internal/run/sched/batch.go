// Package sched decides when each host of a batch may take its next step.
//
// [Batch.Run] walks every host on a goroutine of its own, which calls
// [Host.Enter] before each step. Enter parks the host until the strategy has
// advanced it, and then until a fork and the step's throttle allow it. So a
// strategy chooses the order, but can never exceed a limit. The package knows
// nothing of playbooks, and a step costs the same at any number of hosts.
package sched

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/drover-run/drover/runtime/internal/base/virtual"
	"github.com/drover-run/drover/sdk/abi"
)

// ErrHalted is what [Host.Enter] returns once the batch starts nothing more.
var ErrHalted = errors.New("the batch was halted")

// A Strategy hears where hosts stand, and answers by calling the [Batch]. It names
// only hosts that it knows to be parked, and fails rather than stall or finish
// early: the sandbox holds every guest to that.
type Strategy interface {
	Report(events []abi.HostEvent) error
	Finished() bool
	Close()
}

// A Batch is hosts that go through a play together.
type Batch struct {
	Options
	// WindsUp keeps the strategy at work after a [Batch.Halt]. Set it before Run.
	WindsUp bool

	hosts []Host
	// changed wakes the goroutine that talks to the strategy.
	changed *virtual.Bell
	waiting context.Context // ends the work of Await

	mu      sync.Mutex
	events  []abi.HostEvent // not yet reported
	resumed []func() error  // by Await, and not yet run
	urgent  bool            // one of the events is a failure
	live    int             // hosts that are not done
	parked  int             // of those, the ones that wait for the strategy
	errands int             // seats of [Batch.Errands] that are not done
	forks   forks
	fatal   []Step // where a failure was declared everyone's
	loose   bool   // hosts no longer wait for the strategy
	halted  bool   // they take no further step
	closed  bool   // nor do errands, and the strategy hears nothing more
	spared  Step   // the one step that hosts may still take when halted
}

// Options are for a simulation. A real run has the zero Options.
type Options struct {
	Clock *virtual.Clock
	// Watch is told of each host's new state. It must not call the batch.
	Watch func(host int, state State)
}

// A State is what a host is doing.
type State uint8

// The states of a host.
const (
	Done    State = iota
	Parked        // it waits for the strategy
	Queued        // it waits for a fork or a throttle
	Running       // it is in a step
)

// New returns a batch of hosts, of which at most forks run a step at once.
func New(hosts, forks int, o Options) *Batch {
	b := &Batch{
		Options: o,
		hosts:   make([]Host, hosts),
		changed: o.Clock.Bell(),
		live:    hosts,
		forks:   newForks(forks),
	}
	for i := range b.hosts {
		b.hosts[i] = Host{batch: b, index: i, wake: o.Clock.Bell(), watch: o.Watch}
	}
	return b
}

// Run calls start for the strategy and walk for each host, and returns when every
// walk has. An error is the strategy's fault: running steps were left to finish,
// and no other was begun.
func (b *Batch) Run(ctx context.Context, start func() (Strategy, error), walk func(*Host) abi.HostOutcome) error {
	var cancel context.CancelFunc
	b.waiting, cancel = context.WithCancel(ctx)
	defer cancel()

	for i := range b.hosts {
		h := &b.hosts[i]
		b.Clock.Go(func() { h.finish(walk(h)) })
	}
	strategy, err := start()
	if err == nil {
		defer strategy.Close()
		err = b.steer(strategy)
	}
	b.Close()
	for b.walking() {
		b.changed.Wait()
	}
	return err
}

func (b *Batch) walking() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.live+b.errands > 0
}

// steer passes events to the strategy until it has finished or, once the batch is
// closed, until every host has.
func (b *Batch) steer(strategy Strategy) error {
	for first := true; ; {
		b.mu.Lock()
		live, closed := b.live, b.closed
		var events []abi.HostEvent
		// The first report has every host. After it, while hosts queue for a fork,
		// no answer could start one sooner: holding good news back then turns many
		// calls into one.
		if b.parked == live || !first && (b.urgent || !b.forks.contended()) {
			events, b.events, b.urgent = b.events, nil, false
		}
		var resume func() error
		if len(events) == 0 && len(b.resumed) > 0 {
			resume, b.resumed = b.resumed[0], b.resumed[1:]
		}
		b.mu.Unlock()

		var err error
		switch {
		case !closed && b.waiting.Err() != nil:
			b.Close() // the strategy must not take hosts that this has cut short for finished
		case closed && live == 0 || !closed && strategy.Finished():
			return nil
		case closed:
			b.changed.Wait()
		case len(events) > 0:
			first = false
			slices.SortFunc(events, func(x, y abi.HostEvent) int { return x.Host - y.Host })
			err = strategy.Report(events)
		case resume != nil:
			err = resume()
		default:
			b.changed.Wait()
		}
		if err != nil {
			return err
		}
	}
}

// Advance lets parked hosts go on, in the order given.
func (b *Batch) Advance(m *abi.Advance) {
	g := goalOf(m)
	b.unpark(m.Hosts, func(h *Host) {
		if h.goal = g; !h.held && g.endsEarly(h.at) {
			h.park(abi.HostEvent{})
		} else {
			b.forks.request(h)
		}
	})
}

// Fail makes parked hosts fail before the step at which they stand.
func (b *Batch) Fail(hosts []int, reason string) {
	b.unpark(hosts, func(h *Host) { h.dismiss(&Failure{Reason: reason}) })
}

// Dismiss refuses their step, with [ErrHalted], to those of hosts that are parked.
func (b *Batch) Dismiss(hosts []int) {
	b.unpark(hosts, func(h *Host) { h.dismiss(ErrHalted) })
}

// unpark passes over a host that the batch has let go since the strategy heard of it.
func (b *Batch) unpark(hosts []int, then func(*Host)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, i := range hosts {
		b.release(&b.hosts[i], then)
	}
}

func (b *Batch) release(h *Host, then func(*Host)) {
	if h.parked {
		h.parked = false
		b.parked--
		then(h)
	}
}

// Held reports whether a host is parked after a mishap.
func (b *Batch) Held(host int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.hosts[host].parked && b.hosts[host].held
}

// Next describes the step that a host is parked before, or returns nil.
func (b *Batch) Next(host int) *abi.StepInfo {
	b.mu.Lock()
	defer b.mu.Unlock()
	if h := &b.hosts[host]; h.parked {
		return new(h.at.Describe())
	}
	return nil
}

// Await runs work on another goroutine and then resume on the strategy's, unless
// the batch ends first. Only the strategy may call it.
func (b *Batch) Await(work func(context.Context), resume func() error) {
	b.Clock.Go(func() {
		work(b.waiting)
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.waiting.Err() == nil {
			b.resumed = append(b.resumed, resume)
			b.notify()
		}
	})
}

// Halt lets the steps that have a fork finish, and refuses all others with
// [ErrHalted]. Hosts that only wait for one at the step spared, if any, still take it.
func (b *Batch) Halt(spared Step) { b.halt(spared, !b.WindsUp) }

// Close is a Halt that also ends the strategy, and its errands.
func (b *Batch) Close() { b.halt("", true) }

func (b *Batch) halt(spared Step, closes bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = b.closed || closes
	b.notify()
	if b.halted {
		if spared != b.spared {
			b.spared = ""
		}
		return
	}
	b.halted, b.spared = true, spared
	for i := range b.hosts {
		b.release(&b.hosts[i], func(h *Host) { h.dismiss(ErrHalted) })
	}
}

// Loosen has every host go to its end without waiting for the strategy.
func (b *Batch) Loosen() { b.loosen(b.forks.request) }

// Retire is Loosen, but the hosts that are parked now take no further step.
func (b *Batch) Retire() { b.loosen(func(h *Host) { h.dismiss(ErrHalted) }) }

func (b *Batch) loosen(parked func(*Host)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.loose {
		return
	}
	b.loose = true
	for i := range b.hosts {
		if h := &b.hosts[i]; h.held {
			b.release(h, func(h *Host) { h.dismiss(&Failure{}) })
		} else {
			b.release(h, parked)
		}
	}
}

// Steered reports whether hosts still wait for the strategy.
func (b *Batch) Steered() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return !b.halted && !b.loose
}

// Earliest returns a step that no host is still before.
func (b *Batch) Earliest() Step {
	b.mu.Lock()
	defer b.mu.Unlock()
	earliest := end
	for i := range b.hosts {
		if h := &b.hosts[i]; !h.done {
			earliest = min(earliest, h.at.Step)
		}
	}
	return earliest
}

// Crowded reports the most hosts that wanted a fork at once.
func (b *Batch) Crowded() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.forks.peak
}

func (b *Batch) notify() { b.changed.Ring() }
