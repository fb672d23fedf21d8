package task

import (
	"iter"
	"maps"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/playbook"
	"github.com/drover-run/drover/sdk/abi"
)

// Core describes one of the core's actions to the loader.
func Core(name string) (_ playbook.Spec, ok bool) {
	d := registry[name]
	if d == nil || d.run == nil {
		return playbook.Spec{}, false
	}
	spec := playbook.Spec{Name: name, Args: d.names, Open: d.open, FreeForm: d.freeForm, Check: d.check}
	if d.required != "" {
		spec.Required = [][]string{{d.required}}
	}
	return spec, true
}

// CoreNames lists the core's actions, in no order.
func CoreNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for name, d := range registry {
			if d.run != nil && !yield(name) {
				return
			}
		}
	}
}

// Declarations describes the core's actions as plugins describe theirs, for the
// manual. The imports are among them.
func Declarations() (all []abi.Declaration) {
	for _, name := range slices.Sorted(maps.Keys(registry)) {
		if d := registry[name]; d.doc != "" {
			all = append(all, abi.Declaration{Kind: abi.Action, Name: "ansible.builtin." + name, Doc: d.doc, Args: d.args, Open: d.open, CheckMode: true})
		}
	}
	return all
}

func (d *declaration) checkNames(action string, args value.Dict) error {
	if d.open {
		return nil
	}
	for key := range args.All() {
		if arg := value.Str(key); !slices.Contains(d.names, arg) {
			return problem.New("%s has no argument %q", action, arg).Suggest(arg, slices.Values(d.names))
		}
	}
	return nil
}

// first returns the argument under the first of names that was given.
func first(args value.Dict, names ...string) any {
	for _, name := range names {
		if v := args.At(name); v != nil {
			return v
		}
	}
	return nil
}
