package abi

// A value is an any that holds nil, bool, int, float64, string, []any, [Dict]
// or [Handle]. A string may hold any bytes. When writing, these are accepted
// too: int64, uint32, uint64, []byte, []string, []int and []Dict.

// A Handle stands for something that stays on the host, such as a file, a
// command's output or a secret. It is valid only in the call that received it.
// Zero is no handle.
type Handle int

// A Dict is a mapping that keeps its order. Look-ups scan it.
type Dict []Pair

// A Pair is one entry of a [Dict]. Its key is usually a string.
type Pair struct{ Key, Value any }

// DictOf returns a Dict of alternating keys and values.
func DictOf(pairs ...any) Dict {
	d := make(Dict, len(pairs)/2)
	for i := range d {
		d[i] = Pair{pairs[2*i], pairs[2*i+1]}
	}
	return d
}

// Get returns the value under key.
func (d Dict) Get(key string) (any, bool) {
	if i := d.index(key); i >= 0 {
		return d[i].Value, true
	}
	return nil, false
}

// At returns the value under key, or nil.
func (d Dict) At(key string) any {
	v, _ := d.Get(key)
	return v
}

// Set puts v under key. A key that was present keeps its place.
func (d *Dict) Set(key string, v any) {
	if i := d.index(key); i >= 0 {
		(*d)[i].Value = v
		return
	}
	*d = append(*d, Pair{key, v})
}

func (d Dict) index(key string) int {
	for i := range d {
		if name, ok := d[i].Key.(string); ok && name == key {
			return i
		}
	}
	return -1
}
