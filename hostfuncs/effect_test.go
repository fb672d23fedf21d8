package hostfuncs

import (
	"slices"
	"testing"

	"github.com/drover-run/drover/sdk/abi"
)

// A new operation counts as a change until it is classed, so check mode would refuse it.
func TestEveryOperationIsClassed(t *testing.T) {
	t.Parallel()
	classed := map[effect][]string{}
	for name, h := range operations {
		effect, _ := effectOf(h.create().(abi.Op))
		classed[effect] = append(classed[effect], name)
	}
	for effect, want := range map[effect][]string{
		change: {"change", "fetch", "link", "mkdir", "remove", "write"},
		opaque: {"exec", "powershell", "run"},
	} {
		if got := slices.Sorted(slices.Values(classed[effect])); !slices.Equal(got, want) {
			t.Errorf("effect %d: got %v, want %v", effect, got, want)
		}
	}
	for method, want := range map[string]effect{"": look, "GET": look, "HEAD": look, "get": opaque, "POST": opaque, "OPTIONS": opaque} {
		if got, _ := effectOf(&abi.HTTP{Method: method}); got != want {
			t.Errorf("HTTP %q: got effect %d, want %d", method, got, want)
		}
	}
}
