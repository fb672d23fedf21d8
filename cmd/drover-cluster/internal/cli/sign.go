package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/internal/sshsig"
)

func (a *app) keyFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.key, "key", os.Getenv("DROVER_KEY"), "sign with the SSH key in this `FILE`; for a public key, through ssh-agent ($DROVER_KEY)")
}

func askPassphrase(ctx context.Context, path string) ([]byte, error) {
	passphrase, err := readHidden(ctx, "Passphrase for "+path)
	if errors.Is(err, errNoTerminal) {
		err = fmt.Errorf("it is encrypted, and %w", err)
	}
	return passphrase, err
}

// open finds the caller's key. Call done when the client has signed all that it will.
func (a *app) open(ctx context.Context, c *launch.Cluster, passphrase func(path string) ([]byte, error)) (caller *client.Client, done func(), err error) {
	keys, done := sshsig.UserKeys(ctx, passphrase)
	key, err := keys.Find(a.key)
	if err != nil {
		done()
		return nil, nil, err
	}
	return &client.Client{Cluster: c, Signer: key.Signer, Private: key.Private}, done, nil
}

// signing makes a command's body of a function that acts with the caller's key. The command needs [app.keyFlag].
func (a *app) signing(run func(ctx context.Context, c *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return a.connected(func(ctx context.Context, c *launch.Cluster, args []string) error {
		caller, done, err := a.open(ctx, c, func(path string) ([]byte, error) { return askPassphrase(ctx, path) })
		if err != nil {
			return err
		}
		defer done()
		a.caller = caller
		err = run(ctx, caller, args)
		if _, refused := errors.AsType[client.Refusal](err); refused {
			a.exitCode = launch.ExitRefused
		}
		return err
	})
}
