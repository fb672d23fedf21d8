// Package registry knows every action: those of the core, the Wasm plugins, and
// Ansible's modules. [Registry.Resolve] says which one a name means, and [TraitsOf]
// how a run treats it. The core's are declared in declarations.go.
//
// It runs none of them. Goroutines may share a Registry.
package registry

import (
	"iter"

	"github.com/drover-run/drover/runtime/internal/action/bridge"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/sdk/abi"
)

// A Registry is the actions that one project can use.
type Registry struct {
	plugins *store.Store
	python  *bridge.Catalog
}

// New returns the registry of the core's actions, a store's and a catalog's.
func New(plugins *store.Store, python *bridge.Catalog) *Registry { return &Registry{plugins, python} }

// Resolve looks for the action that a name means, in Ansible's order: the
// collections keyword, a library folder, then what is built in.
func (r *Registry) Resolve(name string, collections []string) (playbook.Spec, error) {
	if TraitsOf(fqcn.Bare(name)).Has(trait.Imports) { // which nothing can replace
		spec, _ := r.find(name)
		return spec, nil
	}
	missing := name
	for _, candidate := range fqcn.Candidates(name, collections) {
		_, legacy := fqcn.CutLegacy(candidate)
		if spec, ok := r.find(candidate); ok && (!legacy || !r.python.Own(candidate)) {
			return spec, nil
		}
		module, final, err := r.python.Module(candidate)
		if err != nil {
			return playbook.Spec{}, err
		}
		if spec, ok := r.find(final); ok && !r.python.Own(candidate) {
			return spec, nil
		}
		if module != nil {
			// Its full name keeps a module of the project's apart from drover's own.
			canonical, _ := fqcn.CutBuiltin(r.python.Identity(candidate, module))
			if declared[canonical] != nil && r.python.Own(candidate) {
				canonical = fqcn.InLegacy(canonical)
			}
			return playbook.Spec{Name: canonical, Open: true, Module: describe(module), Refusal: module.Check}, nil
		}
		if fqcn.Bare(final) != fqcn.Bare(candidate) {
			missing = final
		}
	}
	return playbook.Spec{}, playbook.UnknownAction{Name: missing}
}

// Has reports whether the core or a plugin has an action of some name.
func (r *Registry) Has(name string) bool {
	_, ok := r.find(name)
	return ok
}

// Names yields the short names of the core's actions and the plugins'.
func (r *Registry) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, names := range []iter.Seq[string]{CoreNames(), r.plugins.Names(abi.Action)} {
			for name := range names {
				if !yield(abi.ShortName(name)) {
					return
				}
			}
		}
	}
}

// FullName returns the name of a task's action with its collection.
func (r *Registry) FullName(a *playbook.Action) string {
	if a.Module != nil {
		return a.Module.Name
	}
	if plugin, ok := r.plugins.Action(a.Name); ok {
		return plugin.Declaration().Name
	}
	return fqcn.InBuiltin(a.Name)
}

// Module returns the code of the module that a task was resolved to.
func (r *Registry) Module(m *playbook.Module) *bridge.Module {
	return r.python.ModuleAt(m.Name, m.Path, m.Plugin)
}

// Original returns Ansible's module for a built-in action, or nil if none can run.
func (r *Registry) Original(d *abi.Declaration) *playbook.Module {
	return describe(r.python.Original(d.Name))
}

func describe(m *bridge.Module) *playbook.Module {
	if m == nil {
		return nil
	}
	return &playbook.Module{Name: m.Name, Path: m.Path, Plugin: m.Plugin, RunsOnce: m.RunsOnce()}
}
