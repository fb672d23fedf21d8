package engine

import (
	"context"
	"time"

	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/playbook"
	"github.com/drover-run/drover/runtime/internal/prompt"
	"github.com/drover-run/drover/runtime/internal/sched"
	"github.com/drover-run/drover/runtime/internal/task"
	"github.com/drover-run/drover/runtime/internal/vars"
	"github.com/drover-run/drover/runtime/internal/virtual"
)

// Real is the [World] as it is. It performs every action and remembers nothing.
type Real struct {
	Operator prompt.Prompter // nobody answers if nil
}

// Ask asks the operator.
func (r Real) Ask(ctx context.Context, question string, echo bool) (string, error) {
	if r.Operator == nil {
		return "", prompt.ErrNoTerminal
	}
	return r.Operator.Ask(ctx, question, echo)
}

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

// Clock returns nil, which stands for real time.
func (Real) Clock() *virtual.Clock { return nil }

// BeginPlay lets every play run.
func (Real) BeginPlay(ctx context.Context) (context.Context, bool) { return ctx, true }

// ChooseHosts accepts any.
func (Real) ChooseHosts(context.Context, *playbook.Play, []string) error { return nil }

// BeginBatch does nothing.
func (Real) BeginBatch(event.PlayStart, *playbook.Play) {}

// Schedule returns the options for real time.
func (Real) Schedule([]string) sched.Options { return sched.Options{} }

// Strategy returns the play's own.
func (Real) Strategy(s Strategy) Strategy { return s }

// Track returns one on which every task is new.
func (Real) Track(ctx context.Context, _ string) (context.Context, Track) { return ctx, realTrack{} }

// HostVars returns the host's own.
func (Real) HostVars(own lang.Scope, _ *vars.Host, _ Hosts) lang.Scope { return own }

// DigestPlay returns 0.
func (Real) DigestPlay(*playbook.Play) Digest { return 0 }

// DigestTask returns 0.
func (Real) DigestTask(Digest, *playbook.Task) Digest { return 0 }

type realTrack struct{}

func (realTrack) Begin(Site) (task.Entry, error) { return task.RealEntry{}, nil }
func (realTrack) Follow(Site)                    {}
func (realTrack) Performer(Site) string          { return "" }
func (realTrack) Replaying() bool                { return false }
