package project

import (
	"slices"
	"sync"

	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/lang/library"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	"github.com/drover-run/drover/runtime/internal/load/lookup"
	"github.com/drover-run/drover/sdk/abi"
)

var nativeLibrary = sync.OnceValue(func() lang.Library { return library.New(library.Options{}) })

// Native reports whether a name belongs to the core, so that no plugin may take it.
func Native(kind abi.Kind, name string) (taken bool) {
	switch kind {
	case abi.Action:
		return registry.IsCore(name) || name == "import_playbook"
	case abi.Filter:
		_, taken = nativeLibrary().Find(lang.Filter, name)
	case abi.Lookup:
		taken = slices.ContainsFunc(lookup.Declarations(), func(d abi.Declaration) bool { return abi.ShortName(d.Name) == name })
	case abi.Inventory:
		taken = inventory.Reserved(name)
	case abi.Callback:
		taken = config.Cosmetic(name)
	}
	return taken
}
