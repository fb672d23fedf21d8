package task

import (
	"maps"
	"slices"
	"testing"

	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/trait"
)

func TestEveryCoreActionHasAPerformer(t *testing.T) {
	declared, performed := slices.Sorted(registry.CoreNames()), slices.Sorted(maps.Keys(performers))
	declared = slices.DeleteFunc(declared, func(name string) bool { return registry.TraitsOf(name).Has(trait.Imports) })
	if !slices.Equal(declared, performed) {
		t.Errorf("the registry declares %v, and there are performers for %v", declared, performed)
	}
}
