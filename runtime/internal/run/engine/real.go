package engine

import (
	"context"
	"time"

	"github.com/drover-run/drover/internal/disturb"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/prompt"
	"github.com/drover-run/drover/runtime/internal/base/virtual"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// Real returns the [World] as it is, which performs every action and remembers nothing.
func Real(operator prompt.Prompter) World { return realWorld{operator} }

type realWorld struct{ prompt.Prompter }

func (w realWorld) Ask(ctx context.Context, question string, echo bool) (string, error) {
	done, err := disturb.Begin(ctx)
	if err != nil {
		return "", err
	}
	defer done()
	return w.Prompter.Ask(ctx, question, echo)
}

func (realWorld) Sleep(ctx context.Context, d time.Duration) error {
	done, err := disturb.Begin(ctx)
	if err != nil {
		return err
	}
	defer done()
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (realWorld) Now() time.Time                           { return time.Now() }
func (realWorld) Clock() *virtual.Clock                    { return nil }
func (realWorld) Schedule([]string) sched.Options          { return sched.Options{} }
func (realWorld) Strategy(s Strategy) Strategy             { return s }
func (realWorld) DigestPlay(*playbook.Play) Digest         { return 0 }
func (realWorld) DigestTask(Digest, *playbook.Task) Digest { return 0 }

func (realWorld) BeginPlay(ctx context.Context) (context.Context, bool)       { return ctx, true }
func (realWorld) ChooseHosts(context.Context, *playbook.Play, []string) error { return nil }
func (realWorld) BeginBatch(event.PlayStart, *playbook.Play)                  {}
func (realWorld) HostVars(own lang.Scope, _ *vars.Host, _ Hosts) lang.Scope   { return own }

func (realWorld) Track(ctx context.Context, _ string) (context.Context, Track) {
	return ctx, realTrack{}
}

func (realWorld) Errand(ctx context.Context, _ string) (context.Context, Track) {
	return ctx, realTrack{}
}

func (realWorld) Recall() Memory        { return Memory{} }
func (realWorld) Remember(value.Dict)   {}
func (realWorld) Decide(event.Decision) {}
func (realWorld) Mark([]string, string) {}
func (realWorld) Keep(string, Gain)     {}

type realTrack struct{}

func (realTrack) Begin(Site) (task.Entry, error) { return realEntry{}, nil }
func (realTrack) Follow(Site)                    {}
func (realTrack) Performer(Site) string          { return "" }
func (realTrack) Replaying() bool                { return false }
func (realTrack) Replays(Site) bool              { return false }
func (realTrack) Regain() []Gain                 { return nil }
func (realTrack) Retry(int)                      {}

type realEntry struct{}

func (realEntry) Replayed() bool                                     { return false }
func (realEntry) Context(ctx context.Context, _ int) context.Context { return ctx }
func (realEntry) Result(context.Context) (value.Dict, bool, error)   { return value.Dict{}, false, nil }
func (realEntry) Fault(f task.Fault) error                           { return f.Cause }
func (realEntry) Forecast(int) *task.Forecast                        { return nil }
func (realEntry) Latecomers(string) []task.Latecomer                 { return nil }
func (realEntry) EndItem(int, any, event.Result, bool) bool          { return true }
func (realEntry) End(*task.Outcome) error                            { return nil }

func (realEntry) Act(ctx context.Context, _ task.Act, perform task.Perform) (value.Dict, error) {
	return perform(ctx)
}
