package cli

import (
	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/show/report"
)

func init() { commands = append(commands, runsCommand) }

func runsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List the runs that have a journal, newest last",
		Example: `  drover runs
  drover runs show last`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.withRuns(report.Runs.List) },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "show ID|last",
		Short: "Print a run: who started it and how, and each task's outcome on each host",
		Example: `  drover runs show last
  drover runs show 20260314-091502-104387`,
		Args: needs(`a run: its ID, or "last"`, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withRuns(func(r report.Runs) error { return r.Show(args[0]) })
		},
	}, &cobra.Command{
		Use:     "seal",
		Short:   "Seal the values in the journals that an older drover wrote in clear",
		Long:    "Seal the values in the journals that an older drover wrote in clear.\n\nUnless journal_key names a lasting key, only their audit records can be read after three to four days.",
		Example: "  drover runs seal",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.withRuns(report.Runs.Seal) },
	})
	return cmd
}

func (a *app) withRuns(do func(report.Runs) error) error {
	s, err := a.settings()
	if err != nil {
		return err
	}
	runs, err := report.Open(s, a.screen)
	if err != nil {
		return err
	}
	return do(runs)
}
