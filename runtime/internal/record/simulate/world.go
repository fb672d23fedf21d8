package simulate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/base/virtual"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// simulated is the simulation as the engine's world. The one that it wraps has no operator.
type simulated struct {
	engine.World
	s *Simulation
}

func (w simulated) Now() time.Time                                   { return w.s.Now() }
func (w simulated) Sleep(ctx context.Context, d time.Duration) error { return w.s.clock.Sleep(ctx, d) }
func (w simulated) Clock() *virtual.Clock                            { return w.s.clock }

func (w simulated) Schedule(hosts []string) sched.Options {
	return sched.Options{Clock: w.s.clock, Watch: func(i int, state sched.State) { w.s.report.watch(hosts[i], state) }}
}

func (w simulated) Track(ctx context.Context, host string) (context.Context, engine.Track) {
	ctx, inner := w.World.Track(ctx, host)
	return ctx, simulatedHost{inner, w.s}
}

func (w simulated) Errand(ctx context.Context, host string) (context.Context, engine.Track) {
	ctx, inner := w.World.Errand(ctx, host)
	return ctx, simulatedHost{inner, w.s}
}

type simulatedHost struct {
	engine.Track
	s *Simulation
}

func (h simulatedHost) Begin(site engine.Site) (task.Entry, error) {
	inner, err := h.Track.Begin(site)
	return &simulatedTask{inner, h.s, site.Info, site.Host}, err
}

type simulatedTask struct {
	task.Entry
	s    *Simulation
	info *event.Task
	host string
}

func (t *simulatedTask) Result(ctx context.Context) (value.Dict, bool, error) {
	if t.s.recorded == nil {
		return value.Dict{}, false, nil
	}
	return t.s.replay(ctx, t.info, t.host)
}

func (t *simulatedTask) Act(ctx context.Context, a task.Act, perform task.Perform) (value.Dict, error) {
	if a.Async {
		t.assume("it is timed like any other task", errNoJobs, a.Task.NoLog)
	}
	b := behaviour{t.s.scenario.Time.or(time.Second), changed}
	switch traits := t.info.Traits; {
	case traits.Has(trait.Waits): // which it does through this world
		return perform(ctx)
	case traits.Has(trait.Steers):
		return value.Dict{}, nil
	case traits.Has(trait.GathersFacts):
		b.outcome = unchanged
	}
	return t.s.enact(ctx, t.info, t.host, b)
}

var (
	errNoJobs = errors.New("a simulation has no background jobs")
	errHidden = errors.New("an expression failed, and no_log hides why")
)

// assumptions say how a simulation goes on without each part of a task.
var assumptions = map[task.Part]string{
	task.Loop:        "its loop is taken to have one item",
	task.When:        "its condition is taken to hold",
	task.Keywords:    "it runs all the same",
	task.Arguments:   "it runs all the same",
	task.ChangedWhen: "changed_when is left out",
	task.FailedWhen:  "failed_when is left out",
	task.Until:       "until is taken to hold",
}

// Fault sends the host the longer way. Simulated results are empty, so an expression
// that needs a real one fails, and failing its host as well would cut its time short.
func (t *simulatedTask) Fault(f task.Fault) error {
	if f.Part == task.CoreArguments || f.Part == task.When && t.info.Traits.Has(trait.Stops) {
		t.assume("it is skipped", f.Cause, f.NoLog())
		return task.ErrSkip
	}
	t.assume(assumptions[f.Part], f.Cause, f.NoLog())
	return nil
}

// assume notes in the report what was assumed to get past an error.
func (t *simulatedTask) assume(assumption string, cause error, noLog bool) {
	if noLog {
		cause = errHidden
	} else if t.s.secrets != nil {
		cause = t.s.secrets.Error(cause)
	}
	why := firstLine(cause.Error())
	if p, ok := errors.AsType[*problem.Problem](cause); ok && p.Pos.File == t.info.Pos.File {
		why = strings.TrimPrefix(why, p.Pos.String()+": ")
	}
	t.s.report.note(fmt.Sprintf("%s: %s, since %s", describe(t.info), assumption, why), t.host)
}
