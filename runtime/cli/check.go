package cli

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime"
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
				return problem.Exit(problem.ExitUsage, problem.New("--output cannot be %q", format).Fix("use text or json"))
			}
			return a.check(cmd.Context(), paths, format == "json")
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	a.inventoryFlags(flags)
	a.extraVarsFlags(flags)
	a.vaultFlags(flags)
	a.settingFlag(flags, repeated, "module-path", "M", "a `folder` of Python modules")
	a.pluginFlag(flags)
	flags.StringVar(&format, "output", "text", "the `format`: text or json")
	return cmd
}

func (a *app) check(ctx context.Context, paths []string, asJSON bool) error {
	a.request.Playbooks = paths
	p, err := a.openLibrary(runtime.Caller{}, nil)
	if err != nil {
		return err
	}
	found, err := p.Check(ctx)
	if err != nil {
		return err
	}
	if asJSON {
		err = a.printJSON(found)
	} else {
		a.screen.Println(found.String())
	}
	return cmp.Or(err, problem.Exit(found.ExitCode(), nil))
}

func (a *app) printJSON(v any) error {
	text, err := json.MarshalIndent(v, "", "  ")
	a.screen.Println(string(text))
	return err
}
