package hostfuncs

import (
	"slices"
	"testing"

	"github.com/drover-run/drover/sdk/abi"
)

// A new operation counts as a change until it is classed, so check mode would refuse it.
func TestEveryOperationIsClassed(t *testing.T) {
	t.Parallel()
	classed := map[abi.Effect][]string{}
	for name, h := range operations {
		effect := h.create().(abi.Op).Effect()
		classed[effect] = append(classed[effect], name)
	}
	for effect, want := range map[abi.Effect][]string{
		abi.Changes: {"change", "fetch", "link", "mkdir", "remove", "write"},
		abi.Opaque:  {"exec", "powershell", "run"},
	} {
		if got := slices.Sorted(slices.Values(classed[effect])); !slices.Equal(got, want) {
			t.Errorf("effect %d: got %v, want %v", effect, got, want)
		}
	}
	for method, want := range map[string]abi.Effect{"": abi.Looks, "GET": abi.Looks, "HEAD": abi.Looks, "get": abi.Opaque, "POST": abi.Opaque, "OPTIONS": abi.Opaque} {
		if got := (&abi.HTTP{Method: method}).Effect(); got != want {
			t.Errorf("HTTP %q: got effect %d, want %d", method, got, want)
		}
	}
}

func TestOnlyBuiltInModulesAreBelieved(t *testing.T) {
	t.Parallel()
	for builtin, want := range map[bool]abi.Effect{true: abi.Looks, false: abi.Opaque} {
		c := &call{plugin: &plugin{module: &Module{options: Options{Builtin: builtin}}}}
		for _, op := range []abi.Op{&abi.Exec{ReadOnly: true}, &abi.PowerShell{ReadOnly: true}, &abi.Run{ReadOnly: true}} {
			if got := c.effect(op); got != want {
				t.Errorf("a read-only %s, built in %v: got effect %d, want %d", op.MessageName(), builtin, got, want)
			}
		}
		if got := c.effect(&abi.Exec{}); got != abi.Opaque {
			t.Errorf("a plain exec, built in %v: got effect %d", builtin, got)
		}
	}
}
