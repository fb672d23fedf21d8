package manual

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/lang/library"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	"github.com/drover-run/drover/runtime/internal/load/lookup"
	"github.com/drover-run/drover/sdk/abi"
)

// Kinds are all the kinds of plugin, in the order in which [Find] tries them.
var Kinds = []abi.Kind{abi.Action, abi.Strategy, abi.Connection, abi.Lookup, abi.Inventory, abi.Callback, abi.Filter}

// CheckKind returns an error unless a flag's text is one of those.
func CheckKind(text string) error {
	var names []string
	for _, kind := range Kinds {
		names = append(names, string(kind))
	}
	if !slices.Contains(names, text) {
		return problem.New("give one of %s", strings.Join(names, ", "))
	}
	return nil
}

// core returns the plugins of a kind that are in no module.
func core(kind abi.Kind) []abi.Declaration {
	switch kind {
	case abi.Action:
		return registry.Declarations()
	case abi.Lookup:
		return lookup.Declarations()
	case abi.Inventory:
		return []abi.Declaration{inventory.Constructed}
	case abi.Filter:
		return coreFilters()
	}
	return nil
}

// coreFilters have only their signatures: Jinja's and Ansible's manuals say what they do.
func coreFilters() (all []abi.Declaration) {
	filters := library.New(library.Options{})
	for name := range filters.Names(lang.Filter) {
		f, _ := filters.Find(lang.Filter, name)
		d := abi.Declaration{Kind: abi.Filter, Name: fqcn.InBuiltin(name), Doc: "As in Ansible.", Open: f.Named}
		for _, p := range f.Params[min(1, len(f.Params)):] {
			d.Args = append(d.Args, abi.Arg{Name: p.Name, Type: abi.TypeRaw, Required: p.Required, Default: declared(p.Default)})
		}
		all = append(all, d)
	}
	return all
}

// declared gives a default as a module would declare it.
func declared(v any) any {
	d, ok := v.(value.Dict)
	if !ok {
		return v
	}
	pairs := abi.Dict{}
	for key, item := range d.All() {
		pairs = append(pairs, abi.Pair{Key: key, Value: declared(item)})
	}
	return pairs
}

// All returns the core's plugins of a kind and the store's, in order of short name.
func All(plugins *store.Store, kind abi.Kind) []abi.Declaration {
	all := slices.Clone(core(kind))
	for name := range plugins.Names(kind) {
		if plugin, ok := plugins.Plugin(kind, name); ok {
			all = append(all, *plugin.Declaration())
		}
	}
	slices.SortFunc(all, func(a, b abi.Declaration) int {
		return cmp.Or(cmp.Compare(abi.ShortName(a.Name), abi.ShortName(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return slices.CompactFunc(all, func(a, b abi.Declaration) bool { return a.Name == b.Name })
}

// Find returns the plugin that a playbook means by name, in each of kinds that has one.
func Find(plugins *store.Store, name string, kinds []abi.Kind) (found []abi.Declaration, _ error) {
	var names []string
	for _, kind := range kinds {
		names = slices.AppendSeq(names, plugins.Names(kind))
		own := core(kind)
		for _, d := range own {
			names = append(names, abi.ShortName(d.Name))
		}
		if i := slices.IndexFunc(own, func(d abi.Declaration) bool { return abi.ShortName(d.Name) == fqcn.Bare(name) }); i >= 0 {
			found = append(found, own[i])
		} else if plugin, ok := plugins.Plugin(kind, name); ok {
			// A module that cannot be loaded declares nothing, and a check says why.
			d := plugin.Declaration()
			if d.Doc == "" && len(d.Args) == 0 {
				if err := plugin.Check(value.Dict{}, func(any) bool { return false }); err != nil {
					return nil, err
				}
			}
			found = append(found, *d)
		}
	}
	switch {
	case found != nil:
		return found, nil
	case len(kinds) == 1:
		return nil, problem.New("there is no %s %q", kinds[0], name).Fix("list them with drover doc --kind %s", kinds[0]).Suggest(name, slices.Values(names))
	}
	return nil, problem.New("there is no action %q, nor a plugin of another kind", name).Fix("list them with drover doc").Suggest(name, slices.Values(names))
}
