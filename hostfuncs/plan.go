package hostfuncs

import (
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file is the gate's layer for plans.

// A Plan stands between one action and the world while a plan is made or applied. It may
// believe what an operation says of itself, since only the built-in modules get to say it.
type Plan interface {
	// Drafts reports whether changes are only recorded. Its target then takes an [abi.Foresee].
	Drafts() bool
	// Begin comes each time that the action starts, and returns the target that it is to use.
	Begin(Target) Target
	// Admit is asked about what the target does not see, and is not a mere look. That is
	// an operation on the controller, or nil for handing the task to a Python module. An
	// error ends the action.
	Admit(op abi.Op) error
}

func init() {
	operation(actions, func(c *call, op *abi.Foresee) (plan, error) {
		if p := c.task.Plan; p == nil || !p.Drafts() || !c.plugin.Builtin() {
			return plan{}, nil
		}
		return plan{remote: op}, nil
	})
}

// planned is the layer that holds a guest to its task's [Plan].
func (g gate) planned(op transport.Op) error {
	c := g.guest
	if c == nil || c.task == nil || c.task.Plan == nil {
		return nil
	}
	if !c.plugin.Builtin() {
		disbelieve(op)
	}
	submitted, _ := op.(abi.Op)
	switch op.(type) {
	case *abi.Run, *abi.HTTP, *abi.Fetch:
		if scratch(submitted) || c.effect(submitted) == abi.Looks {
			return nil
		}
	case *abi.Sleep:
	default:
		return nil
	}
	if err := c.task.Plan.Admit(submitted); err != nil {
		return fatal{err}
	}
	return nil
}

// disbelieve takes from op the claims that a plan would act on.
func disbelieve(op transport.Op) {
	switch op := op.(type) {
	case *abi.Exec:
		op.ReadOnly, op.Scratch, op.Incidental, op.Intent = false, false, false, ""
	case *abi.PowerShell:
		op.ReadOnly, op.Scratch = false, false
	case *abi.Run:
		op.Scratch = false
	case *abi.Write:
		op.Scratch = false
	case *abi.Mkdir:
		op.Scratch = false
	}
}
