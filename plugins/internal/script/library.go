package script

import (
	"errors"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A function is a built-in that needs only its arguments.
type function func(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error)

// builtin begins each of f's errors with its name.
func builtin(name string, f function) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
		v, err := f(args, named)
		return v, blame(within(name, err))
	})
}

// unpack is [starlark.UnpackArgs] without a name, which [builtin] adds.
func unpack(args starlark.Tuple, named []starlark.Tuple, pairs ...any) error {
	if err := starlark.UnpackArgs("", args, named, pairs...); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), ": "))
	}
	return nil
}

// A namespace has a function for each of its members, as a Python module does.
type namespace[T any] struct {
	opaque
	members map[string]T
	bind    func(T) function
}

func (n *namespace[T]) AttrNames() []string {
	return slices.Sorted(slices.Values(spelledKeys(n.members)))
}

func (n *namespace[T]) Attr(name string) (starlark.Value, error) {
	if member, ok := n.members[unspelled(name)]; ok {
		return builtin(name, n.bind(member)), nil
	}
	return nil, nil
}

func module(name opaque, members map[string]function) starlark.Value {
	return &namespace[function]{name, members, func(f function) function { return f }}
}

// library returns the names that every script has, beside Starlark's own and the declarers.
func library() starlark.StringDict {
	return starlark.StringDict{
		"op":     &namespace[func() abi.Op]{"op", operations, prepare},
		"helper": &namespace[func() abi.Op]{"helper", helpers, help},
		"json":   module("json", map[string]function{"loads": loads, "dumps": dumps}),
		"shlex":  module("shlex", map[string]function{"split": split, "quote": quote}),
		"sum":    builtin("sum", sum),
		"fail":   starlark.NewBuiltin("fail", fail),
	}
}

func prepare(create func() abi.Op) function {
	return func(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
		return newRequest(create(), args, named)
	}
}

func help(create func() abi.Op) function {
	return func(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
		r, err := newRequest(create(), args, named)
		if err != nil {
			return nil, err
		}
		r.op.Result().Err = sdk.Help(r.op)
		return r.reply()
	}
}

// answer runs a helper, and returns the field of its reply that p points to.
func answer(op abi.Op, p any) (starlark.Value, error) {
	if err := sdk.Help(op); err != nil {
		return nil, failure{error: err}
	}
	return get(p)
}

func loads(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	op := abi.Parse{Format: abi.JSON}
	if err := unpack(args, named, "s", &op.Text); err != nil {
		return nil, err
	}
	return answer(&op, &op.Value)
}

func dumps(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	op := abi.Format{Format: abi.JSON}
	var v starlark.Value
	if err := unpack(args, named, "obj", &v, "indent??", &op.Indent, "sort_keys?", &op.SortKeys); err != nil {
		return nil, err
	}
	if err := set(&op.Value, v); err != nil {
		return nil, err
	}
	return answer(&op, &op.Text)
}

func split(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	var op abi.Split
	if err := unpack(args, named, "s", &op.Text); err != nil {
		return nil, err
	}
	return answer(&op, &op.Words)
}

func quote(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	var word string
	err := unpack(args, named, "s", &word)
	return starlark.String(sdk.Quote(word)), err
}

func sum(args starlark.Tuple, named []starlark.Tuple) (_ starlark.Value, err error) {
	var items starlark.Iterable
	var total starlark.Value = starlark.MakeInt(0)
	if err := unpack(args, named, "iterable", &items, "start?", &total); err != nil {
		return nil, err
	}
	for item := range starlark.Elements(items) {
		if total, err = starlark.Binary(syntax.PLUS, total, item); err != nil {
			return nil, err
		}
	}
	return total, nil
}

// fail ends the call. Its other keywords go into an action's result, as with Ansible's fail_json.
func fail(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	e, words := new(abi.Error), slices.Clone(args)
	var others []starlark.Tuple
	for _, pair := range named {
		switch pair[0] {
		case starlark.String("msg"):
			words = append(words, pair[1])
		case starlark.String("remedy"):
			e.Remedy = shown(pair[1])
		default:
			others = append(others, pair)
		}
	}
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = shown(word)
	}
	e.Message = strings.Join(texts, " ")
	result, err := new(exporter).dict(others, 0)
	if err != nil {
		return nil, within("fail", err)
	}
	return nil, failure{e, result}
}

// shown is Python's str.
func shown(v starlark.Value) string {
	if text, ok := starlark.AsString(v); ok {
		return text
	}
	return v.String()
}
