package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// try runs a task, and again each time that the strategy holds the host and then sends
// it on. The flow is ended if the host is to go no further, not even to an always.
//
// A run-once task is never held: the hosts that wait for its result would wait for ever.
func (c *cursor) try(work *task.Work, once bool) (*task.Outcome, flow) {
	holds := !once && (c.seat.Holds(abi.Failed) || c.seat.Holds(abi.Unreachable))
	if !holds && c.errand == nil || work.Entry.Replayed() {
		return c.run.runner.Run(c.ctx, work), onward
	}
	all := &tries{Entry: work.Entry, items: map[int]*triedItem{}}
	work.Entry = all
	for {
		out := c.run.runner.Run(c.ctx, work)
		if c.errand != nil {
			c.errand.Unknown = all.unknown && out.Broken()
		}
		outcome := outcomes[out.Status]
		if !out.Broken() || !c.seat.Holds(outcome) || outcome == abi.Failed && c.rescuers > 0 || c.run.runner.Stopping.Err() != nil {
			return out, onward
		}
		c.play.decide(event.DecisionHold, mishap(out), c.host.Name)
		switch err := c.seat.Hold(outcome, all.unknown); {
		case errors.Is(err, sched.ErrHalted):
			return out, ended
		case err != nil:
			return out, onward
		}
		c.play.decide(event.DecisionRetry, work.Info.Name, c.host.Name)
		c.track.Retry(all.forgetFailures())
	}
}

func mishap(out *task.Outcome) string {
	text := fmt.Sprintf("%s at %q", out.Status, out.Task.Name)
	if msg, ok := out.Values.At("msg").(string); ok && !out.Secret {
		text += ": " + msg
	}
	return text
}

// tries is the entry of a task that may be run again. As in a resumed run, the items that
// succeeded are then only computed again, and a change that a failed one made is not lost.
type tries struct {
	task.Entry

	mu      sync.Mutex
	items   map[int]*triedItem
	unknown bool // the connection broke after an action was sent
}

type triedItem struct {
	acts    []actResult // by attempt
	settled bool        // it has succeeded
	owed    bool        // an earlier try may have changed something
}

type actResult struct {
	values value.Dict
	err    error
}

func (t *tries) item(n int) *triedItem {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.items[n] == nil {
		t.items[n] = new(triedItem)
	}
	return t.items[n]
}

func (t *tries) Act(ctx context.Context, a task.Act, perform task.Perform) (value.Dict, error) {
	item := t.item(a.Item)
	if item.settled && a.Attempt < len(item.acts) {
		return item.acts[a.Attempt].values, item.acts[a.Attempt].err
	}
	owe := func(values value.Dict, err error) (value.Dict, error) {
		if err == nil && item.owed && a.Notifies {
			values = values.Set("changed", true)
		}
		return values, err
	}
	// A world records what is performed, and may also answer without performing it.
	values, err := owe(t.Entry.Act(ctx, a, func(ctx context.Context) (value.Dict, error) { return owe(perform(ctx)) }))
	item.acts = append(item.acts, actResult{values, err})
	if severed(err) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.unknown = true
	}
	return values, err
}

func severed(err error) bool {
	lost, ok := errors.AsType[*transport.UnreachableError](err)
	return ok && lost.Started
}

func (t *tries) EndItem(n int, label any, r event.Result, cut bool) (news bool) {
	item := t.item(n)
	if item.settled && r.Status < event.Failed {
		return false
	}
	item.settled = r.Status < event.Failed
	return t.Entry.EndItem(n, label, r, cut)
}

// forgetFailures prepares the next try, and returns how many actions it is to replace.
func (t *tries) forgetFailures() (acts int) {
	t.unknown = false
	for _, item := range t.items {
		if item.settled {
			continue
		}
		for _, a := range item.acts {
			item.owed = item.owed || severed(a.err) || errors.Is(a.err, task.ErrTimedOut) || value.Truthy(a.values.At("changed"))
		}
		acts, item.acts = acts+len(item.acts), nil
	}
	return acts
}
