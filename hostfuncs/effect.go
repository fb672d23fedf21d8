package hostfuncs

import (
	"fmt"
	"net/http"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
)

// This file says what each operation does to the world, and holds guests to check mode by that.

// An effect is the most that an operation can do.
type effect uint8

const (
	change effect = iota // it alters what it names
	opaque               // it hands work to a program or a server, and the host cannot tell
	look                 // it alters nothing
)

// effectOf classes an operation. For an opaque one it also returns the item of the
// grant "check" by which the operator vouches for it. An operation that is not
// listed here counts as a change.
func effectOf(op abi.Op) (_ effect, vouched string) {
	switch op := op.(type) {
	case *abi.Exec, *abi.PowerShell:
		return opaque, "exec"
	case *abi.Run:
		return opaque, "programs"
	case *abi.HTTP:
		if op.Method != "" && op.Method != http.MethodGet && op.Method != http.MethodHead {
			return opaque, "http"
		}
		return look, ""
	case *abi.Stat, *abi.Read, *abi.List, *abi.Glob, *abi.Expand, *abi.Dial, *abi.Route, *abi.Login,
		*abi.Inspect, *abi.Walk, *abi.Locate, *abi.Load, *abi.Render, *abi.Secret, *abi.Arguments,
		*abi.Variables, *abi.Query, *abi.Ask, *abi.Sleep, *abi.Now:
		return look, ""
	case *abi.OpenSSH, *abi.OpenWinRM, *abi.OpenLocal, *abi.OpenProcess, *abi.Accept, *abi.Emit, *abi.Reset, *abi.Reconnect:
		// A check cannot look without a session. What goes over one is classed by itself.
		return look, ""
	}
	return change, ""
}

// An unchecked error ends an action that cannot be told to be harmless in check mode.
type unchecked struct{ *problem.Problem }

// admit refuses, in check mode, an operation that could change something. Only the
// built-in modules are believed to know which of their own cannot.
func (c *call) admit(op abi.Op) error {
	o := &c.plugin.module.options
	if !c.check || o.Builtin {
		return nil
	}
	effect, vouched := effectOf(op)
	switch {
	case effect == look:
		return nil
	case effect == change:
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
