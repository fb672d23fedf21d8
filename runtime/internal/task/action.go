package task

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/facts"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/vars"
)

// act evaluates the action's arguments and runs it.
func (c *call) act() (*result, error) {
	if err := c.nameAction(); err != nil {
		return nil, err
	}
	noLog, unclear := c.hidden()
	if d := registry[c.work.Task.Action.Name]; d != nil && d.run != nil {
		return c.actInCore(d)
	}
	if unclear != nil {
		c.eval.fail(unclear)
	}
	task := c.pluginTask(c.arguments(nil), noLog)
	project := task.Project // before the world wraps it
	action, err := c.implementations(task.Args)
	if err != nil {
		return nil, err
	}
	limit := c.eval.Seconds("async", c.work.Task.Async, 0)
	if err := c.fault(Arguments, c.eval.Err); err != nil {
		return nil, err
	}
	reach := sync.OnceValue(func() (err error) {
		task.Target, err = c.target()
		return err
	})
	act := Act{
		Args: []any{task.Args, value.Strings(task.Env)}, Task: &task, Reach: reach,
		Async: limit > 0, Background: limit > 0 && !c.isCommand() && c.poll() <= 0,
	}
	values, err := c.outside(act, func(ctx context.Context) (value.Dict, error) {
		if err := reach(); err != nil {
			return value.Dict{}, err
		}
		defer c.stream(&task)()
		if limit > 0 {
			return c.async(ctx, action(task.Target), task, limit)
		}
		values, err := action(task.Target)(ctx, task)
		return c.judgeable(values, err, project)
	})
	if err != nil {
		return nil, err
	}
	res := fromTarget(values)
	if task.Diff {
		res.diff = values.At("diff")
	}
	if c.item.Looped() && c.work.Task.Register != "" && c.work.Dialect.ReportsInvocation && !values.Has("invocation") {
		res.invocation = c.invocation(task.Args)
	}
	return res, nil
}

// actInCore runs one of the core's actions.
func (c *call) actInCore(core *declaration) (res *result, err error) {
	name, args := c.work.Task.Action.Name, c.arguments(core.unevaluated)
	if c.eval.Err == nil {
		if err := core.checkNames(name, args); err != nil {
			return nil, err
		}
		if core.traits.Has(NoAsync) && c.eval.Seconds("async", c.work.Task.Async, 0) > 0 {
			return &result{values: noAsync(name)}, nil
		}
		c.eval.Scope = acting{c}
		res, err = core.run(c, args)
	}
	if c.eval.Err == nil || err != nil {
		return res, err
	}
	if err := c.fault(CoreArguments, c.eval.Err); err != nil && !errors.Is(err, ErrSkip) {
		return nil, err
	}
	return &result{values: value.DictOf("skipped", true)}, nil
}

// invocation shows a built-in action's arguments as Ansible's modules report theirs.
func (c *call) invocation(args value.Dict) value.Dict {
	action := c.work.Task.Action
	plugin, ok := c.runner.Plugins.Action(action.Name)
	if !ok || c.bridged {
		return value.Dict{}
	}
	args = plugin.Arguments(args)
	if args.At("content") != nil && c.has(HidesContent) {
		args = args.Set("content", "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER")
	}
	if c.isCommand() {
		args = args.Set("_raw_params", args.At("cmd"))
	}
	return value.DictOf("module_args", args)
}

// judgeable sorts the failures of an action into results, which failed_when and until
// have a say in, and errors. As in Ansible, an argument that a module rejects is a result,
// and a file that the controller cannot find or render is not.
func (c *call) judgeable(values value.Dict, err error, project hostfuncs.Project) (value.Dict, error) {
	t := c.work.Task
	if len(t.FailedWhen) == 0 && t.Retry == nil || !c.work.Dialect.JudgesBadArguments {
		return values, err
	}
	if _, bad := errors.AsType[*problem.BadArguments](err); bad && !errors.Is(err, errors.ErrUnsupported) {
		return failure(problem.Locate(c.work.Task.Pos, err)).values, nil
	}
	if f, ok := project.(*files); ok && err == nil && f.fault != nil && value.Truthy(values.At("failed")) {
		return value.Dict{}, &problem.BadArguments{Err: f.fault}
	}
	return values, err
}

// nameAction gives this call its own action, if the task's name is a template.
func (c *call) nameAction() error {
	late := c.work.Task.Action.Late
	if late == nil {
		return nil
	}
	name := c.eval.Text("action", late.Name, "")
	if c.eval.Err != nil {
		return c.eval.Err
	}
	action, err := late.Resolve(c.ctx, name)
	if err == nil {
		c.work = c.withAction(action).work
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

func (c *call) pluginTask(args value.Dict, noLog bool) hostfuncs.Task {
	e := new(c.evaluator(acting{c}))
	host := c.host()
	// A plugin that asks how to reach the task's own host never means its delegate.
	undelegated := c.runner.newCall(c.ctx, c.work, c.written, c.item)
	var own lang.Scope = reaching{undelegated}
	if c.delegateScope != nil {
		own = lang.Bind(own, "ansible_delegated_vars", value.DictOf(c.delegate, value.Dict{}))
	}
	return hostfuncs.Task{
		Args:      args,
		Host:      host.Name,
		Check:     c.check,
		Diff:      c.eval.Bool("diff", c.work.Keywords.Diff, c.runner.Diff),
		Verbosity: c.runner.Settings.Verbosity,
		NoLog:     noLog,
		Unread:    c.work.Task.Register == "" && !c.runner.ShowsOutput,
		Env:       c.environment(),
		Project:   &files{Evaluator: e, reader: c.runner.Reader},
		Defaults:  c.defaultsOf,
		Variables: &Variables{Lang: c.runner.Lang, Scope: own, Host: host},
		Login:     undelegated.login,
		Terminal:  c.terminal,
	}
}

func (c *call) environment() []string {
	if c.attempt > 0 {
		return c.env
	}
	var merged value.Dict
	for _, level := range c.work.Keywords.Environment {
		if c.has(GathersFacts) {
			level = c.definedPart(level)
		}
		v := c.eval.Value(level)
		entries, ok := value.List(v)
		if !ok || c.work.Dialect.LooseEnvironment && len(entries) > 0 { // as in Ansible, one template cannot give a list of maps
			entries = []any{v}
		}
		for _, entry := range entries {
			switch _, isDict := entry.(value.Dict); {
			case entry == "" || entry == nil:
			case isDict || !c.work.Dialect.LooseEnvironment:
				merged = merged.Merge(c.eval.Dict("environment", entry))
			default:
				c.warn(problem.New("environment must be a map, so this %s is passed over", value.TypeName(entry)).Fix("write each variable as NAME: value"))
			}
		}
	}
	var env []string
	for name, v := range merged.All() {
		env = append(env, value.Str(name)+"="+value.Str(v))
	}
	c.env = env
	return env
}

// definedPart leaves out what is undefined, for a play's environment that builds
// on the very facts being gathered.
func (c *call) definedPart(v any) any {
	if _, err := c.runner.Lang.Eval(c.ctx, v, c.eval.Scope); !lang.IsUndefined(err) {
		return v
	}
	entries, _ := lang.Parts(v).(value.Dict)
	for name, entry := range entries.All() {
		if _, err := c.runner.Lang.Eval(c.ctx, entry, c.eval.Scope); lang.IsUndefined(err) {
			entries = entries.Delete(name)
		}
	}
	return lang.Dict(entries)
}

// has reports whether the action has any of some traits.
func (c *call) has(some Traits) bool { return TraitsOf(c.work.Task.Action.Name).Has(some) }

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
