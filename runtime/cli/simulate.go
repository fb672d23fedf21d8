package cli

import (
	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/record/simulate"
)

func init() { commands = append(commands, simulateCommand) }

func simulateCommand(a *app) *cobra.Command {
	var r simulate.Request
	cmd := &cobra.Command{
		Use:   "simulate PLAYBOOK...",
		Short: "Time a rollout on a virtual clock, touching no host",
		Example: `  drover simulate site.yml -i production --strategy free --time 2s --time web7=30s
  drover simulate site.yml -i production --strategy canary --fail 'web1/Restart*' --approve '*'
  drover simulate site.yml -i production --from last -f 50`,
		Args: needs("a playbook", -1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			s, err := a.settings()
			if err != nil {
				return err
			}
			r.Playbooks, r.Limit = paths, a.request.Limit
			lines, err := r.Simulate(cmd.Context(), s, a.projectOptions())
			a.screen.PrintLines(lines)
			return err
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&r.Strategy, "strategy", "", "use the strategy of this `name` in every play")
	flags.StringArrayVarP(&r.Pairs, "option", "o", nil, "set one of the strategy's options, as `name=value`; may be repeated")
	flags.StringArrayVar(&r.Rules.Time, "time", nil, "how long an action takes, as `[HOSTS[/TASK]=]TIME`; may be repeated (default 1s)")
	flags.StringArrayVar(&r.Rules.Fail, "fail", nil, "fail the actions of `HOSTS[/TASK]`; may be repeated")
	flags.StringArrayVar(&r.Rules.Unreachable, "unreachable", nil, "lose the host at `HOSTS[/TASK]`; may be repeated")
	flags.StringArrayVar(&r.Rules.Approve, "approve", nil, "answer yes to the strategy's question with this `name`; may be repeated")
	flags.StringArrayVar(&r.Rules.HTTP, "http", nil, "answer the strategy's requests, as `[URL=]STATUS`; may be repeated")
	flags.StringVar(&r.StartsAt, "start", "", "begin at this `time`: now, or as '2027-03-12 21:30 Europe/Berlin' (default noon UTC on Monday 2024-01-01)")
	flags.StringVar(&r.Scenario, "scenario", "", "take times, outcomes and answers from this TOML `file`")
	flags.StringVar(&r.Recorded, "from", "", "take times and outcomes from the real run with this `id`, or the last")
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
