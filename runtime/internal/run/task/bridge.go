package task

import (
	"context"
	"fmt"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/bridge"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/target/connect"
	"github.com/drover-run/drover/sdk/abi"
)

// An implementation does a task's work on its target.
type implementation func(context.Context, hostfuncs.Task) (value.Dict, error)

// implementation chooses between a plugin and one of Ansible's modules. What it
// returns is given the target as it is, before async wraps it.
func (x *execution) implementation(args value.Dict) (func(hostfuncs.Target) implementation, error) {
	action := x.work.Task.Action
	module := action.Module
	if action.StandIn != nil {
		module = action.StandIn(args)
	}
	if module == nil {
		plugin, ok := x.runner.Plugins.Action(action.Name)
		if !ok {
			return nil, problem.New("there is no action %q", action.Name).Suggest(action.Name, x.runner.Plugins.Names(abi.Action))
		}
		return func(target hostfuncs.Target) implementation { return x.native(plugin, target) }, nil
	}
	x.bridged = true
	x.announce(module)
	code := x.runner.Actions.Module(module)
	if module.Plugin != "" {
		return func(target hostfuncs.Target) implementation { return x.actionPlugin(code, target) }, x.refuseAsync()
	}
	return func(target hostfuncs.Target) implementation { return x.python(code, target) }, nil
}

// native runs a plugin, and then Ansible's module if the plugin declines the task.
func (x *execution) native(plugin *hostfuncs.Action, target hostfuncs.Target) implementation {
	return func(ctx context.Context, task hostfuncs.Task) (value.Dict, error) {
		task.StandIn = func() func(context.Context, hostfuncs.Task) (value.Dict, error) {
			module := x.runner.Actions.Original(plugin.Declaration())
			if module == nil {
				return nil
			}
			if _, async := task.Target.(*background); !async { // which may outlive the execution
				x.bridged = true
			}
			x.announce(module)
			return x.python(x.runner.Actions.Module(module), target)
		}
		return plugin.Run(ctx, task)
	}
}

func (x *execution) python(module *bridge.Module, target hostfuncs.Target) implementation {
	call := bridge.Call{
		Module: module, Target: target, Account: connect.Account(target),
		Variable: x.hostVariable, Delegated: x.delegateScope != nil,
	}
	return func(ctx context.Context, task hostfuncs.Task) (value.Dict, error) {
		return x.runner.modules.Run(ctx, call, task)
	}
}

// announce tells of a task whose heading could not, since only a host's values
// made it a module's.
func (x *execution) announce(module *playbook.Module) {
	if x.work.Info.Bridged {
		return
	}
	if _, again := x.runner.noticed.LoadOrStore(x.work.Task.Pos, true); !again {
		x.runner.Emit(event.Message{Level: event.Notice, Text: fmt.Sprintf("%s: bridged to the module %s", x.work.Task.Pos, module.Name)})
	}
}

// hostVariable evaluates a variable of the host acted on. An unset one is nil.
func (x *execution) hostVariable(ctx context.Context, name string) (any, error) {
	scope := x.connectionScope(name)
	written, _ := scope.Lookup(name)
	v, err := x.runner.Lang.Eval(ctx, written, scope)
	if err != nil || v == lang.Omit {
		return nil, err
	}
	return v, nil
}

// Close removes from their targets the modules that were sent there.
func (r *Runner) Close(ctx context.Context) {
	r.modules.Close(ctx, func(text string) { r.Emit(event.Message{Level: event.Warning, Text: text}) })
}
