// Package wire converts between the runtime's values and the ABI's.
package wire

import (
	"errors"
	"fmt"
	"strings"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

// ToGuest converts v, and says roughly how many bytes it takes. A tuple becomes
// a list, and a time its text. Handles pass through.
func ToGuest(v any) (converted any, size int, err error) {
	var e exporter
	converted = e.convert(v, 0)
	return converted, e.size, e.err
}

// DictToGuest is [ToGuest] for a dict.
func DictToGuest(d value.Dict) (abi.Dict, error) {
	var e exporter
	dict := e.dict(d, 0)
	return dict, e.err
}

// ListToGuest is [ToGuest] for a list.
func ListToGuest(items []any) ([]any, error) {
	var e exporter
	list := e.list(items, 0)
	return list, e.err
}

// An exporter counts as it goes, because values share their parts, and a small
// one can stand for a tree without end.
type exporter struct {
	size int
	err  error
}

const itemSize = abi.MaxBytes / abi.MaxItems

func (e *exporter) convert(v any, depth int) any {
	if e.size += itemSize; e.size > abi.MaxBytes || depth >= abi.MaxDepth {
		e.err = fmt.Errorf("a value for a plugin may take %d MiB and nest %d deep, and this one is past that", abi.MaxBytes>>20, abi.MaxDepth)
	}
	if e.err != nil {
		return nil
	}
	switch typed := v.(type) {
	case nil, bool, int, float64, abi.Handle:
		return v
	case string:
		e.size += len(typed)
		return v
	case value.Dict:
		return e.dict(typed, depth)
	}
	if items, ok := value.List(v); ok {
		return e.list(items, depth)
	}
	return value.Str(v)
}

func (e *exporter) dict(d value.Dict, depth int) abi.Dict {
	if d.Len() == 0 {
		return nil
	}
	// The loop's body is a closure, which would move e to the heap.
	inner, dict := *e, make(abi.Dict, 0, d.Len())
	for key, item := range d.All() {
		dict = append(dict, abi.Pair{Key: inner.convert(key, depth+1), Value: inner.convert(item, depth+1)})
	}
	*e = inner
	return dict
}

func (e *exporter) list(items []any, depth int) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = e.convert(item, depth+1)
	}
	return list
}

// A Resolver gives the text that a handle in a guest's value stands for.
type Resolver func(abi.Handle) (string, error)

// NoHandles is the Resolver for values that may hold none.
func NoHandles(abi.Handle) (string, error) { return "", errors.New("a handle has no meaning here") }

// FromGuest converts a decoded value, whose lists it reuses.
func FromGuest(v any, resolve Resolver) (_ any, err error) {
	switch v := v.(type) {
	case string:
		return strings.Clone(v), nil // or it would keep its whole message alive
	case abi.Handle:
		return resolve(v)
	case []any:
		for i := range v {
			if v[i], err = FromGuest(v[i], resolve); err != nil {
				return nil, err
			}
		}
	case abi.Dict:
		return DictFromGuest(v, resolve)
	}
	return v, nil
}

// DictFromGuest is [FromGuest] for a dict.
func DictFromGuest(d abi.Dict, resolve Resolver) (value.Dict, error) {
	b := value.NewBuilder(len(d))
	for _, pair := range d {
		key, keyErr := FromGuest(pair.Key, resolve)
		item, itemErr := FromGuest(pair.Value, resolve)
		if list, ok := key.([]any); ok {
			key = value.Tuple(list)
		}
		if err := errors.Join(keyErr, itemErr, value.CheckKey(key)); err != nil {
			return value.Dict{}, err
		}
		b.Set(key, item)
	}
	return b.Dict(), nil
}
