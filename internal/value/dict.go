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
	flat []entry // a small dict, in order
	keys []any   // a large dict's order
	root *trie   // a large dict's entries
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
	if d.d == nil {
		return 0
	}
	return len(d.d.flat) + len(d.d.keys)
}

// Get returns the value under key. As in Python, 1, 1.0 and true are one key.
func (d Dict) Get(key any) (any, bool) {
	switch {
	case d.d == nil:
		return nil, false
	case d.d.root != nil:
		return d.d.root.get(hash(key), key)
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
	if d.d == nil || d.d.root == nil {
		b := NewBuilder(d.Len() + 1)
		if d.d != nil {
			b.d.flat = append(b.d.flat, d.d.flat...)
		}
		b.Set(key, val)
		return b.Dict()
	}
	root, added := d.d.root.put(hash(key), 0, entry{key, val}, false)
	if added {
		return Dict{&dict{root: root, keys: Append(d.d.keys, key)}}
	}
	return Dict{&dict{root: root, keys: d.d.keys}}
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
		for _, key := range d.d.keys {
			if !yield(key, d.At(key)) {
				return
			}
		}
	}
}

// Keys returns the keys as a list, in insertion order.
func (d Dict) Keys() []any {
	if d.d != nil && d.d.root != nil {
		return d.d.keys
	}
	keys := make([]any, 0, d.Len())
	for key := range d.All() {
		keys = append(keys, key)
	}
	return keys
}

func index(entries []entry, key any) int {
	if name, ok := key.(string); ok {
		return slices.IndexFunc(entries, func(e entry) bool {
			other, ok := e.key.(string)
			return ok && other == name
		})
	}
	return slices.IndexFunc(entries, func(e entry) bool { return Equal(e.key, key) })
}

// A Builder makes a Dict without the copies of repeated [Dict.Set] calls.
// The zero Builder is ready to use.
type Builder struct{ d dict }

// NewBuilder returns a Builder with room for about size entries.
func NewBuilder(size int) *Builder {
	return &Builder{dict{flat: make([]entry, 0, min(size, smallDict))}}
}

// Set puts val under key. A key that was present keeps its place.
func (b *Builder) Set(key, val any) {
	if b.d.root == nil {
		if i := index(b.d.flat, key); i >= 0 {
			b.d.flat[i].val = val
			return
		}
		if len(b.d.flat) < smallDict {
			b.d.flat = append(b.d.flat, entry{key, val})
			return
		}
		flat := b.d.flat
		b.d = dict{root: &trie{}}
		for _, e := range flat {
			b.Set(e.key, e.val)
		}
	}
	if _, added := b.d.root.put(hash(key), 0, entry{key, val}, true); added {
		b.d.keys = append(b.d.keys, key)
	}
}

// SetAll sets every entry of d.
func (b *Builder) SetAll(d Dict) {
	for k, v := range d.All() {
		b.Set(k, v)
	}
}

// Get returns the value set so far under key.
func (b *Builder) Get(key any) (any, bool) { return Dict{&b.d}.Get(key) }

// Dict returns what was built, and empties the Builder.
func (b *Builder) Dict() Dict {
	built := b.d
	b.d = dict{}
	return Dict{&built}
}
