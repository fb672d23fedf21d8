package hostfuncs

import (
	"errors"
	"fmt"
	"sync"

	"github.com/drover-run/drover/hostfuncs/internal/args"
	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/hostfuncs/internal/wire"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

// A plugin is what all kinds share.
type plugin struct {
	module *Module
	kind   abi.Kind
	name   string
	schema func() (*args.Schema, error)
}

func (m *Module) plugin(kind abi.Kind, name string) *plugin {
	return &plugin{m, kind, name, sync.OnceValues(func() (*args.Schema, error) {
		manifest, err := m.Manifest()
		if err != nil {
			return nil, err
		}
		for i := range manifest.Plugins {
			if d := &manifest.Plugins[i]; d.Kind == kind && d.Name == name {
				return args.Compile(d)
			}
		}
		return nil, m.unusable(fmt.Errorf("it has no %s %s", kind, name))
	})}
}

func (p *plugin) String() string { return "the " + string(p.kind) + " " + abi.ShortName(p.name) }

// Builtin reports whether the plugin is one of drover's own.
func (p *plugin) Builtin() bool { return p.module.options.Builtin }

// Declaration returns what the plugin says about itself. Do not change it. If its
// module cannot be loaded it takes any argument, and Check gives the reason.
func (p *plugin) Declaration() *abi.Declaration {
	schema, err := p.schema()
	if err != nil {
		return &abi.Declaration{Kind: p.kind, Name: p.name, Open: true, FreeForm: "_raw_params"}
	}
	return schema.Declaration
}

// Check finds the faults in arguments that are certain before they are
// evaluated: unknown names, and bad values among those that are constant.
func (p *plugin) Check(given value.Dict, constant func(any) bool) error {
	schema, err := p.schema()
	if err != nil {
		return err
	}
	return schema.Check(given, constant)
}

// bind checks and converts a call's arguments.
func (p *plugin) bind(given value.Dict) (*args.Schema, args.Bound, error) {
	schema, err := p.schema()
	if err != nil {
		return nil, args.Bound{}, err
	}
	bound, err := schema.Bind(given)
	return schema, bound, err
}

// begin opens a call, and returns its arguments as the guest is to see them.
func (p *plugin) begin(schema *args.Schema, bound args.Bound) (*call, abi.Dict, error) {
	// A simulation has its own say on each grant, when that is used.
	if o := &p.module.options; !o.Builtin && o.Simulation == nil && p.kind != abi.Filter {
		var given value.Dict
		for i, v := range bound.Values {
			given = given.Set(schema.Args[i].Name, v)
		}
		if err := p.Ungranted(given); err != nil {
			return nil, nil, err
		}
	}
	in, err := p.module.instance(p.kind)
	if err != nil {
		return nil, nil, err
	}
	c := newCall(p, in)
	exported, err := wire.DictToGuest(bound.Others)
	if err != nil {
		return nil, nil, err
	}
	for i, v := range bound.Values {
		if v == nil {
			continue
		}
		if v, err = c.export(&schema.Args[i], v); err != nil {
			return nil, nil, fmt.Errorf("the argument %s: %w", schema.Args[i].Name, err)
		}
		exported = append(exported, abi.Pair{Key: schema.Args[i].Name, Value: v})
	}
	return c, exported, nil
}

func (c *call) export(arg *abi.Arg, v any) (any, error) {
	text, _ := v.(string)
	if text != "" && (arg.NoLog || arg.Type == abi.TypeSecret) {
		c.masked = append(c.masked, text)
	}
	switch {
	case arg.Type == abi.TypeSecret:
		return c.keep(secret{text: text})
	case args.IsHandle(arg.Type):
		handle, err := c.keep(&controllerFile{role: arg.Type, name: text})
		return abi.DictOf("name", text, "handle", handle), err
	}
	v, _, err := wire.ToGuest(v)
	return v, err
}

// guestError turns the error with which a guest finished into one for the user.
func guestError(err error) error {
	e := abi.AsError(err)
	if errors.Is(e, abi.ErrPanic) {
		return &problem.Problem{Cause: rule.NoCrash.Errorf("it panicked: %w", e), Remedy: e.Remedy}
	}
	return &problem.Problem{Cause: e, Remedy: e.Remedy}
}
