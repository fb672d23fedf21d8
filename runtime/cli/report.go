package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/journal"
	"github.com/drover-run/drover/runtime/internal/output"
	"github.com/drover-run/drover/runtime/internal/report"
)

func init() { commands = append(commands, reportCommand) }

func reportCommand(a *app) *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:     "report ID|last",
		Short:   "Write a run as a web page, with a chart of its hosts over time",
		Example: `  drover report last -o run.html`,
		Args:    needs("a run's ID, or last", 1),
		RunE:    func(_ *cobra.Command, args []string) error { return a.writeReport(args[0], path) },
	}
	cmd.Flags().StringVarP(&path, "output", "o", "", "the `file` to write (default drover-ID.html)")
	return cmd
}

func (a *app) writeReport(name, path string) error {
	s, err := a.settings()
	if err != nil {
		return err
	}
	folder, err := journal.Locate(s)
	if err != nil {
		return err
	}
	run, err := folder.Read(name)
	if err != nil {
		return err
	}
	page := report.Page{
		Run:   run,
		Facts: slices.DeleteFunc(runFacts(run), func(fact []string) bool { return slices.Contains([]string{"run", "drover", "plugins"}, fact[0]) }),
		Describe: func(t journal.Task) (state, failure, diff string) {
			if failure = strings.Join(failureLines(t), "\n"); failure == "" && t.Status >= event.Failed {
				failure = "(it gave no output)"
				if run.Locked != nil {
					failure = "(its output is sealed)"
				}
			}
			return taskState(t), failure, output.DiffText(t.Diffs, s)
		},
	}
	path = cmp.Or(path, "drover-"+run.ID+".html")
	file, err := createReport(path, report.Start)
	if err != nil {
		return err
	}
	if err := cmp.Or(page.Write(file), file.Close()); err != nil {
		return problem.New("the report is incomplete: %w", err)
	}
	a.screen.Notice("wrote " + path)
	return nil
}
