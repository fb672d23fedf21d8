package cli

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime"
	"github.com/drover-run/drover/runtime/internal/show/report"
)

func init() { commands = append(commands, reportCommand) }

func reportCommand(a *app) *cobra.Command {
	var path string
	format := "html"
	cmd := &cobra.Command{
		Use:   "report ID|last|FILE",
		Short: "Write a run, or the plan in a file, as a web page",
		Example: `  drover report last -o run.html
  drover report site.plan -o plan.html
  drover report site.plan --format markdown > comment.md`,
		Args: needs("a run's ID, last, or a plan's file", 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if format != "html" && path != "" {
				return problem.Exit(problem.ExitUsage, problem.New("--format %s goes to standard output", format).Fix("leave out -o, and redirect it"))
			}
			name := args[0]
			plan, err := readPlan(name)
			noPlan := errors.Is(err, runtime.ErrNoPlan) || errors.Is(err, fs.ErrNotExist)
			switch {
			case noPlan && format == "html" && !strings.ContainsAny(name, "./"): // as no ID does
				return a.withRuns(func(r report.Runs) error { return r.WritePage(name, path) })
			case errors.Is(err, runtime.ErrNoPlan):
				return problem.New("%s is not a plan", name).Fix("name a file that drover plan -o wrote")
			case err != nil:
				return err
			}
			return a.showPlan(plan.Review(), format, cmp.Or(path, filepath.Base(name)+".html"))
		},
	}
	flags := cmd.Flags()
	flags.VarP(checkedFlag{&path, "file", checkFileName("--format")}, "output", "o", "the `file` to write the page to (default drover-ID.html, or FILE.html)")
	flags.Var(choice(&format, "html", "text", "json", "markdown"), "format", "the `form` of a plan: html, or on standard output text, json or markdown")
	return cmd
}

// showPlan writes a page to path, and prints any other format.
func (a *app) showPlan(review *runtime.Review, format, path string) error {
	if _, err := a.settings(); err != nil {
		return err
	}
	write := func(w io.Writer) error { return runtime.WriteReview(w, review, format) }
	if format != "html" {
		return write(a.screen.Sheet())
	}
	return report.Save(a.screen, path, write)
}
