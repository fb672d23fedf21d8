package sched

import (
	"encoding/binary"

	"github.com/drover-run/drover/sdk/abi"
)

// A Step is a place in a play: the path of indexes that leads to it, such as
// section, task, part of a block, iteration of an include. Steps compare as
// strings in play order, so lockstep stays defined when hosts' paths diverge.
type Step string

// Child returns the nth step inside s. It sorts after s, and before whatever
// follows s.
func (s Step) Child(n int) Step {
	// An index takes one byte, or else a marker above all such bytes and four
	// more. The marker stays below the byte that means the end of the play.
	const marker = 0xfe
	if n < marker {
		return s + Step([]byte{byte(n)})
	}
	return s + Step(binary.BigEndian.AppendUint32([]byte{marker}, uint32(n)))
}

// end sorts after every step.
const end Step = "\xff"

// A Stop is a step as a host comes to it.
type Stop struct {
	Step     Step
	Throttle Throttle
	Task     Task // nil for a step that only joins tasks
	Replay   bool // the host had taken it before the run was resumed
}

// A Task is what a host is to do at a [Stop].
type Task interface {
	// Describe must be quick, and safe on any goroutine.
	Describe(at Step) abi.StepInfo
}

// Describe returns s as a strategy sees it.
func (s Stop) Describe() abi.StepInfo {
	if s.Task == nil {
		return abi.StepInfo{Step: []byte(s.Step)}
	}
	return s.Task.Describe(s.Step)
}

// A goal is how far a host has been advanced. The zero goal is one step.
type goal struct {
	before Step
	early  func(Stop) bool // if set, the host also parks where this is true

	holdFailed, holdUnreachable bool
}

func goalOf(m *abi.Advance) goal {
	g := goal{before: end, holdFailed: m.HoldFailed, holdUnreachable: m.HoldUnreachable}
	switch m.Until {
	case abi.UntilOne:
		g.before = ""
	case abi.UntilStep:
		g.before = Step(m.Step)
	case abi.UntilTask, abi.UntilTag:
		g.early = func(s Stop) bool { return s.Task != nil && m.Names(new(s.Describe())) }
	case abi.UntilCaughtUp:
		g.early = func(s Stop) bool { return !s.Replay }
	}
	return g
}

func (g *goal) endsEarly(at Stop) bool { return g.early != nil && g.early(at) }
