package task

import (
	"context"
	"fmt"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/bridge"
	"github.com/drover-run/drover/runtime/internal/connect"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/sdk/abi"
)

// An implementation does a task's work on its target.
type implementation func(context.Context, hostfuncs.Task) (value.Dict, error)

// implementation chooses between a plugin and one of Ansible's modules. What it
// returns is given the target as it is, before async wraps it.
func (c *call) implementation(args value.Dict) (func(hostfuncs.Target) implementation, error) {
	action := c.work.Task.Action
	module := action.Module
	if action.StandIn != nil {
		module = action.StandIn(args)
	}
	if module == nil {
		plugin, ok := c.runner.Plugins.Action(action.Name)
		if !ok {
			return nil, problem.New("there is no action %q", action.Name).Suggest(action.Name, c.runner.Plugins.Names(abi.Action))
		}
		return func(hostfuncs.Target) implementation { return plugin.Run }, nil
	}
	c.markBridged(module)
	return func(target hostfuncs.Target) implementation {
		call := bridge.Call{
			Module: module, Target: target, Account: connect.Account(target),
			Variable: c.hostVariable, Delegated: c.delegateScope != nil,
		}
		return func(ctx context.Context, task hostfuncs.Task) (value.Dict, error) {
			return c.runner.modules.Run(ctx, call, task)
		}
	}, nil
}

// markBridged tells of a task whose heading could not, since only a host's values
// made it a module's.
func (c *call) markBridged(module *bridge.Module) {
	if c.bridged = true; c.work.Info.Bridged {
		return
	}
	if _, again := c.runner.noticed.LoadOrStore(c.work.Task.Pos, true); !again {
		c.runner.Emit(event.Message{Level: event.Notice, Text: fmt.Sprintf("%s: bridged to the module %s", c.work.Task.Pos, module.Name)})
	}
}

// hostVariable evaluates a variable of the host acted on. An unset one is nil.
func (c *call) hostVariable(ctx context.Context, name string) (any, error) {
	scope := c.connectionScope(name)
	written, _ := scope.Lookup(name)
	v, err := c.runner.Lang.Eval(ctx, written, scope)
	if err != nil || v == lang.Omit {
		return nil, err
	}
	return v, nil
}

// Close removes from their targets the modules that were sent there.
func (r *Runner) Close(ctx context.Context) {
	r.modules.Close(ctx, func(text string) { r.Emit(event.Message{Level: event.Warning, Text: text}) })
}
