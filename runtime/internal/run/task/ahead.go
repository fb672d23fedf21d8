package task

import (
	"context"
	"iter"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/target/ahead"
	"github.com/drover-run/drover/transport"
)

// This file puts every action through the run's [ahead.Reader].

// readingAhead returns perform as it is to be carried out. Only a plugin that runs in the
// foreground tells its looks from its changes. Any other action disturbs throughout.
func (x *execution) readingAhead(a Act, perform Perform) Perform {
	reader := x.runner.Ahead
	return func(ctx context.Context) (values value.Dict, err error) {
		if a.Task == nil || a.Async || x.bridged || a.Reach() != nil {
			reader.Disturb(x.work.Host.Name, func() {
				values, err = perform(ctx)
				x.noteJob(values)
			})
			return values, err
		}
		call := x.call(a.Task)
		call.Later = x.later
		reader.Act(ctx, call, func(ctx context.Context, target hostfuncs.Target) {
			a.Task.Target = target
			values, err = perform(ctx)
		})
		a.Task.Target = call.Target
		return values, err
	}
}

// call describes the execution to the reader. Only built-in actions are known to bear being
// begun again, so a stranger's is never given an earlier answer.
func (x *execution) call(task *hostfuncs.Task) *ahead.Call {
	return &ahead.Call{
		Host: x.work.Host.Name, Task: x.work.Keywords, Delegate: x.delegate, Target: task.Target, Env: task.Env,
		Fresh: x.work.Task.Retry != nil || x.has(trait.GathersFacts) || x.builtin() == nil,
	}
}

// leads reports whether other hosts may go by what the work sees: it waits for some state,
// even if that is there at its first try, or it may stand for its whole batch.
func (w *Work) leads() bool {
	return w.Task.Retry != nil || w.Keywords.RunOnce != nil && w.Keywords.RunOnce != false
}

// builtin returns the execution's plugin, or nil unless that is one of drover's own.
func (x *execution) builtin() *hostfuncs.Action {
	if plugin, ok := x.runner.Plugins.Action(x.work.Task.Action.Name); ok && plugin.Builtin() {
		return plugin
	}
	return nil
}

// noteJob tells the reader of the async job that a result is about, if any.
func (x *execution) noteJob(values value.Dict) {
	if id, ok := values.At("ansible_job_id").(string); ok && values.Has("finished") {
		x.runner.Ahead.Job(id, !value.Truthy(values.At("finished")))
	}
}

// later scouts the rest of the execution's loop, and then the tasks that follow.
func (x *execution) later(ctx context.Context) iter.Seq2[*ahead.Call, []transport.Op] {
	return func(yield func(*ahead.Call, []transport.Op) bool) {
		s := newScout(ctx, x.runner, func(x *execution, task *hostfuncs.Task, ops []transport.Op) bool {
			call := x.call(task)
			return !call.Fresh && yield(call, ops)
		})
		if x.item.Looped() && !s.items(x.work, x.item.of, x.item.Index+1) {
			return
		}
		for work := range x.work.Place.Later(s.ctx) {
			if !s.task(work) {
				return
			}
		}
	}
}

// Early logs in for work that waits only for a fork, and reads ahead for it. It does nothing
// unless a dry run shows that the work would use its own host: forks also spare a delegate
// that many hosts share.
func (r *Runner) Early(ctx context.Context, work *Work) {
	s := newScout(ctx, r, func(x *execution, task *hostfuncs.Task, ops []transport.Op) bool {
		if call := x.call(task); call.Delegate == "" {
			call.Later = x.later
			r.Ahead.Early(ctx, call, ops)
		}
		return false
	})
	s.certain = true
	s.task(work)
}
