package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/web"
)

func (a *app) web() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "web",
		Short: "Serve a console for your browser, which signs with your key",
		Long: "Serve a console for your browser, which signs with your key.\n\n" +
			"It listens only on loopback. Whoever has the address that it prints can act as you, until it ends.",
		Example: "  drover-cluster web\n  drover-cluster web --listen 127.0.0.1:8420 --key ~/.ssh/id_ed25519",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			console, err := web.Listen(address)
			if err != nil {
				return err
			}
			defer console.Close()
			return a.signing(func(ctx context.Context, c *client.Client, _ []string) error {
				fmt.Fprintln(a.errs, "Open this address, and keep it to yourself. It acts as you until you press Ctrl-C.")
				fmt.Fprintln(a.out, console.Address())
				return console.Serve(ctx, c)
			})(cmd, args)
		},
	}
	a.keyFlag(cmd)
	listenFlag(cmd, &address)
	return cmd
}

func listenFlag(cmd *cobra.Command, address *string) {
	cmd.Flags().StringVar(address, "listen", "127.0.0.1:0", "serve the console at this loopback `ADDRESS:PORT`; with port 0, at any that is free")
}
