package plan

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/runtime/internal/record/plan/draft"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A gate is the [hostfuncs.Plan] of an action that is held to its permit. It tries each change on a
// draft of the target as that is now, and sends it only if the permit has the very same.
type gate struct {
	permit  *permit
	address string
	refused atomic.Pointer[string]
}

var errRefused = errors.New("the plan does not have this change")

func (g *gate) refuse(why string) error {
	g.refused.CompareAndSwap(nil, &why)
	return errRefused
}

func unforeseen(p *permit) string {
	if p.Calls != nil {
		return "the task would run with other arguments than were planned"
	}
	return "the task would run a program, which was not planned"
}

func (*gate) Drafts() bool { return false }

func (g *gate) Begin(target hostfuncs.Target) hostfuncs.Target { return gated{target, g} }

func (g *gate) Admit(op abi.Op) error {
	if _, waits := op.(*abi.Sleep); waits {
		return nil
	}
	return g.refuse(unforeseen(g.permit))
}

// admit refuses a change unless it has a permit for each term.
func (g *gate) admit(c draft.Change) error {
	for _, t := range c.Terms {
		loose := t
		loose.From = draft.Any
		if g.permit.Terms[term{g.address, t}] || g.permit.Terms[term{g.address, loose}] {
			continue
		}
		deed, how := describe(c.What, c.Path, c.From, c.To), ", which was not planned"
		for planned := range g.permit.Terms {
			if planned.Path != t.Path || planned.Property != t.Property {
				continue
			}
			if t.From != draft.Any && planned.From != draft.Any && planned.From != t.From {
				return g.refuse(t.Path + " is no longer as it was planned, and the task would " + deed)
			}
			how = ", with another " + t.Property + " than was planned"
		}
		return g.refuse("the task would " + deed + how)
	}
	return nil
}

type gated struct {
	hostfuncs.Target
	*gate
}

// Do sends ops in parts that each end with a program, since no draft shows what that has done.
func (t gated) Do(ctx context.Context, ops ...transport.Op) error {
	if !slices.ContainsFunc(ops, draft.Alters) {
		return t.Target.Do(ctx, ops...)
	}
	for len(ops) > 0 {
		end := slices.IndexFunc(ops, func(op transport.Op) bool { return op.Effect() == abi.Opaque || draft.Scratch(op) }) + 1
		if end == 0 {
			end = len(ops)
		}
		part, rest := ops[:end], ops[end:]
		if err := t.send(ctx, part); err != nil {
			return err
		}
		halted := slices.ContainsFunc(part, func(op transport.Op) bool {
			err := op.Result().Err
			return err != nil && (transport.Halts(op) || errors.Is(err, errRefused) || errors.Is(err, abi.ErrSkipped))
		})
		if ops = rest; halted {
			skip(rest)
			break
		}
	}
	return nil
}

func skip(ops []transport.Op) {
	for _, op := range ops {
		op.Result().Err = abi.ErrSkipped
	}
}

// maxRaces is how often a write is checked again because another writer came between. Hosts
// that share a disk may all have planned it.
const maxRaces = 5

// send makes all of a part's changes, or none if one is refused.
func (t gated) send(ctx context.Context, ops []transport.Op) error {
	for race := 0; ; race++ {
		pinned, failed, err := t.try(ctx, ops)
		if err != nil {
			return err
		}
		if failed >= 0 {
			cause := ops[failed].Result().Err
			skip(ops)
			ops[failed].Result().Err = cause
			return nil
		}
		if err := t.Target.Do(ctx, ops...); err != nil {
			return err
		}
		lost := slices.IndexFunc(ops, func(op transport.Op) bool {
			write, _ := op.(*transport.Write)
			return slices.Contains(pinned, write) && errors.Is(write.Err, abi.ErrConflict)
		})
		if lost < 0 || race == maxRaces {
			return nil
		}
		for _, write := range pinned {
			write.If = nil
		}
		for _, op := range ops[lost:] {
			op.Result().Err = nil
		}
		ops = ops[lost:]
	}
}

// try lays the changes among ops on a draft, and returns the index of the first that fails or
// is refused, or -1. It has the target check the precondition of each write, and returns those
// that had none.
func (t gated) try(ctx context.Context, ops []transport.Op) (pinned []*transport.Write, failed int, err error) {
	d := new(draft.Machine).Begin(draft.Actor{}, t.Target)
	if err := d.Survey(ctx, ops); err != nil {
		return nil, 0, err
	}
	for i, op := range ops {
		if !draft.Alters(op) {
			continue
		}
		trial, known := op, len(d.Changes)
		write, _ := op.(*transport.Write)
		if write != nil {
			trial = new(*write) // a draft gives the others no reply but their error
		}
		if err := d.Do(ctx, trial); err != nil {
			return nil, 0, err
		}
		cause := trial.Result().Err
		if d.Opaque {
			cause = t.refuse(unforeseen(t.permit))
		} else if t.refused.Load() != nil {
			cause = errRefused
		}
		for _, c := range d.Changes[known:] {
			if cause == nil {
				cause = t.admit(c)
			}
			if sure := c.What == Edit && c.Before.Sum != "" || c.What == Create && c.Before.Kind == abi.Absent; sure && write.If == nil {
				write.If, pinned = &abi.Unchanged{SHA1: c.Before.Sum}, append(pinned, write)
			}
		}
		if cause != nil {
			op.Result().Err = cause
			return nil, i, nil
		}
	}
	return pinned, -1, nil
}
