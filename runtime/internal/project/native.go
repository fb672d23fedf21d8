package project

import (
	"sync"

	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/lang/library"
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
	}
	return taken
}
