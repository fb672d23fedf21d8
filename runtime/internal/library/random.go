package library

import (
	cryptorand "crypto/rand"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/library/pyrandom"
	"github.com/drover-run/drover/runtime/internal/world"
)

var randomFilters = []definition{
	{"random", `~end, start=null, step=null, seed=null`, random},
	{"shuffle", `~mylist, seed=null`, shuffle},
}

// dice is the library's unseeded randomness, which all hosts share.
type dice struct {
	mu     sync.Mutex
	source *rand.Rand
}

func (d *dice) draw() uint64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.source == nil {
		var seed [32]byte
		cryptorand.Read(seed[:])
		d.source = rand.New(rand.NewChaCha8(seed))
	}
	return d.source.Uint64()
}

// picker returns the function that picks a number below n.
func (c *call) picker(seed any) func(n uint64) uint64 {
	if seed != nil {
		source, err := pyrandom.New(seed)
		if c.fail(err); err == nil {
			return source.Below
		}
	}
	return world.Dice(c.Context, c.lib.dice.draw).Uint64N
}

func random(c *call) any {
	below := c.picker(c.Args[3])
	top := c.open(c.Args[0])
	if end, ok := value.Integer(top); ok {
		return randomInRange(c, below, c.integerOr(1, 0), end, c.integerOr(2, 0))
	}
	if _, isDict := top.(value.Dict); isDict {
		return c.mistyped(0, "an integer, a list or a string")
	}
	items := c.items(c.Args[0])
	switch {
	case c.flag(1) || c.flag(2):
		return c.failf("start and step go only with an integer")
	case len(items) == 0:
		return c.failf("there is nothing to choose from, as the sequence is empty")
	}
	return items[below(uint64(len(items)))]
}

func randomInRange(c *call, below func(uint64) uint64, start, end, step int) any {
	if step == 0 {
		step = 1
	}
	if start == end || start < end != (step > 0) {
		return c.failf("there is nothing to choose from %d up to %d in steps of %d", start, end, step)
	}
	width, stride := uint64(max(start, end)-min(start, end)), uint64(max(step, -step))
	return start + step*int(below((width-1)/stride+1))
}

func shuffle(c *call) any {
	items, err := value.Items(c.open(c.Args[0]))
	if err != nil {
		return c.Args[0] // Ansible passes on what it cannot shuffle
	}
	var seed any
	if c.flag(1) { // to this filter, 0 and "" are no seed
		seed = c.Args[1]
	}
	below := c.picker(seed)
	items = slices.Clone(items)
	for i := len(items) - 1; i > 0; i-- {
		j := below(uint64(i + 1))
		items[i], items[j] = items[j], items[i]
	}
	return lang.List(items)
}
