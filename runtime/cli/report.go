package cli

import (
	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/show/report"
)

func init() { commands = append(commands, reportCommand) }

func reportCommand(a *app) *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:     "report ID|last",
		Short:   "Write a run as a web page, with a chart of its hosts over time",
		Example: `  drover report last -o run.html`,
		Args:    needs("a run's ID, or last", 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withRuns(func(r report.Runs) error { return r.WritePage(args[0], path) })
		},
	}
	cmd.Flags().StringVarP(&path, "output", "o", "", "the `file` to write (default drover-ID.html)")
	return cmd
}
