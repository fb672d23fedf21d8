// Package simulate runs playbooks on a virtual clock, with the real engine,
// scheduler and strategy, and a [Scenario] in place of every host.
//
// Make a [Simulation], open the project with it as its Simulation, and call
// [Simulation.Run] once. All its methods are called by the clock's goroutines,
// which take turns, so it needs no lock.
package simulate

import (
	"context"
	"fmt"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/prompt"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/base/virtual"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/record/journal"
	"github.com/drover-run/drover/runtime/internal/run/engine"
)

// epoch is the virtual clock's zero unless another is given, so that a strategy that reads the time is
// repeatable too. It is a Monday's noon.
var epoch = time.Date(2024, time.January, 1, 12, 0, 0, 0, time.UTC)

// Options are the choices of one simulation.
type Options struct {
	Strategy        string     // for every play; "" leaves each its own
	StrategyOptions value.Dict // over the plays' own
	Limit           string
	Start           time.Time    // what the clock shows at first, if not zero
	From            *journal.Run // a real run, whose times and outcomes are replayed
}

// A Simulation is a [hostfuncs.Simulation], and the run that goes with it.
type Simulation struct {
	scenario *Scenario
	clock    *virtual.Clock
	start    time.Time
	recorded *recording
	report   *Report
	secrets  *secret.Set // to mask in the report; nil if they are shown
}

// New returns a simulation of a scenario.
func New(scenario *Scenario) *Simulation {
	clock := virtual.New()
	return &Simulation{scenario: scenario, clock: clock, start: epoch, report: newReport(clock)}
}

// Run simulates playbooks, which it may change. The error is one that would end a
// real run too; the report then covers what came before, or is nil.
func (s *Simulation) Run(ctx context.Context, p *project.Project, books []*playbook.Playbook, o Options) (*Report, error) {
	if err := s.scenario.findHosts(p.Inventory); err != nil {
		return nil, err
	}
	for _, book := range books {
		for _, play := range book.Plays {
			if err := steer(play, p.Settings, o); err != nil {
				return nil, err
			}
		}
	}
	p.Settings.FactCache = "memory"
	if !p.Settings.ShowSecrets {
		s.secrets = p.Reader.Secrets()
	}
	if !o.Start.IsZero() {
		s.start = o.Start
	}
	if o.From != nil {
		s.recorded = newRecording(o.From)
	}

	r := s.report
	var err error
	r.ExitCode, err = engine.Run(ctx, p, books, engine.Options{World: simulated{engine.Real(prompt.Nobody{}), s}, Events: r.event, Limit: o.Limit})
	r.Total = s.clock.Elapsed()
	s.clock.Drain()
	for _, unused := range s.scenario.unused() {
		r.note(unused+" matched nothing", "")
	}
	if count, took := s.recorded.unused(); count > 0 {
		r.note(fmt.Sprintf("%s of the recorded run, which took %s, did not come up", plural(count, "task"), short(took)), "")
	}
	return r, err
}

// steer gives a play the strategy and options that were asked for. Options meant
// for another strategy are dropped.
func steer(play *playbook.Play, s *config.Settings, o Options) error {
	own := play.Strategy
	if own == nil {
		own = s.Strategy
	}
	if o.Strategy != "" {
		play.Strategy = s.StrategyFor(o.Strategy)
		if name, _ := own.(string); config.ShortName(name) != config.ShortName(o.Strategy) {
			play.StrategyOptions = nil
		}
	}
	if o.StrategyOptions.Len() == 0 {
		return nil
	}
	options, ok := lang.Parts(play.StrategyOptions).(value.Dict)
	if !ok && play.StrategyOptions != nil {
		return problem.At(play.Pos, "--option cannot add to strategy_options that are one template").Fix("set its variable with -e")
	}
	play.StrategyOptions = lang.Dict(options.Merge(o.StrategyOptions))
	return nil
}
