package cli

import (
	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/author/manual"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/sdk/abi"
)

func init() { commands = append(commands, docCommand) }

func docCommand(a *app) *cobra.Command {
	var markdown, asJSON bool
	cmd := &cobra.Command{
		Use:   "doc [ACTION]",
		Short: "List the actions, or show one's arguments and results",
		Example: `  drover doc
  drover doc apt`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			actions, err := a.declarations(args)
			switch {
			case err != nil:
				return err
			case asJSON:
				text, err := manual.JSON(actions)
				if err != nil {
					return err
				}
				return a.screen.Raw(text)
			case markdown:
				return a.screen.Raw([]byte(manual.Markdown(actions)))
			case len(args) == 0:
				return a.screen.Raw([]byte(manual.Index(actions)))
			}
			return a.screen.Raw([]byte(manual.Text(actions[0])))
		},
	}
	cmd.Flags().BoolVar(&markdown, "markdown", false, "write a reference page in Markdown")
	cmd.Flags().BoolVar(&asJSON, "json", false, "write the declarations as JSON")
	cmd.MarkFlagsMutuallyExclusive("markdown", "json")
	cmd.Flags().StringArrayVar(&a.request.Plugins, "plugin", nil, "also load the module in this `file`")
	return cmd
}

// declarations returns the action of that name, or without a name all of them.
func (a *app) declarations(names []string) ([]abi.Declaration, error) {
	s, err := a.settings()
	if err != nil {
		return nil, err
	}
	plugins, err := project.OpenPlugins(s, a.projectOptions())
	if err != nil {
		return nil, err
	}
	defer plugins.Close()
	if len(names) == 0 {
		return manual.Actions(plugins), nil
	}
	action, err := manual.Find(plugins, names[0])
	return []abi.Declaration{action}, err
}
