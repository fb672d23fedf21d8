package script

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/drover-run/drover/sdk/abi"
)

// fromValue converts one of the ABI's values for the script.
func fromValue(v any) (_ starlark.Value, err error) {
	switch v := v.(type) {
	case bool:
		return starlark.Bool(v), nil
	case int:
		return starlark.MakeInt(v), nil
	case float64:
		return starlark.Float(v), nil
	case string:
		return starlark.String(v), nil
	case abi.Handle:
		return handle{id: v}, nil
	case []any:
		items := make([]starlark.Value, len(v))
		for i := range v {
			if items[i], err = fromValue(v[i]); err != nil {
				return nil, err
			}
		}
		return starlark.NewList(items), nil
	case abi.Dict:
		dict := starlark.NewDict(len(v))
		for _, pair := range v {
			key, keyErr := fromValue(pair.Key)
			item, err := fromValue(pair.Value)
			if err := errors.Join(keyErr, err); err != nil {
				return nil, err
			}
			if err := dict.SetKey(key, item); err != nil {
				return nil, err
			}
		}
		return dict, nil
	}
	return starlark.None, nil
}

// maxItems bounds a value that leaves the script.
const maxItems = 1 << 20

var errTooLarge = fmt.Errorf("the value has more than %d items, which is the limit", maxItems)

// toValue converts a script's value for the ABI.
func toValue(v starlark.Value) (any, error) { return new(exporter).value(v, 0) }

// An exporter counts the items of one value.
type exporter struct {
	items int
	// large are the containers of some size that it has converted. A list that holds another
	// twice, forty times over, is small in Starlark, and must be refused without a walk.
	large map[any]exported
}

type exported struct {
	value any
	items int
}

func (e *exporter) value(v starlark.Value, depth int) (any, error) {
	if e.items++; e.items > maxItems {
		return nil, errTooLarge
	}
	if depth >= abi.MaxDepth {
		return nil, fmt.Errorf("the value holds itself, or is nested more than %d deep, which is the limit", abi.MaxDepth)
	}
	switch v := v.(type) {
	case starlark.NoneType:
		return nil, nil
	case starlark.Bool:
		return bool(v), nil
	case starlark.Int:
		n, ok := v.Int64()
		if !ok {
			return nil, errors.New("an integer has more than 64 bits, which is the limit")
		}
		return int(n), nil
	case starlark.Float:
		return float64(v), nil
	case starlark.String:
		return string(v), nil
	case starlark.Bytes:
		return string(v), nil
	case handle:
		return v.bare()
	case *member:
		return v.name, nil
	case *starlark.List, *starlark.Dict:
		return e.shared(v, v, depth)
	case starlark.Tuple:
		if len(v) > 0 {
			return e.shared(v, [2]*starlark.Value{&v[0], &v[len(v)-1]}, depth)
		}
	}
	return e.container(v, depth)
}

// shared converts a container that may be met again, and then has the same key.
func (e *exporter) shared(v starlark.Value, key any, depth int) (any, error) {
	if known, ok := e.large[key]; ok {
		if e.items += known.items; e.items > maxItems {
			return nil, errTooLarge
		}
		return known.value, nil
	}
	const worthKeeping = 64 // items
	before := e.items
	converted, err := e.container(v, depth)
	if e.items-before >= worthKeeping {
		if e.large == nil {
			e.large = map[any]exported{}
		}
		e.large[key] = exported{converted, e.items - before}
	}
	return converted, err
}

func (e *exporter) container(v starlark.Value, depth int) (any, error) {
	switch v := v.(type) {
	case *starlark.Dict: // which is a mapping, but a guest is slow to find a type's methods
		return e.dict(v.Items(), depth)
	case *starlark.List:
		return e.list(v, depth)
	case mapping:
		return e.dict(v.Items(), depth)
	case starlark.Sequence:
		return e.list(v, depth)
	}
	return nil, mismatch(v, "None, a bool, a number, a string, a list or a dict")
}

// A mapping is a dict, or a [record].
type mapping interface{ Items() []starlark.Tuple }

func (e *exporter) dict(items []starlark.Tuple, depth int) (_ abi.Dict, err error) {
	dict := make(abi.Dict, len(items))
	for i, item := range items {
		if dict[i].Key, err = e.value(item[0], depth+1); err != nil {
			return nil, err
		}
		if dict[i].Value, err = e.value(item[1], depth+1); err != nil {
			return nil, err
		}
	}
	return dict, nil
}

func (e *exporter) list(items starlark.Sequence, depth int) ([]any, error) {
	if items.Len() > maxItems {
		return nil, errTooLarge
	}
	list := make([]any, 0, items.Len())
	for item := range starlark.Elements(items) {
		v, err := e.value(item, depth+1)
		if err != nil {
			return nil, err
		}
		list = append(list, v)
	}
	return list, nil
}

// An opaque value has its type's name, and nothing to show, to freeze or to hash.
type opaque string

func (o opaque) Type() string          { return string(o) }
func (o opaque) String() string        { return "<" + string(o) + ">" }
func (opaque) Freeze()                 {}
func (opaque) Truth() starlark.Bool    { return true }
func (o opaque) Hash() (uint32, error) { return 0, errors.New("unhashable type: " + string(o)) }

// A handle stands for something that stays on the host: a file, a secret or a session.
type handle struct {
	id     abi.Handle
	name   string // a file's, as the task gave it
	prefix string // what goes before a secret in a header
}

func (handle) Type() string            { return "handle" }
func (handle) String() string          { return "<handle>" }
func (handle) Freeze()                 {}
func (handle) Truth() starlark.Bool    { return true }
func (h handle) Hash() (uint32, error) { return uint32(h.id), nil }
func (handle) AttrNames() []string     { return []string{"name"} }

func (h handle) Attr(name string) (starlark.Value, error) {
	if name == "name" {
		return starlark.String(h.name), nil
	}
	return nil, nil
}

// Binary lets a header's value be written "Bearer " + token.
func (h handle) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	if text, ok := other.(starlark.String); ok && op == syntax.PLUS && side == starlark.Right {
		h.prefix = string(text) + h.prefix
		return h, nil
	}
	return nil, nil
}

func (h handle) bare() (abi.Handle, error) {
	if h.prefix != "" {
		return 0, errors.New("text joined to a handle can only be the value of a header")
	}
	return h.id, nil
}
