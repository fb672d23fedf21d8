package sdk

import "github.com/drover-run/drover/sdk/abi"

// A Mapper is a filter: a value in, a value out. It may use the pure helpers.
// Positional arguments fill the declared ones in order.
type Mapper interface {
	Declarer
	Apply(input any) (any, error)
}

// Filter makes a plugin of the struct T.
func Filter[T any, P interface {
	*T
	Mapper
}](name string, aliases ...string) Plugin {
	return newPlugin[T, P](abi.Filter, name, aliases)
}

func runFilter(_ *Call, start abi.Envelope, f *abi.Finish) {
	var m abi.RunFilter
	must(start.Read(&m))
	filter := bind(abi.Filter, m.Plugin, m.Args).(Mapper)
	for i, input := range m.Inputs {
		if m.Inputs[i], f.Err = filter.Apply(input); f.Err != nil {
			return
		}
	}
	f.Outputs = m.Inputs
}
