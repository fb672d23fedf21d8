package project

import (
	"errors"
	"iter"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/sdk/abi"
)

// pluginFunctions are the filters and the lookups of a project's modules.
type pluginFunctions struct{ p *Project }

func (f pluginFunctions) Names(kind lang.Kind) iter.Seq[string] {
	if kind == lang.Lookup {
		return f.p.Plugins.Names(abi.Lookup)
	}
	return f.p.Plugins.Filters().Names(kind)
}

func (f pluginFunctions) Find(kind lang.Kind, name string) (*lang.Func, bool) {
	if kind != lang.Lookup {
		return f.p.Plugins.Filters().Find(kind, name)
	}
	lookup, ok := f.p.Plugins.Lookup(name)
	if !ok {
		return nil, false
	}
	return &lang.Func{Rest: true, Named: true, Run: func(c *lang.Call) (any, error) {
		return outside.Input(c.Context, name, []any{c.Rest, c.Named}, func() (any, error) { return f.p.lookUp(lookup, c) })
	}}, true
}

func (p *Project) lookUp(lookup *hostfuncs.Lookup, c *lang.Call) (any, error) {
	if p.options.Simulation != nil {
		return nil, errors.New("a simulation does not run it")
	}
	values, isSecret, err := lookup.Find(c.Context, c.Rest, hostfuncs.Use{Args: c.Named, Check: p.options.Check || p.Planning, NoLog: secret.Hidden(c.Context)})
	if _, own := errors.AsType[hostfuncs.OwnError](err); own {
		return nil, err
	} else if err != nil { // errors="ignore" is for what is not there, and not for a missing grant or a crash
		return nil, lang.Refusal{Err: err}
	}
	if isSecret {
		p.Reader.Secrets().AddValue(values)
		secret.Touch(c.Context)
	}
	return values, nil
}
