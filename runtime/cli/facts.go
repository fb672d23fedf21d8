package cli

import (
	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/command/manage"
)

func init() { commands = append(commands, factsCommand) }

func factsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "facts",
		Short: "Show or clear the facts that are cached between runs",
		Example: `  drover facts show web1
  drover facts clear`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "show [HOST...]",
		Short:   "Show the cached facts of some hosts, or of all, as JSON",
		Example: "  drover facts show web1 web2",
		RunE: func(_ *cobra.Command, hosts []string) error {
			s, err := a.settings()
			if err != nil {
				return err
			}
			return manage.ShowFacts(s, a.screen, hosts)
		},
	}, &cobra.Command{
		Use:     "clear [HOST...]",
		Short:   "Delete the cached facts of some hosts, or of all",
		Example: "  drover facts clear web1",
		RunE: func(_ *cobra.Command, hosts []string) error {
			s, err := a.settings()
			if err != nil {
				return err
			}
			return manage.ClearFacts(s, hosts)
		},
	})
	return cmd
}
