package hostfuncs

import (
	"fmt"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
)

// This file holds guests to check mode, by the effects of their operations.

// effect is op's, as far as the host believes the guest that sent it.
func (c *call) effect(op abi.Op) abi.Effect {
	if c.plugin.module.options.Builtin {
		return abi.ClaimedEffect(op)
	}
	return op.Effect()
}

// voucher is the item of the grant "check" by which the operator vouches for an opaque operation.
func voucher(op abi.Op) string {
	switch op.(type) {
	case *abi.Run:
		return "programs"
	case *abi.HTTP:
		return "http"
	}
	return "exec"
}

// An unchecked error ends an action that cannot be told to be harmless in check mode.
type unchecked struct{ *problem.Problem }

// scratch reports whether op says that what it writes is no part of a machine's state.
func scratch(op abi.Op) bool {
	switch op := op.(type) {
	case *abi.Exec:
		return op.Scratch
	case *abi.PowerShell:
		return op.Scratch
	case *abi.Run:
		return op.Scratch
	case *abi.Write:
		return op.Scratch
	case *abi.Mkdir:
		return op.Scratch
	}
	return false
}

// admit refuses, in check mode, an operation that could change something. Only the
// built-in modules are believed when they mark one as read-only or as scratch work.
func (c *call) admit(op abi.Op) error {
	o := &c.plugin.module.options
	if !c.check || o.Builtin && scratch(op) {
		return nil
	}
	effect, vouched := c.effect(op), voucher(op)
	switch {
	case effect == abi.Looks:
		return nil
	case o.Builtin:
		return c.failed(rule.CheckMode.Errorf("it submitted %q in check mode, which was refused; this is a fault in drover: "+
			"report it, and skip the task in check mode meanwhile", op.MessageName()))
	case effect == abi.Changes:
		return c.failed(rule.CheckMode.Errorf("it submitted %q in check mode, which was refused", op.MessageName()))
	case c.holds(inCheck, vouched):
		return nil
	}
	what := fmt.Sprintf("%q", op.MessageName())
	if request, ok := op.(*abi.HTTP); ok {
		what = fmt.Sprintf("an HTTP %.16q", request.Method)
	}
	refusal := problem.New("%v submitted %s in check mode, which was refused since it could change something", c.plugin, what).
		Fix("if you trust it to only look then, %s", o.grantLine(inCheck, vouched))
	if c.task != nil {
		return fatal{unchecked{refusal}} // an action would take an error for what it found
	}
	if !c.warned {
		c.warned = true
		o.Log(abi.Warning, "", refusal.Error())
	}
	return &abi.Error{Code: abi.ErrCheckMode.Code, Message: refusal.Cause.Error(), Remedy: refusal.Remedy}
}
