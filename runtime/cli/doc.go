package cli

import (
	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/author/manual"
	"github.com/drover-run/drover/runtime/internal/command/inspect"
)

func init() { commands = append(commands, docCommand) }

func docCommand(a *app) *cobra.Command {
	var q inspect.Doc
	cmd := &cobra.Command{
		Use:   "doc [NAME]",
		Short: "List the actions or other plugins, or show one's arguments and results",
		Example: `  drover doc
  drover doc apt
  drover doc --kind lookup
  drover doc --kind lookup file`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := a.settings()
			if err != nil {
				return err
			}
			if len(args) > 0 {
				q.Name = args[0]
			}
			text, hints, err := q.Answer(s, a.projectOptions())
			if err != nil {
				return err
			}
			err = a.screen.Raw(text)
			for _, hint := range hints {
				a.screen.Notice(hint)
			}
			return err
		},
	}
	cmd.Flags().Var(checkedFlag{&q.Kind, "string", manual.CheckKind}, "kind", "the `kind` of plugin: action, strategy, connection, lookup, inventory, callback or filter")
	cmd.Flags().BoolVar(&q.Markdown, "markdown", false, "write a reference page in Markdown")
	cmd.Flags().BoolVar(&q.JSON, "json", false, "write the declarations as JSON")
	cmd.MarkFlagsMutuallyExclusive("markdown", "json")
	cmd.Flags().StringArrayVar(&a.request.Plugins, "plugin", nil, "also load the module in this `file`")
	return cmd
}
