package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/sdk/abi"
)

// A batch is the hosts that go through a play together.
type batch struct {
	run     *run
	play    *play
	sched   *sched.Batch
	hosts   *roster
	party       // of the hosts that had not failed before
	number  int // from 1
	earlier int // how many of the play's able hosts are in the batches before it

	listed listing
	fate   sharedFate
	// cutoff is the step after which only handlers run, once too many hosts have
	// failed under force_handlers.
	cutoff atomic.Pointer[sched.Step]
}

// A party is the cursors that share run-once tasks and includes: a batch's, or an errand's.
type party struct {
	cursors  []*cursor
	meetings meetings
}

// A listing is ansible_play_hosts: the play's hosts, and those of add_host.
type listing struct {
	mu     sync.Mutex // held while a new roster is made
	roster atomic.Pointer[roster]
	known  map[*host]bool // its members, from the first add on
}

// change lists the hosts that edit makes of those listed so far, which it must leave as they are.
func (l *listing) change(edit func(members []*host) []*host) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.roster.Store(newRoster(edit(slices.Clip(l.roster.Load().members))))
	l.known = nil
}

// add lists those of hosts that are new, without copying the others each time.
func (l *listing) add(hosts []*host) {
	l.mu.Lock()
	defer l.mu.Unlock()
	old := l.roster.Load()
	next := &roster{members: old.members, all: old.all}
	if l.known == nil {
		l.known, next.members = map[*host]bool{}, slices.Clip(old.members) // the play has those too
		for _, h := range old.members {
			l.known[h] = true
		}
	}
	for _, h := range hosts {
		if !l.known[h] {
			next.members, next.all, l.known[h] = append(next.members, h), value.Append(next.all, h.Name), true
		}
	}
	l.roster.Store(next)
}

func (p *play) newBatch(number int, hosts []*host) *batch {
	b := &batch{run: p.run, play: p, hosts: newRoster(hosts), number: number, earlier: p.begun}
	b.listed.roster.Store(p.hosts)
	active := make([]string, 0, len(hosts))
	for i, h := range hosts {
		if h.health() == onward {
			active = append(active, h.Name)
			b.cursors = append(b.cursors, &cursor{run: p.run, play: p, batch: b, party: &b.party, host: h, rank: p.batched + i, startAt: p.startAt})
		} else {
			p.leave(h)
		}
	}
	p.batched, p.begun = p.batched+len(hosts), p.begun+len(active)
	b.sched = sched.New(len(b.cursors), p.forks, p.run.world.Schedule(active))
	b.meetings.batch = b
	return b
}

func (b *batch) runHosts(ctx context.Context) fate {
	if len(b.cursors) == 0 {
		return fate{}
	}
	interrupt := func() { b.halt(stopped, "") }
	defer context.AfterFunc(b.run.runner.Stopping, interrupt)()

	err := b.steer(ctx, b.play.checks(outside.Unrecorded(ctx)))
	if b.run.runner.Stopping.Err() != nil {
		interrupt()
	} else if err != nil {
		b.abort(problem.Locate(b.play.written.Pos, err))
	}
	if b.run.project.Settings.Forks == 0 && b.play.dialect.FewForks {
		b.run.crowd = max(b.run.crowd, b.sched.Crowded())
	}
	return b.conclude()
}

// steer has the play's strategy take the hosts through it.
func (b *batch) steer(ctx context.Context, check bool) error {
	s := b.run.world.Strategy(b.play.strategy)
	b.sched.WindsUp = s.Plugin.Declaration().WindsUp
	// What a strategy reads or runs is never replayed, so that its gates are real each time.
	guest := &rollout{Batch: b.sched, batch: b, ctx: outside.Unrecorded(ctx), gates: !s.Plugin.Declaration().Sliceable}
	err := b.sched.Run(b.run.runner.Stopping,
		func() (sched.Strategy, error) { return guest.start(s, check) },
		func(seat *sched.Host) abi.HostOutcome { return b.cursors[seat.Index()].walk(ctx, seat) })
	if p := b.play; p.memory.RolledBack && !b.run.stopped && (p.begun == len(p.able) || b.fate.get().ending == endPlay) {
		guest.Stop(rolledBackBefore, true)
	}
	return err
}

func (b *batch) conclude() fate {
	end, out := b.fate.get(), 0
	var untouched []string
	for _, c := range b.cursors {
		if c.host.health() != onward {
			out++
		}
		if b.play.untouched(c) {
			untouched = append(untouched, c.host.Name)
		}
	}
	switch {
	case end.ending >= tooManyFailed:
		later := b.play.hosts.members[slices.Index(b.play.hosts.members, b.hosts.members[0])+len(b.hosts.members):]
		b.run.emit(event.Halted{Reason: end.reason, Untouched: append(untouched, names(later)...)})
	case end.fatal && out == len(b.cursors):
		b.run.emit(event.Halted{Reason: "a failure was fatal to every host"})
		end.ending = tooManyFailed
	case out == len(b.hosts.members):
		end.ending = tooManyFailed
	}
	return end
}

// halt starts no further task.
func (b *batch) halt(why ending, reason string) {
	b.fate.end(why, reason)
	if why == stopped {
		b.sched.Close()
	} else {
		b.sched.Halt("")
	}
}

// abort ends the run for a fault that is not one host's.
func (b *batch) abort(fault error) {
	b.fate.change(func(f *fate) { f.fault = cmp.Or(f.fault, fault) })
	b.halt(stopped, "the run cannot go on")
}

// list counts what add_host added among the play's hosts, as Ansible does whatever
// the play's pattern, though no task of this play runs there.
func (b *batch) list(added []string) {
	if len(added) == 0 || !b.play.dialect.ListsAddedHosts {
		return
	}
	hosts := make([]*host, len(added))
	for i, name := range added {
		hosts[i] = b.run.hosts.get(name)
	}
	b.listed.add(hosts)
}

// refresh reads the inventory again. A host that the play's pattern no longer means
// leaves the play. One that it means now is listed, but takes no task of this play.
func (b *batch) refresh(ctx context.Context) error {
	if err := b.run.project.Inventory.Refresh(ctx); err != nil {
		return err
	}
	matched, err := b.run.project.Inventory.Match(b.play.pattern)
	if err != nil {
		return err
	}
	meant, names := make(map[*host]bool, len(matched)), make([]string, len(matched))
	for i, h := range matched {
		meant[b.run.hosts.get(h.Name)], names[i] = true, h.Name
	}
	b.listed.change(func(members []*host) (stay []*host) {
		for _, h := range members {
			if meant[h] {
				stay = append(stay, h)
			} else {
				b.play.leave(h)
			}
		}
		return stay
	})
	b.list(names)
	return nil
}
