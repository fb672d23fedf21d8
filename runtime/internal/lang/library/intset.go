package library

import (
	"cmp"
	"math/bits"
	"slices"
)

// An intSet lays out integers as CPython's set does. Ansible returns the result
// of a set filter in that order, which for integers is the same on every run,
// so files rendered from lists of ports or ids depend on it.
type intSet struct {
	slots      []intSlot
	used, fill int // fill also counts the slots that were vacated
}

type intSlot struct {
	n           int
	taken, live bool
}

func newIntSet() *intSet { return &intSet{slots: make([]intSlot, 8)} }

// intSetOf returns nil unless every item is an integer.
func intSetOf(items []any) *intSet {
	s := newIntSet()
	for _, item := range items {
		n, ok := item.(int)
		if !ok {
			return nil
		}
		s.add(n)
	}
	return s
}

// find returns the slot that holds n, or else the one that should.
func (s *intSet) find(n int) *intSlot {
	const run = 9 // neighbours tried before each jump
	hash := n % (1<<61 - 1)
	if hash == -1 {
		hash = -2
	}
	var vacated *intSlot
	mask := uint64(len(s.slots) - 1)
	for i, perturb := uint64(hash)&mask, uint64(hash); ; i = (i*5 + 1 + perturb) & mask {
		last := i
		if i+run <= mask {
			last += run
		}
		for j := i; j <= last; j++ {
			switch slot := &s.slots[j]; {
			case !slot.taken:
				return cmp.Or(vacated, slot)
			case !slot.live:
				vacated = slot
			case slot.n == n:
				return slot
			}
		}
		perturb >>= 5
	}
}

func (s *intSet) has(n int) bool { return s.find(n).live }

func (s *intSet) add(n int) {
	slot := s.find(n)
	if slot.live {
		return
	}
	fresh := !slot.taken
	*slot = intSlot{n, true, true}
	if s.used++; fresh {
		if s.fill++; s.crowded(0) {
			s.grow()
		}
	}
}

func (s *intSet) remove(n int) {
	if slot := s.find(n); slot.live {
		slot.live = false
		s.used--
	}
}

func (s *intSet) crowded(extra int) bool { return (s.fill+extra)*5 >= (len(s.slots)-1)*3 }

func (s *intSet) grow() {
	if s.used > 50_000 {
		s.resize(2 * s.used)
	} else {
		s.resize(4 * s.used)
	}
}

func (s *intSet) resize(above int) {
	members := s.members()
	s.slots, s.fill = make([]intSlot, max(8, 1<<bits.Len(uint(above)))), s.used
	for _, n := range members {
		*s.find(n) = intSlot{n, true, true}
	}
}

func (s *intSet) members() []int {
	members := make([]int, 0, s.used)
	for _, slot := range s.slots {
		if slot.live {
			members = append(members, slot.n)
		}
	}
	return members
}

// merge adds the members of other, none of whose slots were vacated, and returns s.
func (s *intSet) merge(other *intSet) *intSet {
	if other.used > 0 && s.crowded(other.used) {
		s.resize(2 * (s.used + other.used))
	}
	if s.fill == 0 && len(s.slots) == len(other.slots) {
		*s = intSet{slices.Clone(other.slots), other.used, other.fill}
		return s
	}
	for _, n := range other.members() {
		s.add(n)
	}
	return s
}

// sift returns the members of s that are in other, or those that are not.
func (s *intSet) sift(other *intSet, inOther bool) *intSet {
	kept := newIntSet()
	for _, n := range s.members() {
		if other.has(n) == inOther {
			kept.add(n)
		}
	}
	return kept
}

func (s *intSet) union(other *intSet) *intSet { return newIntSet().merge(s).merge(other) }

func (s *intSet) intersect(other *intSet) *intSet {
	if other.used > s.used {
		return s.sift(other, true)
	}
	return other.sift(s, true)
}

func (s *intSet) difference(other *intSet) *intSet {
	if s.used/4 <= other.used {
		return s.sift(other, false)
	}
	rest := newIntSet().merge(s)
	for _, n := range other.members() {
		rest.remove(n)
	}
	if rest.fill-rest.used > (len(rest.slots)-1)/4 {
		rest.grow()
	}
	return rest
}

func (s *intSet) symmetricDifference(other *intSet) *intSet {
	result := newIntSet().merge(other)
	for _, n := range s.members() {
		if result.has(n) {
			result.remove(n)
		} else {
			result.add(n)
		}
	}
	return result
}
