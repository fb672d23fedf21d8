package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/command/manage"
)

func init() { commands = append(commands, installCommand) }

func installCommand(a *app) *cobra.Command {
	var o manage.InstallOptions
	cmd := &cobra.Command{
		Use:   "install [--update [NAME...]]",
		Short: "Fetch the project's roles, collections and plugin modules, and pin them in drover.lock",
		Example: `  drover install
  drover install --locked
  drover install --update community.general`,
		Args: func(cmd *cobra.Command, names []string) error {
			if o.Only = names; len(names) > 0 && !o.Update {
				return errors.New("install takes its roles and collections from requirements.yml, and names only after --update")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := a.settings()
			if err != nil {
				return err
			}
			return manage.Install(cmd.Context(), s, a.screen, o)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&o.Files, "requirements", "r", nil, "read this `file` in place of requirements.yml, now and later; may be repeated")
	flags.BoolVar(&o.Locked, "locked", false, "fail if drover.lock would change")
	flags.BoolVar(&o.Update, "update", false, "move on to the newest versions that fit: of the names given, or of all")
	flags.BoolVar(&o.Offline, "offline", false, "use only the cache")
	cmd.MarkFlagsMutuallyExclusive("update", "locked")
	cmd.MarkFlagsMutuallyExclusive("update", "offline")
	return cmd
}
