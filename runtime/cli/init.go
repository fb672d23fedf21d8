package cli

import (
	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/author/manual"
	"github.com/drover-run/drover/runtime/internal/command/manage"
	"github.com/drover-run/drover/runtime/internal/project"
)

func init() { commands = append(commands, initCommand, schemaCommand) }

func initCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a small working project, here or in a folder",
		Example: `  drover init demo
  cd demo && drover run site.toml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return manage.Init(a.screen, append(args, ".")[0]) },
	}
}

func schemaCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "schema",
		Short:   "Print a JSON Schema of TOML playbooks, for an editor",
		Example: `  drover schema > playbook.schema.json`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			s, err := a.settings()
			if err != nil {
				return err
			}
			plugins, err := project.OpenPlugins(s, a.projectOptions())
			if err != nil {
				return err
			}
			defer plugins.Close()
			text, err := manual.Schema(plugins)
			if err != nil {
				return err
			}
			return a.screen.Raw(text)
		},
	}
	cmd.Flags().StringArrayVar(&a.request.Plugins, "plugin", nil, "also load the module in this `file`")
	return cmd
}
