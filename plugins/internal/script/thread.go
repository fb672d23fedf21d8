package script

import (
	"fmt"
	"time"

	"go.starlark.net/starlark"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Limits on a script. The sandbox would stop it too, but could not say on which line.
const (
	maxSteps   = 20_000_000      // between two waits for the host
	maxTime    = 9 * time.Second // likewise, for steps that each do much
	maxCalls   = 1000            // within each other
	checkEvery = 1000            // steps
)

// A thread runs the top level, or one call.
type thread struct {
	*starlark.Thread
	rested uint64    // its steps when it last waited
	since  time.Time // the first check after that, so that a short call never reads the clock
}

func newThread(c *sdk.Call) *thread {
	t := &thread{Thread: &starlark.Thread{
		Print: func(_ *starlark.Thread, text string) { c.Send(&abi.Log{Level: abi.Detail, Text: text}) },
		Load: func(*starlark.Thread, string) (starlark.StringDict, error) {
			return nil, sdk.Errorf("a script is one file").Fix("copy in what it needs")
		},
	}}
	t.OnMaxSteps = func(*starlark.Thread) { t.check() }
	t.SetMaxExecutionSteps(checkEvery)
	return t
}

func (t *thread) check() {
	switch {
	case t.Steps-t.rested > maxSteps:
		t.Cancel(fmt.Sprintf("it took %d million steps without waiting for anything, which is the limit", maxSteps/1_000_000))
	case t.CallStackDepth() > maxCalls:
		t.Cancel(fmt.Sprintf("its calls are nested more than %d deep, which is the limit", maxCalls))
	case t.since.IsZero():
		t.since = time.Now()
	case time.Since(t.since) > maxTime:
		t.Cancel(fmt.Sprintf("it ran for %v without waiting for anything, which is the limit", maxTime))
	}
	t.SetMaxExecutionSteps(t.Steps + checkEvery)
}

// rest renews the allowance of steps and time.
func (t *thread) rest() { t.rested, t.since = t.Steps, time.Time{} }
