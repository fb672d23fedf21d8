package project

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/sdk/abi"
)

// Callbacks returns the names in callbacks_enabled that mean a module's callback, one for each.
func (p *Project) Callbacks() (names []string) {
	for _, name := range p.Settings.Callbacks {
		same := func(other string) bool { return abi.ShortName(other) == abi.ShortName(name) }
		if _, ok := p.Plugins.Callback(name); ok && !p.Settings.Ignores(name) && !slices.ContainsFunc(names, same) {
			names = append(names, name)
		}
	}
	return names
}

// surveyCallbacks reports what would make a run go on without one.
func (p *Project) surveyCallbacks() {
	for _, name := range p.Callbacks() {
		plugin, _ := p.Plugins.Callback(name)
		table, err := p.callbackTable(name)
		if err == nil {
			options, _ := lang.Parts(table.Value()).(value.Dict)
			err = cmp.Or(plugin.Check(options, lang.Constant), plugin.Ungranted(options), lacking(plugin.Declaration(), options))
		}
		if err != nil {
			p.options.Survey(problem.Locate(problem.Pos{File: p.Settings.File}, fmt.Errorf("the callback %s would not start: %w", name, err)))
		}
	}
}

func lacking(d *abi.Declaration, options value.Dict) error {
	for _, arg := range d.Args {
		if arg.Required && !options.Has(arg.Name) && !slices.ContainsFunc(arg.Aliases, func(alias string) bool { return options.Has(alias) }) {
			return problem.New("it needs the option %s", arg.Name).Fix("give it under [callbacks.%s]", abi.ShortName(d.Name))
		}
	}
	return nil
}

// callbackTable returns a callback's options as drover.toml has them, or nil.
func (p *Project) callbackTable(name string) (*source.Node, error) {
	file := p.Settings.File
	if file == "" {
		return nil, nil
	}
	data, _, err := p.Reader.Source(file)
	if err != nil {
		return nil, err
	}
	if !source.IsTOML(file) { // $DROVER_CONFIG may name any file
		file += ".toml"
	}
	root, err := p.Reader.Parse(data, file)
	if err != nil {
		return nil, err
	}
	if tables := root.Field("callbacks"); tables != nil {
		for _, table := range tables.Fields {
			if abi.ShortName(table.Name()) != abi.ShortName(name) {
				continue
			} else if table.Kind != source.Map {
				return nil, problem.At(table.Pos, "a callback's options must be a table, not %s", table.Describe()).Fix("write them under [callbacks.%s]", table.Name())
			}
			return table.Node, nil
		}
	}
	return nil, nil
}

// CallbackOptions evaluates those options, with the extra variables.
func (p *Project) CallbackOptions(ctx context.Context, name string) (value.Dict, error) {
	table, err := p.callbackTable(name)
	if err != nil {
		return value.Dict{}, err
	}
	v, err := p.Lang.Eval(ctx, table.Value(), p.ExtraVars)
	options, _ := v.(value.Dict)
	return options, err
}

// OwnPlugins opens the project's plugins once more, for a user that must share no
// instance and no limit with the run, and nothing of a simulation. The caller closes them.
func (p *Project) OwnPlugins(log func(event.Message)) (*store.Store, error) {
	return OpenPlugins(p.Settings, Options{Plugins: p.options.Plugins, Log: log, mask: p.options.mask})
}
