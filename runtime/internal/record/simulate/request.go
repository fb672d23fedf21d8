package simulate

import (
	"context"
	"strings"
	"time"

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
	StartsAt  string   // Start, as it was typed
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
	o.Playbooks, o.Preload, o.Simulation = r.Playbooks, true, simulation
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
	if r.StartsAt != "" {
		if r.Start, err = parseStart(r.StartsAt); err != nil {
			return nil, problem.Exit(problem.ExitUsage, err)
		}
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

// parseStart reads "now", or a date with an optional time and zone.
func parseStart(typed string) (time.Time, error) {
	fields, zone := strings.Fields(typed), time.Local
	if len(fields) == 1 && strings.EqualFold(fields[0], "now") {
		return time.Now(), nil
	}
	if last := len(fields) - 1; last > 0 {
		if named, err := time.LoadLocation(fields[last]); err == nil {
			fields, zone = fields[:last], named
		}
	}
	text := strings.ToUpper(strings.Join(fields, "T"))
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		// A plugin's clock counts nanoseconds since 1970.
		if start, err := time.ParseInLocation(layout, text, zone); err == nil && start.Year() > 1970 && start.Year() < 2200 {
			return start, nil
		}
	}
	return time.Time{}, problem.New("--start %q is no time from 1971 to 2199, or has a zone that does not exist", typed).
		Fix(`give now, or a time such as "2027-03-12 21:30 Europe/Berlin" or 2027-03-12T20:30:00Z`)
}
