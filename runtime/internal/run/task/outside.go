package task

import (
	"context"
	"errors"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
)

// outside sends an action's work through the world. The caller fills in what only it
// knows of a.
func (x *execution) outside(a Act, perform Perform) (value.Dict, error) {
	t := x.work.Task
	a.Item, a.Attempt, a.Args = x.item.number(), x.attempt, append(a.Args, t.Action.Name, x.delegate, x.check)
	a.Registers, a.Judged = t.ReadsResult(), len(t.FailedWhen) > 0 || t.Retry != nil
	a.Notifies, a.Python, a.Insists = x.work.Keywords.Notify != nil, x.bridged, x.insists
	a.Undiffed = a.Task != nil && x.work.Keywords.Diff != nil && !a.Task.Diff
	values, err := x.work.Entry.Act(x.ctx, a, x.readingAhead(a, perform))
	x.noteJob(values) // a replayed one may be running still
	return values, err
}

// fault returns what the world makes of the error, if any, from evaluating a part of the task.
func (x *execution) fault(part Part, err error) error {
	if err == nil {
		return nil
	}
	return x.work.Entry.Fault(Fault{Item: x.item.number(), Part: part, Cause: err, Args: x.knownArguments, Target: x.anyTarget, NoLog: func() bool {
		noLog, _ := x.hidden()
		return noLog
	}})
}

// given returns the result that the world gives for the whole task, or nil.
func (r *Runner) given(ctx context.Context, work *Work) *result {
	values, given, err := work.Entry.Result(ctx)
	if !given && err == nil {
		return nil
	}
	res := &result{values: values}
	if err != nil {
		res = failure(err)
	}
	res.complete()
	return r.newExecution(ctx, work, work.Scope, Item{}).settle(res)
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
func (x *execution) warn(err error) {
	x.runner.tell(x.work, event.Message{Level: event.Warning, Text: problem.Locate(x.work.Task.Pos, err).Error()})
}
