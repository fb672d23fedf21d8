package sched

import "encoding/binary"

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
