package engine

import (
	"context"
	"iter"
	"slices"

	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// This file tells read-ahead what a host is about to do.

// maxLater bounds the tasks and blocks that one look down the play passes.
const maxLater = 512

// A remainder is what is left of a list of tasks that a cursor is in.
type remainder struct {
	frame *frame
	tasks []*playbook.Task
}

// foreseeable reports whether the host's tasks may be evaluated before their turn.
func (c *cursor) foreseeable(f *frame) bool {
	return !f.handler && c.startAt == nil && !c.play.hostlyFiles && !c.run.stepping.Load()
}

// Later yields the tasks that follow as the play is written, until that no longer tells.
func (s place) Later(ctx context.Context) iter.Seq[*task.Work] {
	c := s.cursor
	return func(yield func(*task.Work) bool) {
		passed := 0
		var walk func(*frame, []*playbook.Task) bool
		walk = func(outer *frame, list []*playbook.Task) bool {
			return !slices.ContainsFunc(list, func(t *playbook.Task) (stop bool) {
				f := outer.enter(t)
				switch passed++; {
				case passed > maxLater:
					return true
				case c.roles.done(f.role):
					return false
				case t.Block != nil:
					return t.Loop != nil || t.Retry != nil || !walk(f, t.Block.Body) || !walk(f, t.Block.Always)
				}
				work, selected := c.foresee(ctx, f, t)
				return selected && (f.keywords.RunOnce != nil || !yield(work))
			})
		}
		for _, rest := range slices.Backward(c.remainders) {
			if !c.foreseeable(s.frame) || !walk(rest.frame, rest.tasks) {
				return
			}
		}
	}
}

// foresee returns the work of a task whose turn has not come, and whether its tags select it.
func (c *cursor) foresee(ctx context.Context, f *frame, t *playbook.Task) (_ *task.Work, selected bool) {
	e, scope := c.evaluator(f)
	e.Context = ctx
	var marks playbook.TagMarks
	for _, written := range f.keywords.Tags {
		marks |= c.run.tags.Marks(e.Texts("tags", written))
	}
	return c.dryWork(f, t, scope), e.Err == nil && c.run.tags.Selects(marks)
}

func (c *cursor) dryWork(f *frame, t *playbook.Task, scope lang.Scope) *task.Work {
	return &task.Work{Task: t, Keywords: f.keywords, Host: c.host.Host, Scope: scope, Place: place{c, f}, Dialect: c.play.dialect}
}

// enterEarly is [cursor.enter], but a host that then waits only for a fork logs in and reads
// ahead meanwhile. A throttle, or a single fork, says that hosts are to take turns.
func (c *cursor) enterEarly(f *frame, t *playbook.Task, at sched.Stop) flow {
	reader := c.run.runner.Ahead
	if reader == nil || registry.IsCore(t.Action.Name) || at.Throttle.Limit > 0 || c.play.forks < 2 || !c.foreseeable(f) || c.track.Replaying() {
		return c.enter(f, t, at)
	}
	var finish func(next flow)
	c.seat.Queued = func() {
		if reader.Wants(c.host.Name) {
			finish = c.startEarly(f, t)
		}
	}
	next := c.enter(f, t, at)
	if c.seat.Queued = nil; finish != nil {
		finish(next)
	}
	return next
}

// startEarly works on a goroutine that has the cursor to itself until finish returns.
func (c *cursor) startEarly(f *frame, t *playbook.Task) (finish func(next flow)) {
	ctx, cancel := context.WithCancel(c.run.runner.Stopping)
	admitted, over := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(over)
		leave, seated := c.run.runner.Ahead.Seat(admitted)
		if !seated {
			return
		}
		defer leave()
		fate := c.batch.fate.get()
		ending := fate.ending != finished || fate.fatal || c.batch.cutoff.Load() != nil || c.play.hasLeft(c.host)
		if e, scope := c.evaluator(f); e.Err == nil && !ending {
			c.run.runner.Early(ctx, c.dryWork(f, t, scope))
		}
		<-admitted
	}()
	return func(next flow) {
		defer cancel()
		if close(admitted); next != onward {
			cancel()
		}
		<-over
	}
}
