package task

import (
	"errors"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/event"
)

// A simulation's results are empty, so an expression that needs a real one cannot
// be evaluated. Failing the host would cut its time short. This file holds what a
// task does instead, which in a real run is nothing.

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

// guess clears an error if this is a simulation, and reports whether it did.
func (c *call) guess(err *error, assumption string) bool {
	if *err == nil || c.runner.Guess == nil {
		return false
	}
	g := Guess{c.job.Info, c.job.Host.Name, *err, assumption}
	e := c.Evaluator
	if e.Err = nil; e.Bool("no_log", c.job.Keywords.NoLog, c.runner.Settings.NoLog) || e.Err != nil {
		g.Cause = errHidden
	}
	c.runner.Guess(g)
	*err = nil
	return true
}

// condition evaluates when. One that cannot be known lets the host go the longer way.
func (c *call) condition() (hold bool, broken any) {
	hold, broken = c.All(c.job.Keywords.When)
	if c.Err == nil {
		return hold, broken
	}
	switch c.job.Task.Action.Name {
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
