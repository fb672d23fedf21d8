package registry

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/bridge"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/sdk/abi"
)

// This file finds what does the work that a Python action plugin hands on.

// Taking returns the plugin with a full name if it takes these arguments, and otherwise nil.
func (r *Registry) Taking(name string, args value.Dict) *hostfuncs.Action {
	action, ok := r.plugins.Action(name)
	if !ok || action.Check(args, lang.Constant) != nil {
		return nil
	}
	return action
}

// ModuleFor returns either the plugin or the Python module that runs when caller's action plugin
// calls a module. A module never sees the controller's files, so an action that reads those does not stand for it.
func (r *Registry) ModuleFor(name string, caller *bridge.Module, args value.Dict) (*hostfuncs.Action, *bridge.Module, error) {
	candidates := fqcn.Candidates(name, nil)
	if collection, _, ok := fqcn.Split(caller.Name); ok && !strings.Contains(name, ".") {
		candidates = append(candidates, collection+"."+name)
	}
	for _, candidate := range candidates {
		module, final, err := r.python.BareModule(candidate)
		if err != nil {
			return nil, nil, err
		}
		if native := r.Taking(final, args); native != nil && !readsFiles(native, args) && (module == nil || native.Declaration().Name == final) {
			return native, nil, nil
		}
		if module != nil {
			return nil, module, module.Check()
		}
	}
	if native, ok := r.plugins.Action(name); ok && !native.Builtin() {
		return native, nil, nil
	}
	return nil, nil, problem.New("there is no module %q", name).Fix("install its collection, or give its full name in the plugin")
}

func readsFiles(action *hostfuncs.Action, args value.Dict) bool {
	return slices.ContainsFunc(action.Declaration().Args, func(arg abi.Arg) bool {
		return slices.Contains([]abi.Type{abi.TypeFile, abi.TypeTemplate, abi.TypeScript, abi.TypeDestination}, arg.Type) &&
			slices.ContainsFunc(append([]string{arg.Name}, arg.Aliases...), func(name string) bool { return args.Has(name) })
	})
}
