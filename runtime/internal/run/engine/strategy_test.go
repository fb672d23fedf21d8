package engine_test

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/run/engine"
)

// TestOneSlowHost holds the host "slow" in its first task until the others have
// done all that their strategy lets them, and looks at the order of events.
func TestOneSlowHost(t *testing.T) {
	t.Parallel()
	for strategy, tc := range map[string]struct {
		forks  int
		before string // what ends while slow is held, in this order
	}{
		"linear":      {2, "one@a one@b"},
		"free":        {2, "one@a one@b two@a two@b"},
		"host_pinned": {2, "one@a two@a one@b two@b"},
	} {
		tr := open(t, "slow\na\nb", `-- site.yml --
- hosts: all
  gather_facts: false
  strategy: `+strategy+`
  tasks:
    - {name: one, ping: }
    - {name: two, ping: }
`)
		tr.Settings.Forks = tc.forks
		var r record
		var others sync.WaitGroup
		expected := len(strings.Fields(tc.before))
		others.Add(expected)
		tr.run("site.yml", engine.Options{
			Events: func(e event.Event) {
				r.events = append(r.events, e)
				if _, ok := e.(event.TaskDone); ok && expected > 0 {
					expected--
					others.Done()
				}
			},
			World: acting(func(call call) (value.Dict, error) {
				if call.Host == "slow" && call.Task.Name == "one" {
					others.Wait()
					time.Sleep(50 * time.Millisecond) // a chance to go too far
				}
				return value.Dict{}, nil
			}),
		})
		trace := strings.Fields(r.trace())
		if got := strings.Join(trace[:slices.Index(trace, "one@slow")], " "); got != tc.before || len(trace) != 6 {
			t.Errorf("%s: got %v, want %s before one@slow", strategy, trace, tc.before)
		}
	}
}
