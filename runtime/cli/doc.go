package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/author/manual"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/sdk/abi"
)

func init() { commands = append(commands, docCommand) }

func docCommand(a *app) *cobra.Command {
	var markdown, asJSON bool
	var kind string
	cmd := &cobra.Command{
		Use:   "doc [NAME]",
		Short: "List the actions or other plugins, or show one's arguments and results",
		Example: `  drover doc
  drover doc apt
  drover doc --kind lookup
  drover doc --kind lookup file`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			plugins, err := a.declarations(abi.Kind(kind), args)
			switch {
			case err != nil:
				return err
			case asJSON:
				text, err := manual.JSON(plugins)
				if err != nil {
					return err
				}
				return a.screen.Raw(text)
			case markdown:
				return a.screen.Raw([]byte(manual.Markdown(plugins)))
			case len(args) > 0:
				return a.screen.Raw([]byte(manual.Text(plugins[0])))
			case kind == "":
				defer a.screen.Notice("These are the actions. For the others, give --kind: strategy, connection, lookup, inventory, callback or filter.")
			}
			return a.screen.Raw([]byte(manual.Index(plugins)))
		},
	}
	cmd.Flags().Var(checkedFlag{&kind, "string", manual.CheckKind}, "kind", "the `kind` of plugin: action, strategy, connection, lookup, inventory, callback or filter")
	cmd.Flags().BoolVar(&markdown, "markdown", false, "write a reference page in Markdown")
	cmd.Flags().BoolVar(&asJSON, "json", false, "write the declarations as JSON")
	cmd.MarkFlagsMutuallyExclusive("markdown", "json")
	cmd.Flags().StringArrayVar(&a.request.Plugins, "plugin", nil, "also load the module in this `file`")
	return cmd
}

// declarations returns the plugin of that name, or without a name all of the kind. Without
// a kind, a name may be of any, and a list is of the actions.
func (a *app) declarations(kind abi.Kind, names []string) ([]abi.Declaration, error) {
	s, err := a.settings()
	if err != nil {
		return nil, err
	}
	plugins, err := project.OpenPlugins(s, a.projectOptions())
	if err != nil {
		return nil, err
	}
	defer plugins.Close()
	kinds := manual.Kinds
	if kind != "" {
		kinds = []abi.Kind{kind}
	}
	if len(names) == 0 {
		return manual.All(plugins, kinds[0]), nil
	}
	found, err := manual.Find(plugins, names[0], kinds)
	if err != nil {
		return nil, err
	}
	for _, other := range found[1:] {
		a.screen.Notice(fmt.Sprintf("For the %s of this name: drover doc --kind %[1]s %s", other.Kind, names[0]))
	}
	return found[:1], nil
}
