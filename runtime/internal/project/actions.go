package project

import (
	"iter"
	"slices"
	"strings"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/bridge"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/playbook"
	"github.com/drover-run/drover/runtime/internal/store"
	"github.com/drover-run/drover/runtime/internal/task"
	"github.com/drover-run/drover/sdk/abi"
)

// actions shows the loader the core's actions and the plugins' as one set.
type actions struct {
	plugins *store.Store
	python  *bridge.Catalog
}

func (a actions) Find(name string) (playbook.Spec, bool) {
	if spec, ok := task.Core(name); ok {
		spec.PassesOver = passesOver("ansible.builtin."+name, spec.Args)
		return spec, true
	}
	action, ok := a.plugins.Action(name)
	if !ok {
		return playbook.Spec{}, false
	}
	d := action.Declaration()
	spec := playbook.Spec{
		Name: abi.ShortName(d.Name), Open: d.Open, FreeForm: d.FreeForm, Command: d.FreeForm != "",
		Check:   func(args value.Dict) error { return action.Check(args, lang.Constant) },
		StandIn: func(args value.Dict) *bridge.Module { return a.python.StandIn(d.Name, lacking(action, args)) },
	}
	// Another plugin may have the short name.
	if other, ok := a.plugins.Action(spec.Name); !ok || other.Declaration().Name != d.Name {
		spec.Name = d.Name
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
	spec.PassesOver = passesOver(d.Name, spec.Args)
	return spec, true
}

// idleArguments are those that Ansible's actions accept in YAML beyond their own, and
// make no use of. An action with none listed accepts any.
var idleArguments = map[string][]string{
	"ansible.builtin.fetch":                  nil,
	"ansible.builtin.meta":                   nil,
	"ansible.builtin.raw":                    nil,
	"ansible.builtin.template":               {"decrypt", "local_follow", "remote_src"},
	"ansible.builtin.validate_argument_spec": nil,
}

func passesOver(action string, own []string) func(name string) bool {
	idle, ok := idleArguments[action]
	if !ok {
		return nil
	}
	return func(name string) bool {
		return !slices.Contains(own, name) && (idle == nil || slices.Contains(idle, name))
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

func (a actions) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, names := range []iter.Seq[string]{task.CoreNames(), a.plugins.Names(abi.Action)} {
			for name := range names {
				if !yield(abi.ShortName(name)) {
					return
				}
			}
		}
	}
}

func (a actions) checkStrategy(name string) error {
	if _, ok := a.plugins.Strategy(name); ok {
		return nil
	}
	if err := a.python.RefuseStrategy(name); err != nil {
		return err
	}
	var names []string
	for full := range a.plugins.Names(abi.Strategy) {
		names = append(names, abi.ShortName(full))
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	return problem.New("there is no strategy %q", name).Fix("use one of %s", strings.Join(names, ", ")).Suggest(name, slices.Values(names))
}
