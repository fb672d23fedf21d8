package store

import (
	"iter"
	"slices"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/sdk/abi"
)

// Filters returns the store's filters, for the template language.
func (s *Store) Filters() lang.Library { return filters{s} }

type filters struct{ store *Store }

func (l filters) Names(kind lang.Kind) iter.Seq[string] {
	if kind != lang.Filter {
		return slices.Values([]string(nil))
	}
	return l.store.Names(abi.Filter)
}

func (l filters) Find(kind lang.Kind, name string) (*lang.Func, bool) {
	filter, ok := l.store.Filter(name)
	if !ok || kind != lang.Filter {
		return nil, false
	}
	// The filter itself applies defaults and judges names that are not declared.
	f := &lang.Func{Params: []lang.Param{{Name: "_input", Required: true}}, Named: true}
	for _, arg := range filter.Declaration().Args {
		f.Params = append(f.Params, lang.Param{Name: arg.Name})
	}
	// One whose module is broken declares nothing, and must get to say why.
	f.Rest = filter.Check(value.Dict{}, nil) != nil
	f.RunEach = func(c *lang.Call, inputs []any) ([]any, error) {
		arguments := c.Named
		for i := 1; i < len(c.Args); i++ {
			if c.Args[i] != nil {
				arguments = arguments.Set(f.Params[i].Name, c.Args[i])
			}
		}
		if secret.Hidden(c.Context) {
			return filter.Quiet().Apply(inputs, arguments)
		}
		return filter.Apply(inputs, arguments)
	}
	f.Run = func(c *lang.Call) (any, error) {
		outputs, err := f.RunEach(c, c.Args[:1])
		if err != nil {
			return nil, err
		}
		return outputs[0], nil
	}
	return f, true
}
