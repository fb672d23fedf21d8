package script

import (
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A call is one use of a plugin, and the first parameter of its function. Its attributes are
// those of its own kind, the fields of the message that began it, and a method for each
// operation and command.
type call struct {
	opaque
	*sdk.Call
	thread *thread
	plugin *plugin
	args   abi.Dict
	start  abi.Named
	given  *record // start, for the script
	own    attributes

	sending func(abi.Named) // if set, sees each command first
	dry     bool            // changes are reported, and not sent
	changed bool
	unread  []*batch // with changes that the script has not waited for

	rendered map[abi.Handle]abi.Handle // each template's output
}

// finish is the one command that is no method: a function returns instead.
const finish = "finish"

// attributes give their values as they are when read.
type attributes map[string]func() starlark.Value

func constant(v starlark.Value) func() starlark.Value { return func() starlark.Value { return v } }

// methods are those that calls of every kind have, beside the ABI's.
var methods = map[string]func(*call, starlark.Tuple, []starlark.Tuple) (starlark.Value, error){
	"do": (*call).do, "start": (*call).begin, "wait_any": (*call).waitAny, "warn": (*call).warn,
}

func (c *call) Attr(name string) (starlark.Value, error) {
	if read := c.own[name]; read != nil {
		return read(), nil
	}
	if method := methods[name]; method != nil {
		return builtin(name, func(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
			return method(c, args, named)
		}), nil
	}
	if create := operations[unspelled(name)]; create != nil {
		return builtin(name, func(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
			return c.perform(create(), args, named)
		}), nil
	}
	if create := commands[unspelled(name)]; create != nil && name != finish {
		return builtin(name, func(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
			m := create()
			if err := fill(m, args, named); err != nil {
				return nil, err
			}
			c.command(m)
			return starlark.None, nil
		}), nil
	}
	return c.given.Attr(name)
}

func (c *call) AttrNames() []string {
	names := slices.Concat(spelledKeys(c.own), spelledKeys(methods), spelledKeys(operations), spelledKeys(commands), c.given.AttrNames())
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == finish })
}

func spelledKeys[V any](m map[string]V) (names []string) {
	for name := range m {
		names = append(names, spelled(name))
	}
	return names
}

func (c *call) command(m abi.Named) {
	if c.sending != nil {
		c.sending(m)
	}
	c.Send(m)
}

func (c *call) warn(args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	m := &abi.Log{Level: abi.Warning}
	if err := unpack(args, named, "text", &m.Text); err != nil {
		return nil, err
	}
	c.command(m)
	return starlark.None, nil
}

// invoke calls the plugin's function, and has take store what it returns.
func (c *call) invoke(take func(starlark.Value) error, leading ...starlark.Value) error {
	named, err := c.plugin.bind(c.args)
	if err != nil {
		return err
	}
	v, err := starlark.Call(c.thread.Thread, c.plugin.function, leading, named)
	if err == nil {
		err = c.settle()
		if err == nil {
			err = blame(within("what "+c.plugin.function.Name()+" returned", take(v)))
		}
		if at := c.plugin.function.Position(); err != nil {
			err = fmt.Errorf("%s:%d: %w", at.Filename(), at.Line, err)
		}
	}
	if err == nil {
		return nil
	}
	f, _ := errors.AsType[failure](err)
	e := explain(err, "")
	// A filter is given values of any type, so there an error of type may well be the playbook's.
	if isFault(err) && c.plugin.Kind != abi.Filter {
		e.Code = abi.ErrPanic.Code
	}
	return failure{e, f.result}
}
