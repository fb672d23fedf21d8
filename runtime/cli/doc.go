package cli

import (
	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/manual"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/store"
	"github.com/drover-run/drover/sdk/abi"
)

func init() { commands = append(commands, docCommand) }

func docCommand(a *app) *cobra.Command {
	var markdown bool
	cmd := &cobra.Command{
		Use:   "doc [ACTION]",
		Short: "List the actions, or show one's arguments and results",
		Example: `  drover doc
  drover doc apt`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			text, err := a.document(args, markdown)
			if err != nil {
				return err
			}
			return a.emit([]byte(text))
		},
	}
	cmd.Flags().BoolVar(&markdown, "markdown", false, "write a reference page in Markdown")
	cmd.Flags().StringArrayVar(&a.plugins, "plugin", nil, "also load the module in this `file`")
	return cmd
}

// openPlugins opens the project's plugins, and nothing else of it.
func (a *app) openPlugins() (*store.Store, error) {
	s, err := a.settings()
	if err != nil {
		return nil, err
	}
	return store.Open(store.Options{
		Native: project.Native, CacheDir: s.CacheDir, Config: s.File, Modules: a.plugins, Log: a.projectOptions(s).Log,
	})
}

func (a *app) document(names []string, markdown bool) (string, error) {
	plugins, err := a.openPlugins()
	if err != nil {
		return "", err
	}
	defer plugins.Close()
	switch {
	case len(names) == 0 && markdown:
		return manual.Markdown(manual.Actions(plugins)), nil
	case len(names) == 0:
		return manual.Index(manual.Actions(plugins)), nil
	}
	action, err := manual.Find(plugins, names[0])
	if markdown {
		return manual.Markdown([]abi.Declaration{action}), err
	}
	return manual.Text(action), err
}
