package hostfuncs

import (
	"slices"
	"strings"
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

func TestOnlyABuiltinsMarksPassInCheckMode(t *testing.T) {
	t.Parallel()
	stranger := goGuest(t, abi.Grants{Target: everyTargetRight})
	code, _ := goCode() // goGuest has seen its error
	builtin := newGuest(t, code, Options{Builtin: true})
	for op, harmless := range map[string]bool{
		`op: exec, argv: ["true"]`:                  false,
		`op: exec, argv: ["true"], read_only: true`: true,
		`op: exec, argv: ["true"], scratch: true`:   true,
		`op: run, argv: ["true"]`:                   false,
		`op: write, path: DIR/new`:                  false,
		`op: write, path: DIR/new, scratch: true`:   true,
		`op: mkdir, path: DIR/new, scratch: true`:   true,
		`op: remove, path: DIR/old, scratch: true`:  false,
	} {
		for _, g := range []*guest{builtin, stranger} {
			m := newMachine(t)
			task := m.task(t, "batches: [[{"+op+"}]]")
			task.Check = true
			result, err := g.Action("checking").Run(t.Context(), task)
			performed := err == nil && holds(result, m.parse(t, `{replies: [{}]}`))
			if want := harmless && g == builtin; performed != want {
				t.Errorf("%s, built in %v: got %v, %v; want performed to be %v", op, g == builtin, result, err, want)
			}
			if g == builtin && !harmless && (err == nil || !strings.Contains(err.Error(), "in check mode, which was refused")) {
				t.Errorf("%s: got %v, want the task to fail", op, err)
			}
		}
	}
}
