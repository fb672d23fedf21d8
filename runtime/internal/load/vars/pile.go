package vars

import (
	"maps"
	"reflect"
	"slices"
)

// A Pile is a [Stack] that may grow thousands of layers high, as that of a play's roles does.
// A lookup reads only a few maps, and adding to it does not copy it. A nil Pile is empty.
type Pile struct {
	squashed Stack
	top      *tier
	height   int // the layers in all tiers
	compact  int // that height when repeats were last dropped
}

// A tier is the layers that were added at one time.
type tier struct {
	layers Stack
	below  *tier
}

// maxSquashed is the most layers that a lookup in a Pile reads.
const maxSquashed = 24

// With returns p under further layers, leaving p as it was.
func (p *Pile) With(layers Stack) *Pile {
	if len(layers) == 0 {
		return p
	}
	next := new(Pile)
	if p != nil {
		*next = *p
	}
	next.squashed = squash(next.squashed.With(layers.Compact()...))
	next.top, next.height = &tier{layers, next.top}, next.height+len(layers)
	if next.height > 2*next.compact+maxSquashed {
		all := next.Stack().Compact()
		next.top, next.height, next.compact = &tier{layers: all}, len(all), len(all)
	}
	return next
}

// squash joins the strongest layers of a stack that is too high. It takes in each layer
// below that is not much larger than those, so that a variable is seldom copied again.
func squash(s Stack) Stack {
	if len(s) <= maxSquashed {
		return s
	}
	from, size := len(s), 0
	for from > 0 && (from >= maxSquashed || len(s[from-1]) <= 2*size) {
		from--
		size += len(s[from])
	}
	joined := make(Layer, size)
	for _, l := range s[from:] {
		maps.Copy(joined, l)
	}
	return s[:from].With(joined)
}

// Squashed returns a low stack in which [Stack.Find] gives the same as in all of p.
func (p *Pile) Squashed() Stack {
	if p == nil {
		return nil
	}
	return p.squashed
}

// Stack returns the layers as they were added, but for repeats that change nothing.
func (p *Pile) Stack() Stack {
	if p == nil {
		return nil
	}
	s, end := make(Stack, p.height), p.height
	for t := p.top; t != nil; t = t.below {
		end -= len(t.layers)
		copy(s[end:], t.layers)
	}
	return s
}

// Compact returns s with no layer more than twice. A layer's first place decides the order
// of its names, and its last their precedence.
func (s Stack) Compact() Stack {
	if len(s) <= 2 {
		return s
	}
	type places struct{ first, last int }
	identity := func(l Layer) uintptr { return reflect.ValueOf(l).Pointer() }
	seen := make(map[uintptr]places, len(s))
	for i, l := range s {
		at, again := seen[identity(l)]
		if !again {
			at.first = i
		}
		seen[identity(l)] = places{at.first, i}
	}
	var kept Stack
	for i, l := range s {
		if at := seen[identity(l)]; i == at.first || i == at.last {
			kept = append(kept, l)
		}
	}
	return slices.Clip(kept)
}
