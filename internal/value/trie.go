package value

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
)

// A node has 16 slots. Every Set copies one node a level, so wider costs more.
const (
	trieBits = 4
	trieMask = 1<<trieBits - 1
)

// A trie is a node of a persistent hash array mapped trie.
type trie struct {
	used  uint16
	slots []any // a *trie or a *leaf for each bit of used
}

// A leaf holds the entries whose keys have one hash, chained.
type leaf struct {
	entry
	hash uint64
	next *leaf
}

func (t *trie) slot(hash uint64, shift uint) (bit uint16, index int) {
	bit = 1 << (hash >> shift & trieMask)
	return bit, bits.OnesCount16(t.used & (bit - 1))
}

func (t *trie) get(hash uint64, key any) (any, bool) {
	for shift := uint(0); ; shift += trieBits {
		bit, i := t.slot(hash, shift)
		if t.used&bit == 0 {
			return nil, false
		}
		if below, ok := t.slots[i].(*trie); ok {
			t = below
			continue
		}
		for l, _ := t.slots[i].(*leaf); l != nil; l = l.next {
			if l.hash == hash && Equal(l.key, key) {
				return l.val, true
			}
		}
		return nil, false
	}
}

// put returns t with e in it, and whether its key is new. It copies the path
// to e, unless the caller owns the whole trie.
func (t *trie) put(hash uint64, shift uint, e entry, owned bool) (_ *trie, added bool) {
	bit, i := t.slot(hash, shift)
	if !owned {
		t = &trie{t.used, append(make([]any, 0, bits.OnesCount16(t.used|bit)), t.slots...)}
	}
	if t.used&bit == 0 {
		t.used |= bit
		t.slots = slices.Insert(t.slots, i, any(&leaf{entry: e, hash: hash}))
		return t, true
	}
	switch old := t.slots[i].(type) {
	case *trie:
		t.slots[i], added = old.put(hash, shift+trieBits, e, owned)
	case *leaf:
		if old.hash == hash {
			t.slots[i], added = old.put(hash, e)
			break
		}
		below := &trie{slots: []any{old}}
		below.used, _ = below.slot(old.hash, shift+trieBits)
		t.slots[i], added = below.put(hash, shift+trieBits, e, true)
	}
	return t, added
}

func (l *leaf) put(hash uint64, e entry) (_ *leaf, added bool) {
	switch {
	case l == nil:
		return &leaf{entry: e, hash: hash}, true
	case Equal(l.key, e.key):
		return &leaf{entry{l.key, e.val}, hash, l.next}, false
	}
	next, added := l.next.put(hash, e)
	return &leaf{l.entry, hash, next}, added
}

var seed = maphash.MakeSeed()

// hash agrees with [Equal]: equal values have one hash. Lists and dicts have
// one too, so that unique and the set filters can use a Dict as their set.
func hash(v any) uint64 { return hashTo(v, 16) }

// hashTo leaves out what lies more levels down.
func hashTo(v any, levels int) uint64 {
	var sum uint64
	if levels == 0 {
		return sum
	}
	switch v := v.(type) {
	case string:
		return maphash.String(seed, v)
	case Tuple:
		return hashTo([]any(v), levels)
	case []any:
		for _, item := range v {
			sum = maphash.Comparable(seed, [2]uint64{sum, hashTo(item, levels-1)})
		}
	case Dict:
		for key, val := range v.All() {
			sum += maphash.Comparable(seed, [2]uint64{hashTo(key, levels-1), hashTo(val, levels-1)})
		}
	case Time:
		return maphash.Comparable(seed, v.At.UnixNano())
	case Delta:
		return maphash.Comparable(seed, v)
	default:
		// A list that holds NaN equals itself, but maphash would give it a new hash each time.
		if f, ok := Number(v); ok && !math.IsNaN(f) {
			return maphash.Comparable(seed, f)
		}
	}
	return sum
}
