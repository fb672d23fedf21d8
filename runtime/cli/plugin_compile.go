package cli

import (
	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/command/manage"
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
			return manage.CompilePlugins(s, a.screen)
		},
	}
}
