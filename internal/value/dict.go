package value

import (
	"iter"
	"slices"
)

// smallDict is the most entries kept in a flat slice. Up to here, scanning and
// copying beat hashing.
const smallDict = 16

// A Dict is an immutable mapping that keeps insertion order. The zero Dict is
// empty. Set shares all but a logarithmic part with the Dict it came from.
//
// It is a struct around a pointer because expr's operators dereference pointers.
type Dict struct{ d *dict }

type dict struct {
	flat  []entry // a small dict, in order
	large *large
}

type large struct {
	keys []any // in order
	root *trie
}

// newDict returns a dict with room for about size entries. Each task makes several
// small ones, so those take a single allocation.
func newDict(size int) *dict {
	switch {
	case size <= 1:
		return withRoom(func(room *[1]entry) []entry { return room[:0] })
	case size <= 2:
		return withRoom(func(room *[2]entry) []entry { return room[:0] })
	case size <= 3:
		return withRoom(func(room *[3]entry) []entry { return room[:0] })
	case size <= 4:
		return withRoom(func(room *[4]entry) []entry { return room[:0] })
	case size <= 5:
		return withRoom(func(room *[5]entry) []entry { return room[:0] })
	case size <= 6:
		return withRoom(func(room *[6]entry) []entry { return room[:0] })
	}
	return &dict{flat: make([]entry, 0, min(size, smallDict))}
}

func withRoom[Array any](empty func(*Array) []entry) *dict {
	both := new(struct {
		dict
		room Array
	})
	both.flat = empty(&both.room)
	return &both.dict
}

func largeDict(root *trie, keys []any) Dict {
	both := &struct {
		dict
		entries large
	}{entries: large{keys, root}}
	both.large = &both.entries
	return Dict{&both.dict}
}

type entry struct{ key, val any }

// DictOf returns a Dict of alternating keys and values.
func DictOf(pairs ...any) Dict {
	b := NewBuilder(len(pairs) / 2)
	for i := 0; i < len(pairs); i += 2 {
		b.Set(pairs[i], pairs[i+1])
	}
	return b.Dict()
}

// Len returns the number of entries.
func (d Dict) Len() int {
	switch {
	case d.d == nil:
		return 0
	case d.d.large != nil:
		return len(d.d.large.keys)
	}
	return len(d.d.flat)
}

// Get returns the value under key. As in Python, 1, 1.0 and true are one key.
func (d Dict) Get(key any) (any, bool) {
	switch {
	case d.d == nil:
		return nil, false
	case d.d.large != nil:
		return d.d.large.root.get(hash(key), key)
	}
	if i := index(d.d.flat, key); i >= 0 {
		return d.d.flat[i].val, true
	}
	return nil, false
}

// At returns the value under key, or nil.
func (d Dict) At(key any) any {
	v, _ := d.Get(key)
	return v
}

// Has reports whether key is present.
func (d Dict) Has(key any) bool {
	_, ok := d.Get(key)
	return ok
}

// Set returns d with val under key. A key that was present keeps its place.
func (d Dict) Set(key, val any) Dict {
	if d.d == nil || d.d.large == nil {
		b := NewBuilder(d.Len() + 1)
		if d.d != nil {
			b.d.flat = append(b.d.flat, d.d.flat...)
		}
		b.Set(key, val)
		return b.Dict()
	}
	root, added := d.d.large.root.put(hash(key), 0, entry{key, val}, false)
	if added {
		return largeDict(root, Append(d.d.large.keys, key))
	}
	return largeDict(root, d.d.large.keys)
}

// Merge returns d with every entry of other set in it.
func (d Dict) Merge(other Dict) Dict {
	if d.Len() == 0 {
		return other
	}
	if other.Len() == 0 {
		return d
	}
	if d.Len() <= other.Len()+smallDict {
		b := NewBuilder(d.Len() + other.Len())
		b.SetAll(d)
		b.SetAll(other)
		return b.Dict()
	}
	for k, v := range other.All() {
		d = d.Set(k, v)
	}
	return d
}

// Delete returns d without keys. It takes time proportional to d's size.
func (d Dict) Delete(keys ...any) Dict {
	if !slices.ContainsFunc(keys, d.Has) {
		return d
	}
	b := NewBuilder(d.Len())
	for k, v := range d.All() {
		if !slices.ContainsFunc(keys, func(key any) bool { return Equal(k, key) }) {
			b.Set(k, v)
		}
	}
	return b.Dict()
}

// All yields the entries in insertion order.
func (d Dict) All() iter.Seq2[any, any] {
	return func(yield func(key, val any) bool) {
		if d.d == nil {
			return
		}
		for _, e := range d.d.flat {
			if !yield(e.key, e.val) {
				return
			}
		}
		if d.d.large == nil {
			return
		}
		for _, key := range d.d.large.keys {
			if !yield(key, d.At(key)) {
				return
			}
		}
	}
}

// Keys returns the keys as a list, in insertion order.
func (d Dict) Keys() []any {
	if d.d != nil && d.d.large != nil {
		return d.d.large.keys
	}
	keys := make([]any, 0, d.Len())
	for key := range d.All() {
		keys = append(keys, key)
	}
	return keys
}

func index(entries []entry, key any) int {
	if name, ok := key.(string); ok {
		for i := range entries {
			if other, ok := entries[i].key.(string); ok && other == name {
				return i
			}
		}
		return -1
	}
	return slices.IndexFunc(entries, func(e entry) bool { return Equal(e.key, key) })
}

// A Builder makes a Dict without the copies of repeated [Dict.Set] calls.
// The zero Builder is ready to use.
type Builder struct{ d *dict }

// NewBuilder returns a Builder with room for about size entries.
func NewBuilder(size int) *Builder { return &Builder{newDict(size)} }

// Set puts val under key. A key that was present keeps its place.
func (b *Builder) Set(key, val any) {
	if b.d == nil {
		b.d = new(dict)
	}
	if b.d.large == nil {
		if i := index(b.d.flat, key); i >= 0 {
			b.d.flat[i].val = val
			return
		}
		if len(b.d.flat) < smallDict {
			b.d.flat = append(b.d.flat, entry{key, val})
			return
		}
		flat := b.d.flat
		b.d = largeDict(&trie{}, nil).d
		for _, e := range flat {
			b.Set(e.key, e.val)
		}
	}
	if _, added := b.d.large.root.put(hash(key), 0, entry{key, val}, true); added {
		b.d.large.keys = append(b.d.large.keys, key)
	}
}

// SetAll sets every entry of d.
func (b *Builder) SetAll(d Dict) {
	if b.d != nil && d.d != nil && d.d.large == nil && (Dict{b.d}).Len() == 0 {
		b.d.flat = append(b.d.flat, d.d.flat...) // no key can be there already
		return
	}
	for k, v := range d.All() {
		b.Set(k, v)
	}
}

// Get returns the value set so far under key.
func (b *Builder) Get(key any) (any, bool) { return Dict{b.d}.Get(key) }

// Dict returns what was built, and empties the Builder.
func (b *Builder) Dict() Dict {
	built := b.d
	if b.d = nil; built == nil {
		built = new(dict)
	}
	return Dict{built}
}
