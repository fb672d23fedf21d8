package task

import (
	"context"
	"errors"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/journal"
	"github.com/drover-run/drover/runtime/internal/secret"
	"github.com/drover-run/drover/runtime/internal/world"
)

// outside sends an action's work through the journal and the run's seam. The caller
// gives a's Args and Task, and says if it is Fleeting.
func (c *call) outside(a journal.Act, perform func(context.Context) (value.Dict, error)) (value.Dict, error) {
	t := c.work.Task
	a.Item, a.Attempt, a.Args = c.item.number(), c.attempt, append(a.Args, t.Action.Name, c.delegate, c.check)
	a.Registers, a.Judged = t.Register != "", len(t.FailedWhen) > 0 || t.Retry != nil
	a.Notifies = c.work.Keywords.Notify != nil

	id := world.Call{Task: c.work.Info, Host: c.work.Host.Name, Item: c.item.Index, Attempt: c.attempt}
	return c.work.Entry.Act(c.Context, a, func(ctx context.Context) (value.Dict, error) {
		values, err := c.runner.World.Act(ctx, id, perform)
		if errors.Is(context.Cause(ctx), world.ErrTimedOut) && (err != nil || value.Truthy(values.At("failed"))) {
			err = world.ErrTimedOut
		}
		return values, problem.Locate(c.Pos, err)
	})
}

// hidden reports whether the task has no_log, which makes its results secrets. If
// that can't be evaluated, hiding is the safe mistake.
func (c *call) hidden() (bool, error) {
	e := c.Evaluator
	e.Err = nil
	noLog := e.Bool("no_log", c.work.Keywords.NoLog, c.runner.Settings.NoLog) || e.Err != nil
	if noLog {
		secret.Touch(c.Context)
	}
	return noLog, e.Err
}

// cutShort reports whether a result is a failure only because the run is stopping.
func (r *Runner) cutShort(ctx context.Context, res *result) bool {
	if !res.failed() || r.Stopping.Err() == nil {
		return false
	}
	return ctx.Err() != nil || errors.Is(res.cause, context.Cause(r.Stopping)) || errors.Is(res.cause, context.Canceled)
}

// wait sleeps between a task's tries or items, unless the task is only replayed.
func (r *Runner) wait(work *Work, d time.Duration) error {
	if work.Entry.Replayed() {
		return context.Cause(r.Stopping)
	}
	return r.World.Sleep(r.Stopping, d)
}

// tell emits an event about a task, unless the task is only replayed.
func (r *Runner) tell(work *Work, e event.Event) {
	if !work.Entry.Replayed() {
		r.Emit(e)
	}
}

// warn tells of something about the task that does not fail it.
func (c *call) warn(err error) {
	c.runner.tell(c.work, event.Message{Level: event.Warning, Text: problem.Locate(c.Pos, err).Error()})
}
