package engine

import (
	"fmt"

	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/run/sched"
)

// fall sends the host to the nearest rescue, or else out of the run.
func (c *cursor) fall() flow {
	if !c.rescuable() && c.errand == nil {
		c.batch.lose(c.host)
	}
	return failed
}

// rescuable reports whether a block would catch the host's failure.
func (c *cursor) rescuable() bool { return c.rescuers > 0 && !c.refused }

// settle is the end of a task under any_errors_fatal. A host that failed makes it
// everyone's failure. The others stop once more while still inside the task's
// blocks, so that the right rescue gets them.
func (c *cursor) settle(f *frame, step sched.Step, t *playbook.Task, next flow) flow {
	switch next {
	case failed, unreachable:
		c.seat.FailAll()
		c.batch.fate.makeFatal()
	case onward:
		return c.enter(f, t, c.joint(step.Child(settlePart)))
	}
	return next
}

// lose takes a host that failed out of the run.
func (b *batch) lose(h *host) {
	if h.health() == failed {
		return
	}
	b.run.setHealth(h, failed)
	b.fate.change(func(f *fate) { f.failures++ })
}

// checkLimit ends the batch if too many of its hosts have failed, the last of them at a step. It
// is for a failed host that is through its always blocks, so that the limit does not cost it its clean-up.
func (b *batch) checkLimit(at sched.Step) {
	now, size := b.fate.get(), len(b.hosts.members)
	switch {
	case float64(now.failures)/float64(size) > b.play.maxFail/100:
		b.fate.end(tooManyFailed, fmt.Sprintf("%d of %d hosts failed, more than max_fail_percentage allows", now.failures, size))
	case now.fatal && b.sched.WindsUp:
		// The hosts that the strategy holds back could only fail in turn. The others go through their always.
		b.fate.end(tooManyFailed, "a failure was fatal to every host")
		b.sched.Retire()
		return
	default:
		return
	}
	switch {
	case !b.play.forceHandlers:
		b.sched.Halt(at)
	case b.sched.WindsUp:
		// The strategy is to send no more hosts on, so those that it held back run only their handlers.
		b.cutoff.Store(new(sched.Step))
		b.sched.Loosen()
	default:
		b.cutoff.CompareAndSwap(nil, &at)
	}
}

// clearErrors forgets the batch's failures. A host that is still in an always goes on
// after it, and other failed hosts take part again from the next play on.
func (b *batch) clearErrors() {
	b.fate.change(func(f *fate) {
		f.failures, f.clears = 0, f.clears+1
		for _, h := range b.hosts.members {
			if h.health() != onward {
				b.run.setHealth(h, onward)
			}
		}
	})
}

// awaitClear holds an unreachable host until the others are through the play. If
// they ran clear_host_errors it then goes on after its task, as in Ansible.
func (c *cursor) awaitClear() flow {
	if c.errand != nil || !c.play.lockstep() || c.seat.Enter(sched.Stop{Step: afterPlay}) != nil || c.host.health() != onward {
		return unreachable
	}
	return onward
}
