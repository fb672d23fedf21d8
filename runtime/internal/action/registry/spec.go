package registry

import (
	"slices"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/sdk/abi"
)

// find describes the core action or the plugin that has a name.
func (r *Registry) find(name string) (playbook.Spec, bool) {
	short := fqcn.Bare(name)
	kept := r.plugins.Kept(abi.Action, short)
	if !kept {
		name = short
	}
	if d := declared[short]; d != nil && d.core && (!kept || name == fqcn.InBuiltin(short)) {
		spec := playbook.Spec{
			Name: short, Traits: d.traits, Args: d.names, Open: d.open, FreeForm: d.freeForm,
			Expression: d.expression, Conditions: d.conditions, Check: d.check, PassesOver: d.passesOver(d.names),
		}
		if d.required != "" {
			spec.Required = [][]string{{d.required}}
		}
		return spec, true
	}
	action, ok := r.plugins.Action(name)
	if !ok {
		return playbook.Spec{}, false
	}
	d := action.Declaration()
	spec := playbook.Spec{
		Name: abi.ShortName(d.Name), Open: d.Open, FreeForm: d.FreeForm, Command: d.FreeForm != "",
		Check: func(args value.Dict) error { return action.Check(args, lang.Constant) },
		StandIn: func(args value.Dict) *playbook.Module {
			return describe(r.python.StandIn(d.Name, lacking(action, args)))
		},
	}
	// Another plugin may have the short name.
	if other, ok := r.plugins.Action(spec.Name); !ok || other.Declaration().Name != d.Name {
		spec.Name = d.Name
	} else if declared[spec.Name] != nil && r.plugins.Kept(abi.Action, spec.Name) {
		spec.Name = fqcn.InLegacy(spec.Name) // the core would take the short name for its own
	}
	for _, arg := range d.Args {
		names := append([]string{arg.Name}, arg.Aliases...)
		spec.Args = append(spec.Args, names...)
		if arg.Required {
			spec.Required = append(spec.Required, names)
		}
		if arg.Type == abi.TypeMode {
			spec.Modes = append(spec.Modes, names...)
		}
	}
	if short, builtin := fqcn.CutBuiltin(d.Name); builtin {
		spec.PassesOver = declared[short].passesOver(spec.Args)
	}
	return spec, true
}

// passesOver is [playbook.Spec.PassesOver] for an action with its own arguments. d may be nil.
func (d *declaration) passesOver(own []string) func(name string) bool {
	if d == nil || !d.ignores {
		return nil
	}
	return func(name string) bool {
		return !slices.Contains(own, name) && (d.idle == nil || slices.Contains(d.idle, name))
	}
}

// lacking returns the arguments that an action does not have, refuses, or has
// no such choice for. The value of one that is not constant is nil.
func lacking(action *hostfuncs.Action, args value.Dict) (lacked value.Dict) {
	if action.Check(args, lang.Constant) == nil {
		return lacked
	}
	declared := action.Declaration().Args
	for name, v := range args.All() {
		i := slices.IndexFunc(declared, func(arg abi.Arg) bool { return arg.Name == name || slices.Contains(arg.Aliases, value.Str(name)) })
		limited := i < 0 || declared[i].Refused != "" || len(declared[i].Choices) > 0
		if limited && action.Check(value.DictOf(name, v), lang.Constant) != nil {
			if !lang.Constant(v) {
				v = nil
			}
			lacked = lacked.Set(name, v)
		}
	}
	return lacked
}
