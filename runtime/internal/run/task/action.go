package task

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/facts"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// act evaluates the action's arguments and runs it.
func (x *execution) act() (*result, error) {
	if err := x.nameAction(); err != nil {
		return nil, err
	}
	noLog, unclear := x.hidden()
	if perform := performers[x.work.Task.Action.Name]; perform != nil {
		return x.actInCore(perform)
	}

	if unclear != nil {
		x.eval.fail(unclear)
	}
	task := x.pluginTask(x.arguments(nil), noLog)
	project := task.Project // before the world wraps it
	action, err := x.implementations(task.Args)
	if err != nil {
		return nil, err
	}
	limit := x.eval.Seconds("async", x.work.Task.Async, 0)
	if err := x.fault(Arguments, x.eval.Err); err != nil {
		return nil, err
	}
	var direct hostfuncs.Target // before anything wraps it
	reach := sync.OnceValue(func() (err error) {
		direct, err = x.target()
		task.Target = direct
		return err
	})
	act := Act{
		Args: []any{task.Args, value.Strings(task.Env)}, Task: &task, Reach: reach, Secret: x.readsSecret,
		Async: limit > 0, Background: limit > 0 && !x.isCommand() && x.poll() <= 0,
	}
	values, err := x.outside(act, func(ctx context.Context) (value.Dict, error) {
		if err := reach(); err != nil {
			return value.Dict{}, err
		}
		defer x.stream(&task)()
		if limit > 0 {
			return x.async(ctx, action(direct), task, limit)
		}
		values, err := action(direct)(ctx, task)
		return x.judgeable(values, err, project)
	})
	if err != nil {
		return nil, err
	}
	res := fromTarget(values)
	if m := x.work.Task.Action.Module; m != nil && m.Plugin != "" {
		res.obeyPlugin()
	}
	if task.Diff {
		res.diff = values.At("diff")
	}
	if x.item.Looped() && x.work.Task.Register != "" && x.work.Dialect.ReportsInvocation && !values.Has("invocation") {
		res.invocation = x.invocation(task.Args)
	}
	return res, nil
}

// actInCore runs one of the core's actions.
func (x *execution) actInCore(perform performer) (res *result, err error) {
	name := x.work.Task.Action.Name
	args := x.arguments(registry.Unevaluated(name))
	if x.eval.Err == nil {
		if err := registry.CheckArguments(name, args); err != nil {
			return nil, err
		}
		if registry.TraitsOf(name).Has(trait.NoAsync) && x.eval.Seconds("async", x.work.Task.Async, 0) > 0 {
			return &result{values: noAsync(name)}, nil
		}
		x.eval.Scope = acting{x}
		res, err = perform(x, args)
	}
	if x.eval.Err == nil || err != nil {
		return res, err
	}
	if err := x.fault(CoreArguments, x.eval.Err); err != nil && !errors.Is(err, ErrSkip) {
		return nil, err
	}
	return &result{values: value.DictOf("skipped", true)}, nil
}

// invocation shows a built-in action's arguments as Ansible's modules report theirs.
func (x *execution) invocation(args value.Dict) value.Dict {
	action := x.work.Task.Action
	plugin, ok := x.runner.Plugins.Action(action.Name)
	if !ok || x.bridged {
		return value.Dict{}
	}
	args = plugin.Arguments(args)
	if args.At("content") != nil && x.has(trait.HidesContent) {
		args = args.Set("content", "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER")
	}
	if x.isCommand() {
		args = args.Set("_raw_params", args.At("cmd"))
	}
	return value.DictOf("module_args", args)
}

// judgeable sorts the failures of an action into results, which failed_when and until
// have a say in, and errors. As in Ansible, an argument that a module rejects is a result,
// and a file that the controller cannot find or render is not.
func (x *execution) judgeable(values value.Dict, err error, project hostfuncs.Project) (value.Dict, error) {
	t := x.work.Task
	if len(t.FailedWhen) == 0 && t.Retry == nil || !x.work.Dialect.JudgesBadArguments {
		return values, err
	}
	if _, bad := errors.AsType[*problem.BadArguments](err); bad && !errors.Is(err, errors.ErrUnsupported) {
		return failure(problem.Locate(x.work.Task.Pos, err)).values, nil
	}
	if f, ok := project.(*files); ok && err == nil && f.fault != nil && value.Truthy(values.At("failed")) {
		return value.Dict{}, &problem.BadArguments{Err: f.fault}
	}
	return values, err
}

// nameAction gives this execution its own action, if the task's name is a template.
func (x *execution) nameAction() error {
	late := x.work.Task.Action.Late
	if late == nil {
		return nil
	}
	name := x.eval.Text("action", late.Name, "")
	if x.eval.Err != nil {
		return x.eval.Err
	}
	action, err := late.Resolve(x.ctx, name)
	if err == nil {
		x.work = x.withAction(action).work
	}
	return err
}

// fromTarget sorts out a plugin's result, which the run must not trust.
func fromTarget(values value.Dict) *result {
	res := &result{values: values}
	if given, ok := values.At("ansible_facts").(value.Dict); ok {
		reserved := slices.DeleteFunc(slices.Clone(given.Keys()), func(key any) bool {
			name, ok := key.(string)
			return ok && !facts.Reserved(name)
		})
		res.facts = given.Delete(reserved...)
	}
	return res
}

func (x *execution) pluginTask(args value.Dict, noLog bool) hostfuncs.Task {
	e := new(x.evaluator(acting{x}))
	host := x.host()
	// A plugin that asks how to reach the task's own host never means its delegate.
	undelegated := x.runner.newExecution(x.ctx, x.work, x.written, x.item)
	var own lang.Scope = reaching{undelegated}
	if x.delegateScope != nil {
		own = lang.Bind(own, "ansible_delegated_vars", value.DictOf(x.delegate, value.Dict{}))
	}
	return hostfuncs.Task{
		Args:      args,
		Host:      host.Name,
		Check:     x.check,
		Diff:      x.eval.Bool("diff", x.work.Keywords.Diff, x.runner.Diff),
		Verbosity: x.runner.Settings.Verbosity,
		NoLog:     noLog,
		Unread:    !x.work.Task.ReadsResult() && !x.runner.ShowsOutput,
		Env:       x.environment(),
		Project:   &files{Evaluator: e, reader: x.runner.Reader},
		Defaults:  x.defaultsOf,
		Variables: &Variables{Lang: x.runner.Lang, Scope: own, Host: host},
		Login:     undelegated.login,
		Terminal:  x.terminal,
		Conceal:   x.conceal,
	}
}

func (x *execution) environment() []string {
	if x.attempt > 0 {
		return x.env
	}
	var merged value.Dict
	for _, level := range x.work.Keywords.Environment {
		if x.has(trait.GathersFacts) {
			level = x.definedPart(level)
		}
		v := x.eval.Value(level)
		entries, ok := value.List(v)
		if !ok || x.work.Dialect.LooseEnvironment && len(entries) > 0 { // as in Ansible, one template cannot give a list of maps
			entries = []any{v}
		}
		for _, entry := range entries {
			switch _, isDict := entry.(value.Dict); {
			case entry == "" || entry == nil:
			case isDict || !x.work.Dialect.LooseEnvironment:
				merged = merged.Merge(x.eval.Dict("environment", entry))
			default:
				x.warn(problem.New("environment must be a map, so this %s is passed over", value.TypeName(entry)).Fix("write each variable as NAME: value"))
			}
		}
	}
	var env []string
	for name, v := range merged.All() {
		env = append(env, value.Str(name)+"="+value.Str(v))
	}
	x.env = env
	return env
}

// definedPart leaves out what is undefined, for a play's environment that builds
// on the very facts being gathered.
func (x *execution) definedPart(v any) any {
	if _, err := x.runner.Lang.Eval(x.ctx, v, x.eval.Scope); !lang.IsUndefined(err) {
		return v
	}
	entries, _ := lang.Parts(v).(value.Dict)
	for name, entry := range entries.All() {
		if _, err := x.runner.Lang.Eval(x.ctx, entry, x.eval.Scope); lang.IsUndefined(err) {
			entries = entries.Delete(name)
		}
	}
	return lang.Dict(entries)
}

// has reports whether the action has any of some traits.
func (x *execution) has(some trait.Set) bool {
	return registry.TraitsOf(x.work.Task.Action.Name).Has(some)
}

// Variables show a host's variables and facts to the sandbox.
type Variables struct {
	Lang  *lang.Engine
	Scope lang.Scope
	Host  *vars.Host
}

// Variable implements [hostfuncs.Variables].
func (v *Variables) Variable(ctx context.Context, name string) (any, bool, error) {
	written, ok := v.Scope.Lookup(name)
	if !ok {
		return nil, false, nil
	}
	evaluated, err := v.Lang.Eval(ctx, written, v.Scope)
	return evaluated, err == nil && evaluated != lang.Omit, err
}

// Fact implements [hostfuncs.Variables].
func (v *Variables) Fact(name string) (any, bool) { return v.Host.Facts().Short.Get(name) }
