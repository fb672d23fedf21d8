package engine

import (
	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/sdk/abi"
)

// An errand is a handler that a strategy runs on one host. It has a cursor of its own, so
// the host may be anywhere in the play, or past it, and keeps its pending handlers.
type errand struct {
	hostfuncs.Handled
	ran map[*handler]bool
}

// first reports whether h has yet to run in this errand.
func (e *errand) first(h *handler) bool {
	was := e.ran[h]
	e.ran[h] = true
	return !was
}

func (r *rollout) RunHandler(name string, hosts []int) []hostfuncs.Handled {
	b, crew := r.batch, new(party)
	for _, index := range hosts {
		crew.cursors = append(crew.cursors, &cursor{
			run: b.run, play: b.play, batch: b, party: crew, host: r.host(index), rank: r.place(index),
			errand:  &errand{Handled: hostfuncs.Handled{Outcome: abi.Ended}, ran: map[*handler]bool{}},
			pending: pendingHandlers{names: map[string]bool{name: true}},
		})
	}
	r.Decide(event.DecisionHandler, name, hosts)
	step := afterPlay.Child(int(r.errands.Add(1)))
	r.Errands(hosts, b.run.world.Schedule(r.names(hosts)).Watch, func(seat *sched.Host) {
		c := crew.cursors[seat.Index()]
		c.seat = seat
		c.ctx, c.track = b.run.world.Errand(r.ctx, c.host.Name)
		c.runErrand(step)
	})
	handled := make([]hostfuncs.Handled, len(hosts))
	for i, c := range crew.cursors {
		handled[i] = c.errand.Handled
	}
	return handled
}

// runErrand runs the pending handler, and those that it notifies in turn, each once.
func (c *cursor) runErrand(step sched.Step) {
	defer c.shared.close(c.host)
	c.errand.Outcome = abi.Skipped
	for round := 0; len(c.pending.names)+len(c.pending.due) > 0; round++ {
		if next := c.flush(step.Child(round)); next != onward {
			c.errand.Outcome = [...]abi.HostOutcome{failed: abi.Failed, unreachable: abi.Unreachable, ended: abi.Ended}[min(next, ended)]
			return
		}
	}
}

// noteErrand takes in the outcome of one of an errand's tasks.
func (c *cursor) noteErrand(f *frame, out *task.Outcome) {
	if out.Status == event.Skipped {
		return
	}
	e := c.errand
	if out.Status == event.Changed {
		e.Outcome = abi.Changed
	} else if e.Outcome == abi.Skipped {
		e.Outcome = abi.OK
	}
	if e.Result = (value.Dict{}); !out.Secret && !out.NoLog {
		e.Result, _ = c.run.project.Reader.Secrets().Result(out.Values)
	}
	c.keep(f, c.host.Name, out.Update, out.Secret)
	for delegate, update := range out.Delegated {
		c.keep(f, delegate.Name, *update, out.Secret)
	}
}

// keep gives the ledger what an errand has set on a host.
func (c *cursor) keep(f *frame, host string, u vars.Update, secret bool) {
	g := Gain{Facts: u.Facts, Secret: secret}
	e, _ := c.evaluator(f)
	for name := range u.Set.Names() {
		g.Set = g.Set.Set(name, harmless(e.Anew(), u.Set[name].Value))
	}
	if g.Set.Len()+g.Facts.Len() > 0 {
		c.run.world.Keep(host, g)
	}
}

// regain gives the host what errands had given it by now, before the run was resumed.
func (c *cursor) regain() {
	for _, g := range c.track.Regain() {
		u := vars.Update{Facts: g.Facts}
		for name, v := range g.Set.All() {
			u.Set.Put(value.Str(name), vars.Var{Value: v, Pos: c.play.written.Pos})
		}
		if g.Secret {
			u.Conceal()
		}
		c.host.Apply(u)
	}
}
