package task

import (
	"context"
	"iter"
	"slices"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/bridge"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/target/connect"
)

// This file gives a Python action plugin its task.

func (x *execution) actionPlugin(module *bridge.Module, target hostfuncs.Target) implementation {
	t, scope := x.work.Task, lang.Scope(acting{x})
	if x.delegateScope != nil {
		scope = lang.Bind(scope, "ansible_delegated_vars", lang.View{Scope: only{x.delegate, lang.View{Scope: x.delegated()}}})
	}
	login := connect.WithoutBecome(target)
	of := func(task hostfuncs.Task) hostfuncs.Target { // a plugin may drop become for a call
		if target.Becomes() && !task.Target.Becomes() {
			return login
		}
		return target
	}
	action := bridge.Action{
		Module: module, Written: t.Action.Written, Title: x.work.Info.Name, Pos: t.Pos, Args: t.Action.Args, Delegate: x.delegate,
		Lang: x.runner.Lang, Reader: x.runner.Reader, Scope: scope, Login: login,
		Unrecorded: &files{Evaluator: new(x.evaluator(scope)), reader: x.runner.Reader},
		RunModule: func(ctx context.Context, name string, task hostfuncs.Task) (value.Dict, error) {
			native, python, err := x.runner.Actions.ModuleFor(name, module, task.Args)
			switch {
			case err != nil:
				return value.Dict{}, err
			case native != nil:
				return x.native(native, of(task))(ctx, task)
			}
			return x.python(python, of(task))(ctx, task)
		},
		RunNative: func(ctx context.Context, name string, task hostfuncs.Task) (value.Dict, bool, error) {
			native := x.runner.Actions.Taking(name, task.Args)
			if native == nil {
				return value.Dict{}, false, nil
			}
			values, err := x.native(native, of(task))(ctx, task)
			return values, true, err
		},
	}
	connect.Login(target, &action.Route)
	return func(ctx context.Context, task hostfuncs.Task) (value.Dict, error) {
		return bridge.RunAction(ctx, action, task)
	}
}

// refuseAsync keeps an action plugin in the foreground, since a job is one program on the target.
func (x *execution) refuseAsync() error {
	if x.eval.Seconds("async", x.work.Task.Async, 0) > 0 {
		return problem.New("%s is a Python action plugin, which cannot run under async", x.work.Task.Action.Written).Fix("leave async out")
	}
	return nil
}

// obeyPlugin takes out of an action plugin's result what it asks of the run.
func (r *result) obeyPlugin() {
	asks := func(key string) bool { return value.Truthy(r.values.At(key)) }
	r.show, r.noLog, r.raised = asks(bridge.ShowKey), asks(bridge.NoLogKey), asks(bridge.RaisedKey)
	r.values = r.values.Delete(bridge.ShowKey, bridge.NoLogKey, bridge.RaisedKey)
}

// only is a scope of one variable.
type only struct {
	name string
	v    any
}

func (o only) Lookup(name string) (any, bool) { return o.v, name == o.name }
func (o only) Names() iter.Seq[string]        { return slices.Values([]string{o.name}) }
