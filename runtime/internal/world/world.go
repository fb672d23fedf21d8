// Package world is the seam through which time, the operator's answers and
// actions' results enter a run. Everything else that a run does is computed, so
// another World can simulate a run, or record and replay one.
package world

import (
	"context"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/prompt"
)

// A World is what lies outside a run. Goroutines share it.
type World interface {
	prompt.Prompter
	Now() time.Time
	Sleep(ctx context.Context, d time.Duration) error
	// Act gives the result of an action on a target, which perform would really do.
	Act(ctx context.Context, call Call, perform func(context.Context) (value.Dict, error)) (value.Dict, error)
}

// A Call identifies one run of an action.
type Call struct {
	Task    *event.Task
	Host    string
	Item    int // from 0, in a loop
	Attempt int // from 0, under until
}

// Real is the world as it is.
type Real struct{ prompt.Prompter }

// Now returns the wall clock's time.
func (Real) Now() time.Time { return time.Now() }

// Sleep waits for d, or until ctx ends.
func (Real) Sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Act performs the action.
func (Real) Act(ctx context.Context, _ Call, perform func(context.Context) (value.Dict, error)) (value.Dict, error) {
	return perform(ctx)
}
