package engine

import (
	"cmp"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/playbook"
	"github.com/drover-run/drover/runtime/internal/sched"
	"github.com/drover-run/drover/runtime/internal/task"
	"github.com/drover-run/drover/runtime/internal/vars"
)

// rescue runs a block's rescue. As in Ansible, when a run_once task of the block's
// own failed, that is only for the host that ran it: for the others the block fails.
func (c *cursor) rescue(f *frame, step sched.Step, b *playbook.Block) flow {
	followed := c.followed
	if c.followed = nil; !slices.Contains(b.Body, followed) {
		return c.tasks(f, step, b.Rescue)
	}
	c.warn(problem.At(followed.Pos, "this run_once task failed, and its block rescues only the host that ran it: for the others the block fails").
		Fix("to rescue every host, put the task in a block of its own inside this one").Error())
	return c.fall()
}

// explainFailure tells a rescue what it is rescuing.
func (c *cursor) explainFailure(f *frame, t *playbook.Task, out *task.Outcome) {
	if c.rescuers == 0 {
		return
	}
	e, _ := c.evaluator(f)
	e.Err = nil
	update := vars.Update{Set: vars.Layer{
		"ansible_failed_task":   {Value: lang.Dict(portrait(e, &f.keywords, t).Set("no_log", out.NoLog)), Pos: t.Pos},
		"ansible_failed_result": {Value: lang.Dict(out.Register), Pos: t.Pos},
	}}
	if out.Secret {
		update.Conceal()
	}
	c.host.Apply(update)
}

// portrait shows a task as a dict of its keywords.
func portrait(e task.Evaluator, k *playbook.Keywords, t *playbook.Task) value.Dict {
	action, args := "block", value.Dict{}
	if t.Action != nil {
		action = cmp.Or(t.Action.Written, t.Action.Name)
		for _, given := range t.Action.Args {
			d, _ := lang.Parts(given).(value.Dict)
			args = args.Merge(d)
		}
	}
	var register, loop any
	if t.Register != "" {
		register = t.Register
	}
	if t.Loop != nil {
		loop = t.Loop.Items
	}
	described := value.DictOf("name", title(e, t.Name), "action", action, "register", register,
		"when", sources(k.When), "changed_when", sources(t.ChangedWhen), "failed_when", sources(t.FailedWhen))
	for name, v := range value.DictOf(
		"args", lang.Dict(args), "loop", loop, "tags", lang.List(k.Tags), "environment", lang.List(k.Environment),
		"become", k.Become, "become_user", k.BecomeUser, "connection", k.Connection, "remote_user", k.RemoteUser,
		"delegate_to", k.DelegateTo, "run_once", k.RunOnce, "notify", k.Notify,
	).All() {
		described = described.Set(name, lang.Deferred(func() (any, error) { return harmless(e, v), nil }))
	}
	return described
}

func sources(conditions []any) []any {
	list := make([]any, len(conditions))
	for i, condition := range conditions {
		if list[i] = condition; !lang.Constant(condition) {
			list[i] = written(condition)
		}
	}
	return list
}

// harmless evaluates v where the task stood. A part that can't be, which may be
// why the task failed, stays as it was written.
func harmless(e task.Evaluator, v any) any {
	switch parts := lang.Parts(v).(type) {
	case []any:
		list := make([]any, len(parts))
		for i, part := range parts {
			list[i] = harmless(e, part)
		}
		return list
	case value.Dict:
		for key, part := range parts.All() {
			parts = parts.Set(key, harmless(e, part))
		}
		return parts
	}
	if evaluated := e.Value(v); e.Err == nil {
		return evaluated
	}
	return written(v)
}

// written returns a template's text, and nil for what has none to show.
func written(v any) any {
	if t, ok := v.(*lang.Template); ok {
		return t.Source()
	}
	return nil
}
