package task

import (
	"maps"
	"slices"
	"testing"

	"github.com/drover-run/drover/runtime/internal/action/registry"
)

func TestEveryCoreActionHasAPerformer(t *testing.T) {
	declared, performed := slices.Sorted(registry.CoreNames()), slices.Sorted(maps.Keys(performers))
	if !slices.Equal(declared, performed) {
		t.Errorf("the registry declares %v, and there are performers for %v", declared, performed)
	}
}
