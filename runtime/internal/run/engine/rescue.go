package engine

import (
	"cmp"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// rescue runs a block's rescue. As in Ansible, when a run_once task of the block's
// own failed, that is only for the host that ran it: for the others the block fails.
func (c *cursor) rescue(f *frame, step sched.Step, b *playbook.Block) flow {
	followed := c.followed
	if c.followed = nil; !slices.Contains(b.Body, followed) {
		return c.tasks(f, step, b.Rescue)
	}
	c.run.warn(problem.At(followed.Pos, "this run_once task failed, and its block rescues only the host that ran it: for the others the block fails").
		Fix("to rescue every host, put the task in a block of its own inside this one").Error())
	return c.fall()
}

// explainFailure tells a rescue what it is rescuing.
func (c *cursor) explainFailure(f *frame, t *playbook.Task, out *task.Outcome) {
	if c.rescuers == 0 {
		return
	}
	e, _ := c.evaluator(f)
	e = e.Anew() // a fault in the scope may be what is being rescued
	update := vars.Update{Set: vars.Layer{
		"ansible_failed_task":   {Value: lang.Dict(c.portrait(e, f.keywords, t).Set("no_log", out.NoLog)), Pos: t.Pos},
		"ansible_failed_result": {Value: lang.Dict(out.Register), Pos: t.Pos},
	}}
	if out.Secret {
		update.Conceal()
	}
	c.host.Apply(update)
}

// portrait shows a task as a dict of its keywords, by Ansible's names and with its defaults.
func (c *cursor) portrait(e task.Evaluator, k *playbook.Keywords, t *playbook.Task) value.Dict {
	action, resolved, args := "block", any(nil), value.Dict{}
	if a := t.Action; a != nil {
		action, resolved, args = cmp.Or(a.Written, a.Name), c.run.project.Actions.FullName(a), writtenArguments(a)
	}
	var own value.Dict
	for name := range t.Vars.Names() {
		own = own.Set(name, t.Vars[name].Value)
	}
	s, loop, retry := c.run.project.Settings, cmp.Or(t.Loop, &playbook.Loop{}), cmp.Or(t.Retry, &playbook.Retry{})
	described := value.DictOf("name", title(e, t.Name), "action", action, "_resolved_action", resolved,
		"register", orNone(t.Register), "loop_with", orNone(loop.With), "collections", value.Strings(k.Collections), "debugger", nil,
		"when", sources(k.When), "changed_when", sources(t.ChangedWhen), "failed_when", sources(t.FailedWhen), "until", sources(retry.Until))
	// Few rescues read more than the name, so the rest waits until it is read.
	set := func(name string, v, unset any) {
		described = described.Set(name, lang.Deferred(func() (any, error) {
			if v := harmless(e, v); v != nil {
				return v, nil
			}
			return unset, nil
		}))
	}
	for name, v := range value.DictOf(
		"args", lang.Dict(args), "vars", lang.Dict(own), "tags", lang.List(k.Tags), "environment", lang.List(k.Environment),
		"module_defaults", moduleDefaults(k), "loop", loop.Items, "loop_control", loopControl(loop), "retries", retry.Retries,
		"notify", k.Notify, "port", k.Port, "run_once", k.RunOnce, "delegate_to", k.DelegateTo, "delegate_facts", k.DelegateFacts,
		"ignore_errors", k.IgnoreErrors, "ignore_unreachable", k.IgnoreUnreachable, "become_exe", k.BecomeExe, "become_flags", k.BecomeFlags,
		"become_user", k.BecomeUser,
	).All() {
		set(value.Str(name), v, nil)
	}
	set("any_errors_fatal", k.AnyErrorsFatal, s.AnyErrorsFatal)
	set("async", t.Async, 0)
	set("async_val", t.Async, 0)
	set("become", k.Become, s.Become)
	set("become_method", k.BecomeMethod, s.BecomeMethod)
	set("check_mode", k.CheckMode, c.run.options.Check)
	set("connection", k.Connection, s.Connection)
	set("delay", retry.Delay, 5.0)
	set("diff", k.Diff, c.run.options.Diff)
	set("poll", t.Poll, s.PollInterval)
	set("remote_user", k.RemoteUser, orNone(s.RemoteUser))
	set("throttle", k.Throttle, 0)
	set("timeout", k.Timeout, int(s.TaskTimeout.Seconds()))
	return described
}

func writtenArguments(a *playbook.Action) (args value.Dict) {
	for _, given := range a.Args {
		d, _ := lang.Parts(given).(value.Dict)
		args = args.Merge(d)
	}
	if line, ok := args.Get(a.FreeForm); ok {
		return value.DictOf("_raw_params", line).Merge(args.Delete(a.FreeForm))
	}
	return args
}

func moduleDefaults(k *playbook.Keywords) any {
	list := []any{}
	for _, d := range k.ModuleDefaults {
		list = append(list, lang.Dict(value.DictOf(d.Action, d.Args)))
	}
	return lang.List(list)
}

func loopControl(l *playbook.Loop) any {
	return lang.Dict(value.DictOf(
		"loop_var", cmp.Or[any](l.Var, "item"), "index_var", l.IndexVar, "label", l.Label, "pause", cmp.Or[any](l.Pause, 0.0),
		"extended", l.Extended, "extended_allitems", cmp.Or[any](l.ExtendedAllItems, true), "break_when", sources(l.BreakWhen)))
}

func orNone(text string) any {
	if text == "" {
		return nil
	}
	return text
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
