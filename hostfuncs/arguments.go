package hostfuncs

import (
	"context"
	"fmt"
	"slices"

	"github.com/drover-run/drover/hostfuncs/internal/args"
	"github.com/drover-run/drover/hostfuncs/internal/wire"
	"github.com/drover-run/drover/sdk/abi"
)

// This file lets an action hand its task to another of the same module. They share
// their grants, so it gains nothing by that.

func init() { operation(actions, (*call).arguments) }

func (c *call) arguments(op *abi.Arguments) (plan, error) {
	given, err := wire.DictFromGuest(op.Given, wire.NoHandles)
	if err != nil {
		return plan{}, err
	}
	if c.task.Defaults != nil {
		defaults, err := c.task.Defaults(op.Action)
		if err != nil {
			return plan{}, err
		}
		given = defaults.Merge(given)
	}
	other := c.plugin.module.Action(op.Action)
	schema, bound, err := other.bind(given)
	if err != nil {
		return plan{}, err
	}
	// These values come from a guest, which may not name the controller's files.
	if slices.ContainsFunc(schema.Args, func(a abi.Arg) bool { return args.IsHandle(a.Type) || a.NoLog }) {
		return plan{}, fmt.Errorf("%s takes handles or secrets, so only a task may call it", other)
	}
	if c.task.Check && !schema.CheckMode {
		return plan{}, fmt.Errorf("%s does not support check mode", other)
	}
	return plan{local: func(ctx context.Context) (err error) {
		if err := other.expandPaths(ctx, c.task, schema, bound.Values); err != nil {
			return c.lost(err)
		}
		for i, v := range bound.Values {
			if v != nil {
				bound.Others = bound.Others.Set(schema.Args[i].Name, v)
			}
		}
		op.Args, err = wire.DictToGuest(bound.Others)
		return err
	}}, nil
}
