package hostfuncs

import (
	"context"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A gate stands between an action and the world. Every operation passes one, whether
// a guest, a core action or a Python module sends it: first admit, and then, if it
// is for the target, send.
//
// A guest's operations are admitted as it submits them, so that none of a batch
// is carried out if one of them ends the call.
type gate struct {
	Target       // nil for a guest that is not an action
	check  bool  // the sender is in check mode
	guest  *call // nil if the sender is the runtime's own code
}

// layers may each refuse an operation. They are asked in this order.
var layers = [...]func(gate, transport.Op) error{gate.checkMode, gate.grants, gate.confinement, gate.planned}

// Gate returns target as a core action or a Python module is to use it. Neither needs
// a grant. In check mode a change is refused, but a program runs, since a Python
// module is told of check mode and answers for what it does.
func Gate(target Target, check bool) Target { return gate{Target: target, check: check} }

func (c *call) gate() gate {
	g := gate{check: c.check, guest: c}
	if c.task != nil {
		g.Target = c.task.Target
	}
	return g
}

// Do sends all of ops, or none if one is refused.
func (g gate) Do(ctx context.Context, ops ...transport.Op) error {
	for _, op := range ops {
		if err := g.admit(op); err != nil {
			return err
		}
	}
	return g.send(ctx, ops...)
}

func (g gate) admit(op transport.Op) error {
	for _, layer := range layers {
		if err := layer(g, op); err != nil {
			return err
		}
	}
	return nil
}

// send hands the target what has been admitted.
func (g gate) send(ctx context.Context, ops ...transport.Op) error {
	if g.confined() {
		return g.sendConfined(ctx, ops)
	}
	return g.Target.Do(ctx, ops...)
}

// checkMode is the layer that keeps a check from changing anything.
func (g gate) checkMode(op transport.Op) error {
	if !g.check {
		return nil
	}
	if submitted, ok := op.(abi.Op); ok && g.guest != nil {
		return g.guest.admit(submitted)
	}
	if op.Effect() == abi.Changes {
		return problem.New("the action tried to change the target in check mode, which was refused").
			Fix("this is a fault in drover: report it, and skip the task in check mode meanwhile")
	}
	return nil
}

// grants is the layer that holds a guest to what it may do on the target. A grant on
// the controller names a path, an address or the like, so it is checked where that is resolved.
func (g gate) grants(op transport.Op) error {
	c := g.guest
	if c == nil || c.task == nil {
		return nil
	}
	if _, ok := op.(*abi.Reset); ok { // it runs nothing there, as any user
		return c.need(onTarget, mayExec)
	}
	rights := c.task.rights(op)
	if len(rights) == 0 {
		return nil
	}
	if err := CheckPlatform(c.plugin.name, c.plugin.Declaration().Platform, g.Target); err != nil {
		return fatal{err}
	}
	if err := c.need(onTarget, rights...); err != nil || !g.Becomes() {
		return err
	}
	return c.need(onTarget, mayBecome)
}
