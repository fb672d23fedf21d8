package library

import (
	cryptorand "crypto/rand"
	"math/big"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/lang/library/pyrandom"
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

// A picker draws numbers.
type picker interface {
	Uint32() uint32
	Uint64N(n uint64) uint64
}

func (c *call) picker(seed any) picker {
	if seed != nil {
		source, err := pyrandom.New(seed)
		if c.fail(err); err == nil {
			return source
		}
	}
	return outside.Dice(c.Context, c.lib.dice.draw)
}

func random(c *call) any {
	pick := c.picker(c.Args[3])
	top := c.open(c.Args[0])
	if end, ok := value.Exact(top); ok {
		return randomInRange(c, pick, c.exactOr(1, 0), end, c.exactOr(2, 1))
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
	return items[pick.Uint64N(uint64(len(items)))]
}

func randomInRange(c *call, pick picker, start, end, step *big.Int) any {
	one := big.NewInt(1)
	if step.Sign() == 0 {
		step = one
	}
	if end.Cmp(start) != step.Sign() {
		return c.failf("there is nothing to choose from %d up to %d in steps of %d", start, end, step)
	}
	n := new(big.Int).Sub(end, start)
	n.Abs(n).Sub(n, one).Quo(n, new(big.Int).Abs(step)).Add(n, one)
	if n.IsUint64() {
		n.SetUint64(pick.Uint64N(n.Uint64()))
	} else {
		n = pyrandom.Below(pick.Uint32, n)
	}
	return c.check(value.Whole(n.Mul(n, step).Add(n, start)))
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
	below := c.picker(seed).Uint64N
	items = slices.Clone(items)
	for i := len(items) - 1; i > 0; i-- {
		j := below(uint64(i + 1))
		items[i], items[j] = items[j], items[i]
	}
	return lang.List(items)
}
