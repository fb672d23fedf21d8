package cli

import (
	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/command/inspect"
)

func init() { commands = append(commands, evalCommand) }

func evalCommand(a *app) *cobra.Command {
	var jinja bool
	var host string
	cmd := &cobra.Command{
		Use:   "eval EXPRESSION",
		Short: "Try an expression or a template, and print its value as JSON",
		Example: `  drover eval 'filter(1..10, # % 3 == 0)'
  drover eval --jinja 'name | upper' -e name=web
  drover eval 'http://{{ inventory_hostname }}:{{ port ?? 80 }}' -i hosts.ini --host web1`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.open(cmd.Context())
			if err != nil {
				return err
			}
			text, err := inspect.Eval(cmd.Context(), p, host, args[0], jinja)
			if err != nil {
				return err
			}
			return a.screen.Raw([]byte(text + "\n"))
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&jinja, "jinja", false, "read Jinja's syntax, as in YAML, instead of expr's")
	flags.StringVar(&host, "host", "localhost", "use this `host`'s variables and cached facts")
	a.settingFlag(flags, single, "playbook-dir", "", "look for group_vars, host_vars and files in this `folder` (default the current one)")
	a.inventoryFlags(flags)
	a.extraVarsFlags(flags)
	a.vaultFlags(flags)
	a.showSecretsFlag(flags)
	a.verbosityFlag(flags)
	return cmd
}
