package hostfuncs

import (
	"errors"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/hostfuncs/internal/wire"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

// A Filter is a plugin that maps values to values.
type Filter struct {
	*plugin
	quiet bool
}

// Filter returns the filter that the module declares under name.
func (m *Module) Filter(name string) *Filter { return &Filter{plugin: m.plugin(abi.Filter, name)} }

// Quiet returns the same filter for a task with no_log: what it logs is not shown.
func (f *Filter) Quiet() *Filter { return &Filter{f.plugin, true} }

// Apply returns the filter's output for each of inputs, in one call.
func (f *Filter) Apply(inputs []any, arguments value.Dict) ([]any, error) {
	schema, bound, err := f.bind(arguments)
	if err != nil {
		return nil, err
	}
	c, exported, err := f.begin(schema, bound)
	if err != nil {
		return nil, err
	}
	c.quiet = f.quiet
	converted, err := wire.ListToGuest(inputs)
	if err != nil {
		return nil, err
	}
	finish, err := c.once(&abi.RunFilter{Plugin: f.name, Args: exported, Inputs: converted})
	switch {
	case err != nil:
		return nil, err
	case errors.Is(finish.Err, abi.ErrPanic):
		return nil, c.failed(guestError(finish.Err))
	case finish.Err != nil:
		return nil, guestError(finish.Err)
	case len(finish.Outputs) != len(inputs):
		return nil, c.broke(rule.Results, "it gave %d outputs for %d inputs", len(finish.Outputs), len(inputs))
	}
	for i, output := range finish.Outputs {
		if _, isText := output.(string); isText && len(inputs) == 1 {
			break // it is nearly all of its message, so a copy would free nothing
		}
		if finish.Outputs[i], err = wire.FromGuest(output, wire.NoHandles); err != nil {
			return nil, c.failed(rule.Results.Mark(err))
		}
	}
	return finish.Outputs, nil
}
