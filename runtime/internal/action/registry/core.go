package registry

import (
	"iter"
	"maps"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/sdk/abi"
)

// IsCore reports whether a canonical name is that of an action which runs in the core.
func IsCore(action string) bool {
	d := declared[action]
	return d != nil && d.core
}

// TraitsOf returns those of an action, by its canonical name. Most have none.
func TraitsOf(action string) trait.Set {
	if d := declared[action]; d != nil {
		return d.traits
	}
	return 0
}

// CoreNames lists the core's actions, in no order.
func CoreNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for name, d := range declared {
			if d.core && !yield(name) {
				return
			}
		}
	}
}

// Declarations describes the core's actions as plugins describe theirs, for the manual.
func Declarations() (all []abi.Declaration) {
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if d := declared[name]; d.core {
			all = append(all, abi.Declaration{Kind: abi.Action, Name: fqcn.InBuiltin(name), Doc: d.doc, Args: d.args, Open: d.open, FreeForm: d.freeForm, CheckMode: true})
		}
	}
	return all
}

// Unevaluated returns those of a core action's arguments that are expressions.
func Unevaluated(action string) []any { return declared[action].unevaluated }

// CheckArguments refuses an argument that a core action does not have.
func CheckArguments(action string, args value.Dict) error {
	d := declared[action]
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
