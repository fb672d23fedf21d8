package hostfuncs

import (
	"fmt"

	"github.com/drover-run/drover/hostfuncs/internal/wire"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file holds the operation that runs scripts in a Windows target's PowerShell.

func init() { operation(actions, (*call).powerShell) }

func (c *call) powerShell(op *abi.PowerShell) (plan, error) {
	params, err := wire.DictFromGuest(op.Params, func(h abi.Handle) (string, error) { return c.load(&abi.Content{Handle: h}) })
	if err != nil {
		return plan{}, err
	}
	t := &transport.PowerShell{PowerShell: abi.PowerShell{Script: op.Script, ReadOnly: c.effect(op) == abi.Looks}, Env: c.task.Env}
	if t.Params, err = pyjson.Encode(params, pyjson.Options{}); err != nil {
		return plan{}, err
	}
	return plan{remote: t, then: onSuccess(func() error {
		output, err := pyjson.Decode([]byte(t.Output))
		if err != nil {
			return fmt.Errorf("the script's output: %w", err)
		}
		items, _ := value.List(output)
		op.Output, err = wire.ListToGuest(items)
		return err
	})}, nil
}
