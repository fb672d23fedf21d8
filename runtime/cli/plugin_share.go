package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/runtime/internal/command/manage"
)

func pluginSync(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "sync",
		Short:   "Restore every pinned module from where drover.lock says it came",
		Example: "  drover plugin sync",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withPlugins(func(p manage.Plugins) error { return p.Sync(cmd.Context(), false) })
		},
	}
}

func pluginUpdate(a *app) *cobra.Command {
	var apply, grant bool
	cmd := &cobra.Command{
		Use:   "update [NAME...]",
		Short: "Show what the latest versions of pinned modules would change",
		Example: `  drover plugin update
  drover plugin update canary --apply --grant`,
		RunE: func(cmd *cobra.Command, names []string) error {
			return a.withPlugins(func(p manage.Plugins) error { return p.Update(cmd.Context(), names, apply, grant) })
		},
	}
	cmd.Flags().BoolVar(&apply, "apply", false, "pin them")
	cmd.Flags().BoolVar(&grant, "grant", false, "with --apply, write the grants that they ask for into drover.toml")
	return cmd
}

func pluginSign(a *app) *cobra.Command {
	var key string
	cmd := &cobra.Command{
		Use:   "sign FILE|NAME",
		Short: "Sign a module with an SSH key, into FILE.sig",
		Example: `  drover plugin sign canary.wasm
  drover plugin sign canary.wasm --key ~/.ssh/release.pub`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withPlugins(func(p manage.Plugins) error {
				return p.Sign(cmd.Context(), args[0], key, a.screen.SecretPrompter(a.interrupt.stopped))
			})
		},
	}
	cmd.Flags().StringVar(&key, "key", os.Getenv("DROVER_KEY"), "sign with the SSH key in this `file`; for a public key, through ssh-agent ($DROVER_KEY)")
	return cmd
}

func pluginPush(a *app) *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "push FILE|NAME oci://REGISTRY/REPOSITORY[:TAG]",
		Short: "Publish a module and its signature in an OCI registry",
		Example: `  drover plugin push canary.wasm oci://registry.example.com/acme/canary
  drover plugin push canary.wasm oci://registry.example.com/acme/canary:latest`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withPlugins(func(p manage.Plugins) error { return p.Push(cmd.Context(), args[0], args[1], force) })
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace a version that is there already")
	return cmd
}
