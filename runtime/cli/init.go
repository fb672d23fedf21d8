package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/manual"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/scaffold"
	"github.com/drover-run/drover/runtime/internal/schema"
	"github.com/drover-run/drover/runtime/internal/store"
)

func init() { commands = append(commands, initCommand, schemaCommand) }

func initCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a small working project, here or in a folder",
		Example: `  drover init demo
  cd demo && drover run site.toml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return a.initProject(append(args, ".")[0]) },
	}
}

func (a *app) initProject(dir string) error {
	builtins, err := store.Open(store.Options{Native: project.Native})
	if err != nil {
		return err
	}
	defer builtins.Close()
	text, err := schema.New(manual.Actions(builtins))
	if err != nil {
		return err
	}
	names, err := scaffold.Project(dir, text)
	if err == nil {
		a.screen.Println("wrote " + strings.Join(names, ", ") + " in " + dir + "\nto try it, run in that folder:\n  drover run site.toml")
	}
	return err
}

func schemaCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "schema",
		Short:   "Print a JSON Schema of TOML playbooks, for an editor",
		Example: `  drover schema > playbook.schema.json`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			plugins, err := a.openPlugins()
			if err != nil {
				return err
			}
			defer plugins.Close()
			text, err := schema.New(manual.Actions(plugins))
			if err != nil {
				return err
			}
			return a.emit(text)
		},
	}
	cmd.Flags().StringArrayVar(&a.request.Plugins, "plugin", nil, "also load the module in this `file`")
	return cmd
}
