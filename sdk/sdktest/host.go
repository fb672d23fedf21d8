// Package sdktest runs a module's plugins under plain "go test", against a fake
// host. Register them as usual, from an init function, and call [Host.Action],
// [Host.Strategy] or the method of another kind with a plugin's name.
//
// Arguments get their defaults and are checked by name, but are not converted: give
// each its declared type. A secret is given as its text, and a file or template as
// a name in [Host.Files]. The fake checks no grant. "drover plugin test" tries the
// built module in the real sandbox.
package sdktest

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/drover-run/drover/sdk/abi"
)

// A Host is a target and the controller. Its zero value is ready to use.
type Host struct {
	// Files are the contents of regular files, by path. They answer Stat, Read,
	// Write and Remove. Folders, links and attributes are not kept, so Mkdir, Link
	// and Change just succeed.
	Files            map[string]string
	Variables, Facts abi.Dict // of an action's target
	Check, Diff      bool
	Windows          bool
	Start            time.Time // what the clock shows at first; if zero, a Tuesday at 22:13:20 UTC

	// Answer fills in the reply to every other operation, such as [*abi.Exec],
	// [*abi.HTTP] and [*abi.Ask], and to helpers other than Hash and the parsing of
	// JSON. Its error becomes the operation's. Without it such an operation ends
	// the call with an error.
	Answer func(op abi.Op) error

	// What the plugins have done so far.
	Ops     []abi.Op
	Log     []string      // lines and statuses
	Elapsed time.Duration // on a clock that never waits
}

// Action runs a task. A task that fails has an error, and may have a result too.
func (h *Host) Action(name string, args abi.Dict) (result abi.Dict, err error) {
	c := h.begin()
	defer c.end()
	start := &abi.RunAction{Host: "test", Check: h.Check, Diff: h.Diff, Windows: h.Windows}
	d, err := c.bind(abi.Action, name, args, &start.Args)
	if err != nil {
		return nil, err
	}
	if h.Check && !d.CheckMode {
		return abi.DictOf("changed", false, "skipped", true), nil
	}
	start.Plugin = d.Name
	if err := c.run(start); err != nil {
		return nil, err
	}
	result = c.resolve(c.finish.Result).(abi.Dict)
	result.Set("changed", result.At("changed") == true)
	return result, c.finish.Err
}

// Filter applies a filter to one value.
func (h *Host) Filter(name string, input any, args abi.Dict) (output any, err error) {
	c := h.begin()
	defer c.end()
	start := &abi.RunFilter{Inputs: []any{input}}
	d, err := c.bind(abi.Filter, name, args, &start.Args)
	if err != nil {
		return nil, err
	}
	start.Plugin = d.Name
	if err := c.run(start); err != nil {
		return nil, err
	}
	if c.finish.Err != nil {
		return nil, c.finish.Err
	}
	return c.finish.Outputs[0], nil
}

// Connection opens a session, and returns the operation that made it: an
// [*abi.OpenProcess], [*abi.OpenSSH], [*abi.OpenWinRM] or [*abi.OpenLocal]. A connection
// that carries the session itself runs until Answer fails its [*abi.Accept].
func (h *Host) Connection(name string, args abi.Dict) (opened abi.Op, err error) {
	c := h.begin()
	defer c.end()
	start := new(abi.RunConnection)
	d, err := c.bind(abi.Connection, name, args, &start.Args)
	if err != nil {
		return nil, err
	}
	start.Plugin = d.Name
	if err := c.run(start); err != nil {
		return nil, err
	}
	opened, ok := c.handles[c.finish.Session].(abi.Op)
	if !ok && c.finish.Err == nil {
		return nil, errors.New("the connection finished without a session")
	}
	return opened, c.finish.Err
}

// bind finds a plugin, and sets the arguments that it is to see.
func (c *call) bind(kind abi.Kind, name string, given abi.Dict, bound *abi.Dict) (*abi.Declaration, error) {
	for _, d := range c.manifest.Plugins {
		if d.Kind == kind && slices.ContainsFunc(append(d.Aliases, d.Name), func(full string) bool { return name == full || name == abi.ShortName(full) }) {
			var err error
			*bound, err = c.arguments(&d, given)
			return &d, err
		}
	}
	return nil, fmt.Errorf("no %s %q is registered: call sdk.Register from an init function", kind, name)
}

func (c *call) arguments(d *abi.Declaration, given abi.Dict) (bound abi.Dict, _ error) {
	given = slices.Clone(given)
	for _, arg := range d.Args {
		v := arg.Default
		given = slices.DeleteFunc(given, func(p abi.Pair) bool {
			name, _ := p.Key.(string)
			found := name == arg.Name || slices.Contains(arg.Aliases, name)
			if found && p.Value != nil {
				v = p.Value
			}
			return found
		})
		switch {
		case v == nil && arg.Required:
			return nil, fmt.Errorf("%s needs the argument %s", d.Name, arg.Name)
		case v == nil:
			continue
		case arg.Refused != "":
			return nil, fmt.Errorf("%s refuses the argument %s: %s", d.Name, arg.Name, arg.Refused)
		case !fits(v, arg.Type):
			return nil, fmt.Errorf("the argument %s is declared as %s, and the fake host does not convert the type %T", arg.Name, arg.Type, v)
		}
		bound.Set(arg.Name, c.export(arg.Type, v))
	}
	if len(given) > 0 && !d.Open {
		return nil, fmt.Errorf("%s has no argument %v", d.Name, given[0].Key)
	}
	return append(bound, given...), nil
}

func fits(v any, t abi.Type) bool {
	switch v.(type) {
	case bool:
		return t == abi.TypeRaw || t == abi.TypeBool
	case int:
		return t == abi.TypeRaw || t == abi.TypeInt
	case float64:
		return t == abi.TypeRaw || t == abi.TypeFloat
	case abi.Dict:
		return t == abi.TypeRaw || t == abi.TypeDict
	case string:
		return !slices.Contains([]abi.Type{abi.TypeBool, abi.TypeInt, abi.TypeFloat, abi.TypeDict, abi.TypeList}, t)
	}
	return t == abi.TypeRaw || t == abi.TypeList
}

func (c *call) export(t abi.Type, v any) any {
	switch t {
	case abi.TypeSecret:
		return c.keep(v)
	case abi.TypeFile, abi.TypeTemplate, abi.TypeScript, abi.TypeDestination:
		return abi.DictOf("name", v, "handle", c.keep(c.Files[v.(string)]))
	}
	return v
}
