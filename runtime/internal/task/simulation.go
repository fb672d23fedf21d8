package task

import (
	"context"
	"errors"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/virtual"
)

// A Simulation is what tasks need of one. A real run has the zero Simulation.
type Simulation struct {
	Clock *virtual.Clock
	// Guess hears of each error that was passed over. Simulated results are empty,
	// so an expression that needs a real one fails, and failing its host as well
	// would cut the host's time short.
	Guess func(Guess)
	// Replay, if set, may give the result of a whole task in place of running it.
	Replay func(ctx context.Context, t *event.Task, host string) (values value.Dict, replayed bool, err error)
}

// A Guess is what a simulation assumed, to get past an error.
type Guess struct {
	Task       *event.Task
	Host       string
	Cause      error
	Assumption string
}

var (
	errNoJobs = errors.New("a simulation has no background jobs")
	errHidden = errors.New("an expression failed, and no_log hides why")
)

// replayed returns nil unless a simulation has the job's result.
func (r *Runner) replayed(ctx context.Context, work *Work) *result {
	if r.Replay == nil {
		return nil
	}
	values, replayed, err := r.Replay(ctx, work.Info, work.Host.Name)
	res := &result{values: values}
	switch {
	case err != nil:
		res = failure(err)
	case !replayed:
		return nil
	}
	res.complete()
	return r.newCall(ctx, work, work.Scope, Item{}).settle(res)
}

// guess clears an error if this is a simulation, and reports whether it did.
func (c *call) guess(err *error, assumption string) bool {
	if *err == nil || c.runner.Guess == nil {
		return false
	}
	g := Guess{c.work.Info, c.work.Host.Name, *err, assumption}
	e := c.Evaluator
	if e.Err = nil; e.Bool("no_log", c.work.Keywords.NoLog, c.runner.Settings.NoLog) || e.Err != nil {
		g.Cause = errHidden
	} else if !c.runner.Settings.ShowSecrets {
		g.Cause = c.runner.Reader.Secrets().Error(g.Cause)
	}
	c.runner.Guess(g)
	*err = nil
	return true
}

// condition evaluates when. One that cannot be known lets the host go the longer way.
func (c *call) condition() (hold bool, broken any) {
	hold, broken = c.All(c.work.Keywords.When)
	if c.Err == nil {
		return hold, broken
	}
	switch c.work.Task.Action.Name {
	case "fail", "assert", "meta":
		c.guess(&c.Err, "it is skipped")
		return false, broken
	}
	return c.guess(&c.Err, "its condition is taken to hold"), broken
}

// guessSkip ends one of the core's actions whose arguments failed with c.Err.
func (c *call) guessSkip() (*result, error) {
	if c.guess(&c.Err, "it is skipped") {
		return &result{values: value.DictOf("skipped", true)}, nil
	}
	return nil, c.Err
}
