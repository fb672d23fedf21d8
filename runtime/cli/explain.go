package cli

import (
	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/command/inspect"
)

func init() { commands = append(commands, explainCommand) }

func explainCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain HOST VARIABLE [PLAYBOOK]",
		Short: "Show a variable's value on a host, where it comes from, and what it beat",
		Example: `  drover explain web1 http_port -i inventory.ini
  drover explain web1 http_port site.yml -i production -e @release.yml`,
		Args: cobra.RangeArgs(2, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			a.request.Playbooks = args[2:]
			p, err := a.open(cmd.Context())
			if err != nil {
				return err
			}
			lines, err := inspect.Explain(cmd.Context(), p, args[0], args[1], args[2:], a.screen.Warn)
			a.screen.PrintLines(lines)
			return err
		},
	}
	flags := cmd.Flags()
	a.settingFlag(flags, single, "playbook-dir", "", "without a playbook, look for group_vars and host_vars in this `folder` (default the current one)")
	a.inventoryFlags(flags)
	a.extraVarsFlags(flags)
	a.vaultFlags(flags)
	a.showSecretsFlag(flags)
	return cmd
}
