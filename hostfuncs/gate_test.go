package hostfuncs

import (
	"context"
	"slices"
	"testing"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A tally is a target that counts what reaches it.
type tally struct {
	Target
	reached int
}

func (*tally) Windows() bool { return false }

func (t *tally) Do(_ context.Context, ops ...transport.Op) error {
	t.reached += len(ops)
	return nil
}

func TestTheGateHoldsTheRuntimeToCheckMode(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		op      transport.Op
		refused bool
	}{
		"a read":              {&transport.Read{}, false},
		"a poll":              {&transport.Poll{}, false},
		"a module":            {&transport.Exec{}, false},
		"a poll that deletes": {&transport.Poll{Clean: true}, true},
		"a write":             {&transport.Write{}, true},
		"a removal":           {&transport.Remove{}, true},
	} {
		for _, check := range []bool{false, true} {
			target, want := &tally{}, 2
			if check && tc.refused {
				want = 0
			}
			err := Gate(target, check).Do(t.Context(), &transport.Stat{}, tc.op)
			if target.reached != want || (err != nil) != (want == 0) {
				t.Errorf("%s, check mode %v: %d operations reached the target, want %d; error %v", name, check, target.reached, want, err)
			}
		}
	}
}

// A new operation fails this until it has its rights, or is known not to need any.
func TestWhatNeedsNoGrantOnTheTarget(t *testing.T) {
	t.Parallel()
	task := &Task{Target: &tally{}}
	var free []string
	for name, h := range operations {
		if slices.Contains(h.kinds, abi.Action) && len(task.rights(h.create().(abi.Op))) == 0 {
			free = append(free, name)
		}
	}
	// An empty text has nothing to expand, and the gate asks for a reset's grant itself.
	want := []string{"arguments", "expand", "http", "inspect", "load", "locate", "login", "now", "render", "reset", "route", "run", "secret", "sleep", "variables", "walk"}
	if slices.Sort(free); !slices.Equal(free, want) {
		t.Errorf("got %v, want %v", free, want)
	}
}
