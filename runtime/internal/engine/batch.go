package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/sched"
	"github.com/drover-run/drover/runtime/internal/world"
	"github.com/drover-run/drover/sdk/abi"
)

// An ending is why a batch ended. Each outranks those before it, and from
// tooManyFailed on, the playbook ends too.
type ending uint8

const (
	finished ending = iota
	endBatch
	endPlay
	tooManyFailed
	stopped // by the strategy, the operator or a fault
)

// A batch is the hosts that go through a play together.
type batch struct {
	*play
	sched   *sched.Batch
	hosts   *roster
	cursors []*cursor // of the hosts that had not failed before

	listed  atomic.Pointer[roster] // ansible_play_hosts: the play's, and those of add_host
	pardons atomic.Uint32          // counts the runs of clear_host_errors
	// cutoff is the step after which only handlers run, once too many hosts have
	// failed under force_handlers.
	cutoff atomic.Pointer[sched.Step]

	mu       sync.Mutex
	ending   ending
	reason   string
	fault    error
	failures int
	fatal    bool // one host's failure was made everyone's
	meetings meetings
}

func (p *play) newBatch(hosts []*host) *batch {
	b := &batch{play: p, hosts: newRoster(hosts)}
	b.listed.Store(p.hosts)
	var active []string
	for _, h := range hosts {
		if h.health() == onward {
			active = append(active, h.Name)
			b.cursors = append(b.cursors, &cursor{batch: b, host: h, startAt: p.startAt})
		} else {
			p.leave(h)
		}
	}
	b.sched = sched.New(len(b.cursors), p.forks, p.options.World.Schedule(active))
	return b
}

func (b *batch) run(ctx context.Context) ending {
	if len(b.cursors) == 0 {
		return finished
	}
	interrupt := func() { b.halt(stopped, "") }
	defer context.AfterFunc(b.runner.Stopping, interrupt)()

	// What a strategy reads is never replayed, so that its gates are real each time.
	guest := &rollout{batch: b, Batch: b.sched}
	err := b.sched.Run(b.runner.Stopping,
		func() (sched.Strategy, error) { return guest.start(world.Unrecorded(ctx)) },
		func(seat *sched.Host) abi.HostOutcome { return b.cursors[seat.Index()].walk(ctx, seat) })
	if b.runner.Stopping.Err() != nil {
		interrupt()
	} else if err != nil {
		b.abort(problem.Locate(b.Pos, err))
	}
	if b.Settings.Forks == 0 && !b.native {
		b.crowd = max(b.crowd, b.sched.Crowded())
	}
	return b.conclude()
}

func (b *batch) conclude() ending {
	b.mu.Lock()
	defer b.mu.Unlock()
	out := 0
	var untouched []string
	for _, c := range b.cursors {
		if c.host.health() != onward {
			out++
		}
		if c.at == "" {
			untouched = append(untouched, c.host.Name)
		}
	}
	switch {
	case b.ending >= tooManyFailed:
		later := b.play.hosts.members[slices.Index(b.play.hosts.members, b.hosts.members[0])+len(b.hosts.members):]
		b.emit(event.Halted{Reason: b.reason, Untouched: append(untouched, names(later)...)})
	case b.fatal && out == len(b.cursors):
		b.emit(event.Halted{Reason: "a failure was fatal to every host"})
		return tooManyFailed
	case out == len(b.hosts.members):
		return tooManyFailed
	}
	return b.ending
}

// halt starts no further task.
func (b *batch) halt(why ending, reason string) {
	b.end(why, reason)
	b.sched.Halt("")
}

// end records why the batch ends.
func (b *batch) end(why ending, reason string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if why > b.ending {
		b.ending, b.reason = why, cmp.Or(reason, "the run was interrupted")
	}
}

// abort ends the run for a fault that is not one host's.
func (b *batch) abort(fault error) {
	b.mu.Lock()
	if b.fault == nil {
		b.fault = fault
	}
	b.mu.Unlock()
	b.halt(stopped, "the run cannot go on")
}

// list counts what add_host added among the play's hosts, as Ansible does whatever
// the play's pattern, though no task of this play runs there.
func (b *batch) list(added []string) {
	if len(added) == 0 || b.native {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	members := slices.Clip(b.listed.Load().members)
	known := make(map[*host]bool, len(members))
	for _, h := range members {
		known[h] = true
	}
	for _, name := range added {
		if h := b.host(name); !known[h] {
			members, known[h] = append(members, h), true
		}
	}
	b.listed.Store(newRoster(members))
}

// refresh reads the inventory again. A host that the play's pattern no longer means
// leaves the play. One that it means now is listed, but takes no task of this play.
func (b *batch) refresh(ctx context.Context) error {
	if err := b.Inventory.Refresh(ctx); err != nil {
		return err
	}
	matched, err := b.Inventory.Match(b.pattern)
	if err != nil {
		return err
	}
	meant, names := make(map[*host]bool, len(matched)), make([]string, len(matched))
	for i, h := range matched {
		meant[b.host(h.Name)], names[i] = true, h.Name
	}
	var stay []*host
	for _, h := range b.listed.Load().members {
		if meant[h] {
			stay = append(stay, h)
		} else {
			b.leave(h)
		}
	}
	b.listed.Store(newRoster(stay))
	b.list(names)
	return nil
}
