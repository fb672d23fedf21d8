package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/project"
)

func pluginCompile(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "compile",
		Short: "Compile the built-in and pinned modules now, so that no run has to",
		Example: `  drover plugin compile
  DROVER_CACHE_DIR=/opt/drover-cache drover plugin compile`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			s, err := a.settings()
			if err != nil {
				return err
			}
			plugins, err := project.OpenPlugins(s, project.Options{Log: func(m event.Message) { a.screen.Message(m, s.Verbosity) }})
			if err != nil {
				return err
			}
			return errors.Join(plugins.Precompile(), plugins.Close())
		},
	}
}
