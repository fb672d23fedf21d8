package engine

import (
	"cmp"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/run/sched"
)

// block runs a block, once for each item of its loop. F is the frame inside it.
func (c *cursor) block(f *frame, step sched.Step, t *playbook.Task) flow {
	if t.Loop != nil || t.Retry != nil {
		f = f.within(Nest{Task: t, Part: InRepeat})
	}
	if t.Loop == nil || c.startAt != nil && !contains(t, c.startAt) {
		return c.retryBlock(f, step, t)
	}
	if next := c.enter(f, t, sched.Stop{Step: step, Replay: c.track.Replaying()}); next != onward {
		return next
	}
	e, scope := c.evaluator(f)
	pause := e.Seconds("pause", t.Loop.Pause, 0)
	items, err := c.run.runner.Items(secret.Watch(c.ctx), t, scope)
	if lang.IsUndefined(err) {
		// The condition may be there to guard against exactly this.
		guard := e
		if hold, _ := guard.All(f.keywords.When); !hold && guard.Err == nil {
			return onward
		}
	}
	if err = cmp.Or(e.Err, err); err != nil {
		return c.failAt(f, step, t, err)
	}

	for i := range items.Len() {
		if i > 0 && pause > 0 && !c.rest(pause) {
			return ended
		}
		item := f.with(items.At(i).Layer(t.Pos))
		if next := c.retryBlock(item, step.Child(i), t); next != onward {
			return next
		}
		if len(t.Loop.BreakWhen) > 0 {
			e, _ := c.evaluator(item)
			if stop, _ := e.All(t.Loop.BreakWhen); e.Err != nil {
				return c.failAt(item, step.Child(i), t, e.Err)
			} else if stop {
				break
			}
		}
	}
	return onward
}

// retryBlock repeats a block, with its rescue and always, as until and retries say.
// A failure in any try but the last counts as rescued.
func (c *cursor) retryBlock(f *frame, step sched.Step, t *playbook.Task) flow {
	if t.Retry == nil || c.startAt != nil && !contains(t, c.startAt) {
		return c.parts(f, step, t.Block)
	}
	e, _ := c.evaluator(f)
	policy := e.Retries(t.Retry)
	if e.Err != nil {
		return c.failAt(f, step, t, e.Err)
	}
	for try := 0; ; try++ {
		last, ran := try == policy.Retries, c.ran
		next := c.catching(!last, func() flow { return c.parts(f, step.Child(try), t.Block) })
		if next > failed || next == failed && (last || c.refused) || next == onward && c.ran == ran {
			return next // a block whose tasks were all skipped has nothing to repeat
		}

		judge := step.Child(try).Child(judgePart)
		if next := c.enter(f, t, c.joint(judge)); next != onward {
			return next
		}
		e, _ := c.evaluator(f)
		switch {
		case next == onward && policy.Satisfied(&e, false):
			c.run.runner.Ahead.Forget() // other hosts may go by what it waited for
			return onward
		case e.Err != nil:
			return c.failAt(f, judge, t, e.Err)
		case last:
			return c.failAt(f, judge, t, problem.At(t.Pos, "the block's until was still false after %d tries", try+1))
		}
		if info := c.describe(e, f, judge, t); !c.track.Replaying() {
			c.run.emit(event.Retry{Left: policy.Retries - try, Result: event.Result{Task: info, Host: c.host.Name}})
		}
		if !c.rest(policy.Delay) {
			return ended
		}
	}
}

// rest waits without holding a fork, and reports whether the run goes on.
func (c *cursor) rest(d time.Duration) bool {
	if c.track.Replaying() {
		return true
	}
	var err error
	c.seat.Idle(func() { err = c.run.world.Sleep(c.run.runner.Stopping, d) })
	return err == nil
}

func (c *cursor) catching(catches bool, body func() flow) flow {
	if catches {
		c.rescuers++
		defer func() { c.rescuers-- }()
	}
	return body()
}

// parts runs a block's body, its rescue if that fails, and its always.
func (c *cursor) parts(f *frame, step sched.Step, b *playbook.Block) flow {
	rescues := c.selectsAny(f, b.Rescue) // one with nothing to run would only hide the failure
	body := f
	if rescues {
		body = f.within(Nest{Task: f.task, Part: InBody})
	}
	next := c.catching(rescues, func() flow { return c.tasks(body, step.Child(bodyPart), b.Body) })
	if next == failed && rescues && !c.refused {
		next = c.rescue(f.within(Nest{Task: f.task, Part: InRescue}), step.Child(rescuePart), b)
	}
	if next == onward || next == failed {
		clears := c.batch.fate.get().clears
		after := c.tasks(f, step.Child(alwaysPart), b.Always)
		if c.batch.fate.get().clears != clears {
			next = onward
		}
		if next == onward || after != roleEnded {
			next = max(next, after)
		}
	}

	if b.Role != nil && (next == onward || next == roleEnded) {
		c.roles.finish(f.role)
		return onward
	}
	return next
}

// contains reports whether a task is t, or written inside it.
func contains(t, wanted *playbook.Task) bool {
	for inner := range playbook.Walk([]*playbook.Task{t}) {
		if inner == wanted {
			return true
		}
	}
	return false
}
