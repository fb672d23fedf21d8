package engine

import (
	"cmp"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

func metaAction(t *playbook.Task) string {
	action := argument(t, "action")
	return value.Str(cmp.Or(written(action), action))
}

// meta carries out a meta task whose condition held.
func (c *cursor) meta(f *frame, step sched.Step, action string) flow {
	switch action {
	case "noop", "reset_connection": // package task has reset it
	case "flush_handlers":
		if f.handler {
			c.batch.abort(problem.At(f.pos, "flush_handlers cannot be used as a handler"))
			return ended
		}
		return c.flush(step.Child(innerPart))
	case "clear_facts":
		c.clearFacts()
	case "clear_host_errors":
		c.batch.clearErrors()
	case "refresh_inventory":
		if err := c.batch.refresh(c.ctx); err != nil {
			c.batch.abort(problem.Locate(f.pos, err))
			return ended
		}
	case "end_role":
		if f.role == nil || f.handler {
			c.batch.abort(problem.At(f.pos, "Cannot execute 'end_role' from outside of a role").Fix("use end_host or end_play"))
			return ended
		}
		return roleEnded
	case "end_host":
		if c.errand == nil {
			c.play.leave(c.host)
		}
		return ended
	case "end_batch":
		c.batch.halt(endBatch, "")
		return ended
	case "end_play":
		c.batch.halt(endPlay, "")
		return ended
	default:
		c.batch.abort(problem.At(f.pos, "invalid meta action requested: %s", action).Fix("write its name out: it cannot be a template"))
		return ended
	}
	return onward
}

// clearFacts clears those of the whole batch, if the task runs once for it.
func (c *cursor) clearFacts() {
	if !c.play.dialect.ClearsAllFacts || !c.play.lockstep() {
		c.run.hosts.cache.Clear(c.host.Name)
		return
	}
	for _, h := range c.batch.hosts.members {
		c.run.hosts.cache.Clear(h.Name)
	}
}

// explainMeta says what a meta task did, in Ansible's words, which scripts look for.
func (c *cursor) explainMeta(action string, out *task.Outcome) {
	said := map[string]string{
		"end_play": "ending play", "end_batch": "ending batch", "end_host": "ending play for " + c.host.Name,
		"flush_handlers": "triggered running handlers for " + c.host.Name, "clear_facts": "facts cleared",
		"clear_host_errors": "cleared host errors", "refresh_inventory": "inventory successfully refreshed",
		"reset_connection": "reset connection",
	}[action]
	if out.Status == event.Skipped {
		said = action + " conditional evaluated to False"
		if action == "end_host" {
			said += ", continuing execution for " + c.host.Name
		}
		out.Values = out.Values.Set("skip_reason", said)
	}
	out.Values = out.Values.Set("msg", cmp.Or(said, action))
}
