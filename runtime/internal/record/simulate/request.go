package simulate

import (
	"context"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/record/journal"
)

// A Request is all that "drover simulate" is told.
type Request struct {
	Options
	Playbooks []string
	Pairs     []string // the strategy's options, each as name=value
	Scenario  string   // a file
	Rules     Flags    // over the file's
	Recorded  string   // the name of a real run, as for [journal.Folder.Read]
}

// Simulate opens the project and simulates the playbooks. The error has the exit code that
// a real run would, and lines may come with it.
func (r Request) Simulate(ctx context.Context, s *config.Settings, o project.Options) (lines []string, err error) {
	scenario, err := r.read(s)
	if err != nil {
		return nil, err
	}
	simulation := New(scenario)
	o.Preload, o.Simulation = true, simulation
	p, err := project.Open(ctx, s, o)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	books, err := p.Load(ctx, r.Playbooks, r.Limit, false)
	if err != nil {
		return nil, p.Mask().Error(err)
	}
	outcome, err := simulation.Run(ctx, p, books, r.Options)
	if outcome == nil || err != nil && outcome.Total == 0 {
		return nil, err
	}
	for _, line := range outcome.Lines(s.Verbosity > 0) {
		lines = append(lines, p.Mask().Text(line))
	}
	return lines, problem.Exit(outcome.ExitCode, err)
}

// read completes the options, and returns the scenario.
func (r *Request) read(s *config.Settings) (scenario *Scenario, err error) {
	if r.StrategyOptions, err = project.Pairs("--option", r.Pairs); err != nil {
		return nil, err
	}
	if r.Recorded != "" {
		folder, err := journal.Locate(s)
		if err != nil {
			return nil, err
		}
		if r.From, err = folder.Read(r.Recorded); err != nil {
			return nil, err
		}
		if s.Origin("forks") == config.FromDefault {
			s.Forks = r.From.Forks
		}
	}
	scenario = new(Scenario)
	if r.Scenario != "" {
		if scenario, err = ReadScenario(r.Scenario); err != nil {
			return nil, err
		}
	}
	return scenario, scenario.Add(r.Rules)
}
