package cli

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/check"
)

func init() { commands = append(commands, checkCommand) }

func checkCommand(a *app) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "check PLAYBOOK...",
		Short: "Find what would stop a run, without touching a host",
		Long: `Check follows every role, include and template that it can, and reports all
that it finds. It exits 0 if there are only warnings, and 4 if there is an error.`,
		Example: `  drover check site.yml
  drover check site.yml -i production -e version=1.4 --output json`,
		Args: needs("a playbook", -1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if format != "text" && format != "json" {
				return exit{exitUsage, problem.New("--output cannot be %q", format).Fix("use text or json")}
			}
			var found []error
			a.survey = func(err error) { found = append(found, err) }
			p, err := a.open(cmd.Context())
			if err != nil {
				return err
			}
			report, err := check.Playbooks(cmd.Context(), p, paths, found)
			if err != nil {
				return err
			}
			if err := a.showFindings(report, format == "json"); err != nil || report.Count(check.Error) == 0 {
				return err
			}
			return exit{code: exitUnparsable}
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	a.inventoryFlags(flags)
	a.extraVarsFlags(flags)
	a.vaultFlags(flags)
	a.settingFlag(flags, repeated, "module-path", "M", "library", "a `folder` of Python modules")
	flags.StringArrayVar(&a.plugins, "plugin", nil, "also use the plugins in this Wasm `file`; may be repeated")
	flags.StringVar(&format, "output", "text", "the `format`: text or json")
	return cmd
}

func (a *app) showFindings(report *check.Report, asJSON bool) error {
	dir, _ := localpath.Current() // without it, paths stay whole
	for i, f := range report.Findings {
		if short, err := filepath.Rel(dir, f.File); err == nil && filepath.IsLocal(short) {
			report.Findings[i].File = short
		}
	}
	if asJSON {
		text, err := json.MarshalIndent(report, "", "  ")
		a.screen.Println(string(text))
		return err
	}
	for _, f := range report.Findings {
		a.screen.Println(f.String())
	}
	if len(report.Findings) > 0 {
		a.screen.Println("")
	}
	tasks := report.Tasks
	a.screen.Println(fmt.Sprintf("errors: %d, warnings: %d, includes not followed: %d", report.Count(check.Error), report.Count(check.Warning), tasks.Unfollowed))
	a.screen.Println(fmt.Sprintf("tasks: %d native, %d bridged, %d cannot run", tasks.Native, tasks.Bridged, tasks.Unrunnable))
	return nil
}
