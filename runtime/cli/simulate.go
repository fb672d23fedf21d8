package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/config"
	"github.com/drover-run/drover/runtime/internal/journal"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/simulate"
)

func init() { commands = append(commands, simulateCommand) }

// simulateFlags are what only simulate takes.
type simulateFlags struct {
	options         simulate.Options
	strategyOptions []string
	rules           simulate.Flags
	scenario, from  string
}

func simulateCommand(a *app) *cobra.Command {
	var f simulateFlags
	cmd := &cobra.Command{
		Use:   "simulate PLAYBOOK...",
		Short: "Time a rollout on a virtual clock, touching no host",
		Example: `  drover simulate site.yml -i production --strategy free --time 2s --time web7=30s
  drover simulate site.yml -i production --strategy canary --fail 'web1/Restart*' --approve '*'
  drover simulate site.yml -i production --from last -f 50`,
		Args: needs("a playbook", -1),
		RunE: func(cmd *cobra.Command, paths []string) error { return a.simulate(cmd.Context(), paths, f) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.options.Strategy, "strategy", "", "use the strategy of this `name` in every play")
	flags.StringArrayVarP(&f.strategyOptions, "option", "o", nil, "set one of the strategy's options, as `name=value`; may be repeated")
	flags.StringArrayVar(&f.rules.Time, "time", nil, "how long an action takes, as `[HOSTS[/TASK]=]TIME`; may be repeated (default 1s)")
	flags.StringArrayVar(&f.rules.Fail, "fail", nil, "fail the actions of `HOSTS[/TASK]`; may be repeated")
	flags.StringArrayVar(&f.rules.Unreachable, "unreachable", nil, "lose the host at `HOSTS[/TASK]`; may be repeated")
	flags.StringArrayVar(&f.rules.Approve, "approve", nil, "answer yes to the strategy's question with this `name`; may be repeated")
	flags.StringArrayVar(&f.rules.HTTP, "http", nil, "answer the strategy's requests, as `[URL=]STATUS`; may be repeated")
	flags.StringVar(&f.scenario, "scenario", "", "take times, outcomes and answers from this TOML `file`")
	flags.StringVar(&f.from, "from", "", "take times and outcomes from the real run with this `id`, or the last")
	a.inventoryFlags(flags)
	a.limitFlag(flags)
	a.extraVarsFlags(flags)
	a.settingFlag(flags, single, "forks", "f", "the `number` of hosts to work on at once, or auto (default 5 for YAML, auto for TOML)")
	a.settingFlag(flags, repeated, "tags", "t", "run only tasks with these `tags`")
	a.settingFlag(flags, repeated, "skip-tags", "", "leave out tasks with these `tags`")
	a.pluginFlag(flags)
	a.vaultFlags(flags)
	a.verbosityFlag(flags)
	return cmd
}

func (a *app) simulate(ctx context.Context, paths []string, f simulateFlags) error {
	s, err := a.settings()
	if err != nil {
		return err
	}
	scenario, err := f.read(s)
	if err != nil {
		return err
	}
	simulation := simulate.New(scenario)
	o := a.projectOptions()
	o.Preload, o.Simulation = true, simulation
	p, err := project.Open(ctx, s, o)
	if err != nil {
		return err
	}
	defer p.Close()
	f.options.Limit = a.request.Limit
	books, err := p.Load(ctx, paths, f.options.Limit, false)
	if err != nil {
		return err
	}
	report, err := simulation.Run(ctx, p, books, f.options)
	if report == nil || err != nil && report.Total == 0 {
		return err
	}
	for _, line := range report.Lines(s.Verbosity > 0) {
		a.screen.Println(p.Mask().Text(line))
	}
	return problem.Exit(report.ExitCode, err)
}

// read completes the options, and returns the scenario.
func (f *simulateFlags) read(s *config.Settings) (scenario *simulate.Scenario, err error) {
	if f.options.StrategyOptions, err = pairs("--option", f.strategyOptions); err != nil {
		return nil, err
	}
	if f.from != "" {
		folder, err := journal.Locate(s)
		if err != nil {
			return nil, err
		}
		if f.options.From, err = folder.Read(f.from); err != nil {
			return nil, err
		}
		if s.Origin("forks") == config.FromDefault {
			s.Forks = f.options.From.Forks
		}
	}
	scenario = new(simulate.Scenario)
	if f.scenario != "" {
		if scenario, err = simulate.ReadScenario(f.scenario); err != nil {
			return nil, err
		}
	}
	return scenario, scenario.Add(f.rules)
}

// pairs reads a flag's name=value words. The declarations give the values their types.
func pairs(flag string, words []string) (all value.Dict, _ error) {
	for _, word := range words {
		name, text, ok := strings.Cut(word, "=")
		if !ok || name == "" {
			return all, problem.New("%s has %q, which is not name=value", flag, word)
		}
		all = all.Set(name, text)
	}
	return all, nil
}
