package script

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A kind says how the function of one kind of plugin is called.
type kind struct {
	leading []string // the parameters before its arguments
	run     func(*call, *abi.Finish) error
}

var kinds = map[abi.Kind]kind{
	abi.Action:     {[]string{"host"}, runAction},
	abi.Strategy:   {[]string{"rollout"}, runStrategy},
	abi.Connection: {[]string{"call"}, runConnection},
	abi.Filter:     {[]string{"value"}, runFilter},
	abi.Lookup:     {[]string{"call", "terms"}, runLookup},
	abi.Inventory:  {[]string{"call"}, runInventory},
	abi.Callback:   {[]string{"run"}, runCallback},
}

func kindNames() string {
	var names []string
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		names = append(names, string(kind))
	}
	return strings.Join(names, ", ")
}

// finishWith stores what a function returns: a dict of the named fields of f, or else the first of those.
func finishWith(f *abi.Finish, names ...string) func(starlark.Value) error {
	return func(v starlark.Value) error {
		dict, ok := v.(*starlark.Dict)
		if !ok {
			fields := abi.FieldsOf(f)
			return set(fields[slices.IndexFunc(fields, func(field abi.Field) bool { return field.Name == names[0] })].Pointer, v)
		}
		for _, key := range dict.Keys() {
			if name, _ := starlark.AsString(key); !slices.Contains(names, name) {
				return sdk.Errorf("there is no field %s", key.String()).Fix("return only the " + names[0] + ", or a dict of " + strings.Join(names, " and "))
			}
		}
		return fill(f, nil, dict.Items())
	}
}

// nothing is for a function whose kind has no result. One that returned a refusal would not be heard.
func nothing(v starlark.Value) error {
	if v != starlark.None {
		return mismatch(v, "None")
	}
	return nil
}

func runAction(c *call, f *abi.Finish) error {
	start := c.start.(*abi.RunAction)
	c.own, c.dry = attributes{"name": constant(starlark.String(start.Host))}, start.Check
	err := c.invoke(func(v starlark.Value) error {
		if v == starlark.None {
			return nil
		}
		return set(&f.Result, v)
	}, c)
	if failed, ok := errors.AsType[failure](err); ok {
		f.Result = failed.result
	}
	if _, said := f.Result.Get("changed"); !said && (c.changed || len(c.unread) > 0) {
		f.Result.Set("changed", true)
	}
	return err
}

func runFilter(c *call, f *abi.Finish) error {
	inputs := c.start.(*abi.RunFilter).Inputs
	outputs := make([]any, len(inputs))
	for i := range inputs {
		input, err := fromValue(inputs[i])
		if err == nil {
			err = c.invoke(func(v starlark.Value) error { return set(&outputs[i], v) }, input)
		}
		if err != nil {
			return err
		}
		c.thread.rest()
	}
	f.Outputs = outputs
	return nil
}

func runConnection(c *call, f *abi.Finish) error { return c.invoke(finishWith(f, "session"), c) }

func runLookup(c *call, f *abi.Finish) error {
	terms, err := c.given.Attr("terms")
	if err != nil {
		return err
	}
	return c.invoke(finishWith(f, "outputs", "secret"), c, terms)
}

func runInventory(c *call, f *abi.Finish) error { return c.invoke(finishWith(f, "hosts", "groups"), c) }

func runCallback(c *call, _ *abi.Finish) error {
	c.own = attributes{"events": constant(&eventStream{opaque: "events", call: c})}
	return c.invoke(nothing, c)
}

// An eventStream is a run's events, for a loop to take one by one until the run ends.
type eventStream struct {
	opaque
	call    *call
	waiting []abi.CallbackEvent
	ended   bool
}

func (s *eventStream) Iterate() starlark.Iterator { return s }
func (*eventStream) Done()                        {}

func (s *eventStream) Next(p *starlark.Value) bool {
	for len(s.waiting) == 0 && !s.ended {
		var op abi.Listen
		if err := s.call.Do(&op); err != nil {
			s.call.thread.Cancel(err.Error()) // an iterator has no other way to fail
			return false
		}
		s.call.thread.rest()
		s.waiting, s.ended = op.Events, op.Ended
	}
	if len(s.waiting) == 0 {
		return false
	}
	*p, s.waiting = newRecord(&s.waiting[0], false), s.waiting[1:]
	return true
}
