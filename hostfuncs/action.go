package hostfuncs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/drover-run/drover/hostfuncs/internal/args"
	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/hostfuncs/internal/wire"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pystr"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// An Action is a plugin that a task can run.
type Action struct{ *plugin }

// Action returns the action that the module declares under name.
func (m *Module) Action(name string) *Action { return &Action{m.plugin(abi.Action, name)} }

// Run returns the result as Ansible's module would give it, failed or not. An
// error is a bad argument, the guest's fault, or what kept the target from
// answering, such as a [*transport.UnreachableError].
func (a *Action) Run(ctx context.Context, task Task) (value.Dict, error) {
	result, err := a.run(ctx, &task)
	if f, ok := errors.AsType[fatal](err); ok {
		err = f.error
	}
	if u, ok := errors.AsType[unchecked](err); ok {
		return value.DictOf("changed", false, "skipped", true, "msg", u.Cause.Error(), "warnings", []any{u.Error()}), nil
	}
	return result, err
}

// Arguments returns every declared argument as a call would get it, or else as nil.
// Secret ones are masked. If given is not valid, it returns nothing.
func (a *Action) Arguments(given value.Dict) value.Dict {
	schema, bound, err := a.bind(given)
	if err != nil {
		return value.Dict{}
	}
	all := value.NewBuilder(len(bound.Values))
	for i, v := range bound.Values {
		arg := &schema.Args[i]
		if v != nil && (arg.NoLog || arg.Type == abi.TypeSecret) {
			v = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
		}
		all.Set(arg.Name, v)
		for _, alias := range arg.Aliases {
			if given.Has(alias) {
				all.Set(alias, v)
			}
		}
	}
	return all.Dict()
}

func (a *Action) run(ctx context.Context, task *Task) (value.Dict, error) {
	schema, bound, err := a.bind(task.Args)
	if err != nil {
		return value.Dict{}, &problem.BadArguments{Err: err}
	}
	if task.Check && !schema.CheckMode {
		msg := fmt.Sprintf("remote module (%s) does not support check mode", abi.ShortName(a.name))
		return value.DictOf("changed", false, "skipped", true, "msg", msg), nil
	}
	if task.Plan != nil {
		task.Target = task.Plan.Begin(task.Target)
	}
	if err := a.expandPaths(ctx, task, schema, bound.Values); err != nil {
		return value.Dict{}, err
	}
	c, exported, err := a.begin(schema, bound)
	if err != nil {
		return value.Dict{}, err
	}
	if slices.ContainsFunc(schema.Returns, func(r abi.Return) bool { return r.Secret }) {
		task.NoLog, task.Output = true, nil // nobody knows the secret yet, so nothing could mask it
	}
	c.task, c.reconnects, c.check = task, schema.Reconnects, task.Check
	finish, err := c.run(ctx, &abi.RunAction{
		Plugin: a.name, Args: exported, Host: task.Host,
		Check: task.Check, Diff: task.Diff, Become: task.Target.Becomes(), Windows: task.Target.Windows(), Verbosity: task.Verbosity,
		Plan: task.Plan != nil && task.Plan.Drafts(),
	})
	switch {
	case err != nil:
		return value.Dict{}, err
	case errors.Is(finish.Err, abi.ErrPanic):
		return value.Dict{}, c.failed(guestError(finish.Err))
	case errors.Is(finish.Err, abi.ErrUnreachable) && c.unreachable != nil:
		return value.Dict{}, c.unreachable
	case errors.Is(finish.Err, abi.ErrDeclined) && c.plugin.module.options.Builtin && task.StandIn != nil:
		if run := task.StandIn(); run != nil {
			if task.Plan != nil {
				if err := task.Plan.Admit(nil); err != nil {
					return value.Dict{}, err
				}
			}
			return run(ctx, *task)
		}
	}
	return c.result(finish, bound.Warnings)
}

// expandPaths replaces ~, and $NAME or on Windows %NAME%, in the arguments that are paths.
func (a *Action) expandPaths(ctx context.Context, task *Task, schema *args.Schema, values []any) error {
	var ops []transport.Op
	var places []*any
	add := func(place *any) {
		if path := (*place).(string); task.expandable(path) {
			ops, places = append(ops, &transport.Expand{Expand: abi.Expand{Text: path}, Env: task.Env}), append(places, place)
		}
	}
	for i, v := range values {
		if list, ok := v.([]any); ok && schema.Args[i].Elements == abi.TypePath {
			list = slices.Clone(list)
			values[i] = list
			for j := range list {
				add(&list[j])
			}
		} else if v != nil && schema.Args[i].Type == abi.TypePath {
			add(&values[i])
		}
	}
	if len(ops) == 0 {
		return nil
	}
	sender := &call{plugin: a.plugin, task: task, check: task.Check}
	if err := sender.gate().Do(ctx, ops...); err != nil {
		return err
	}
	for i, op := range ops {
		expand := op.(*transport.Expand)
		if expand.Err != nil {
			return fmt.Errorf("expand %s: %w", expand.Text, expand.Err)
		}
		*places[i] = expand.Expanded
	}
	return nil
}

var errBinaryOutput = &abi.Error{Message: "the output is not UTF-8 text", Remedy: "pipe it through base64 or iconv, or send it to a file"}

// result completes what the guest gave, as Ansible completes a module's result.
func (c *call) result(finish *abi.Finish, warnings []string) (value.Dict, error) {
	result, err := wire.DictFromGuest(finish.Result, func(h abi.Handle) (string, error) {
		if cut, ok := c.peek(h).(excerpt); ok {
			warnings = append(slices.Clip(warnings), cutWarning)
			return string(cut), nil
		}
		content, err := c.load(&abi.Content{Handle: h})
		if !utf8.ValidString(content) && finish.Err == nil {
			finish.Err = errBinaryOutput
		}
		return strings.ToValidUTF8(content, "\ufffd"), err
	})
	if _, isFatal := errors.AsType[fatal](err); isFatal {
		return value.Dict{}, err
	} else if err != nil {
		return value.Dict{}, c.failed(rule.Results.Errorf("its result cannot be used: %w", err))
	}
	if err := c.confineFacts(result); err != nil {
		return value.Dict{}, err
	}
	if !result.Has("changed") {
		result = result.Set("changed", false)
	}
	if finish.Err != nil {
		// Playbooks compare msg with Ansible's, so the remedy has a key of its own.
		failure := abi.AsError(finish.Err)
		if result = result.Set("failed", true).Set("msg", failure.Message); failure.Remedy != "" {
			result = result.Set("fix", failure.Remedy)
		}
	}
	if len(warnings) > 0 {
		own, _ := result.At("warnings").([]any)
		result = result.Set("warnings", append(value.Strings(warnings), own...))
	}
	for _, declared := range c.plugin.Declaration().Returns {
		if declared.Secret && c.task.Conceal != nil && result.Has(declared.Name) {
			c.task.Conceal(result.At(declared.Name))
		}
	}
	if len(c.masked) > 0 {
		for key, v := range result.All() { // these keys are the plugin's own words
			result = result.Set(key, c.maskValue(v))
		}
	}
	for _, key := range [][2]string{{"stdout", "stdout_lines"}, {"stderr", "stderr_lines"}} {
		if output, ok := result.At(key[0]).(string); ok && !result.Has(key[1]) {
			result = result.Set(key[1], value.Strings(pystr.SplitLines(output, false)))
		}
	}
	return result, nil
}

// maskValue hides the call's secrets in a value that nothing else holds yet.
func (c *call) maskValue(v any) any {
	switch v := v.(type) {
	case string:
		if slices.Contains(c.masked, v) {
			return "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
		}
		return c.mask(v)
	case []any:
		for i := range v {
			v[i] = c.maskValue(v[i])
		}
	case value.Dict:
		b := value.NewBuilder(v.Len())
		for key, item := range v.All() {
			b.Set(c.maskValue(key), c.maskValue(item))
		}
		return b.Dict()
	}
	return v
}
