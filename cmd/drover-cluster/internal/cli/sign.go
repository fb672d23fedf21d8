package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/sshsig"
)

func (a *app) keyFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.key, "key", os.Getenv("DROVER_KEY"), "sign with the SSH key in this `FILE`; for a public key, through ssh-agent ($DROVER_KEY)")
}

func (a *app) sign(ctx context.Context, c *launch.Cluster, o order.Order) (order.Signed, error) {
	keys, done := sshsig.UserKeys(ctx, func(path string) ([]byte, error) { return askPassphrase(ctx, path) })
	defer done()
	signer, err := keys.Signer(a.key)
	if err != nil {
		return order.Signed{}, err
	}
	o.Cluster = c.Cluster
	return order.Sign(o, signer)
}

func askPassphrase(ctx context.Context, path string) ([]byte, error) {
	stdin := int(os.Stdin.Fd())
	state, err := term.GetState(stdin)
	if err != nil {
		return nil, errors.New("it is encrypted, and there is no terminal to ask at")
	}
	fmt.Fprintf(os.Stderr, "Passphrase for %s: ", line(path))
	defer fmt.Fprintln(os.Stderr)
	var passphrase []byte
	read := make(chan error, 1)
	go func() {
		var err error
		passphrase, err = term.ReadPassword(stdin)
		read <- err
	}()
	select {
	case err := <-read:
		return passphrase, err
	case <-ctx.Done():
		return nil, errors.Join(ctx.Err(), term.Restore(stdin, state))
	}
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
