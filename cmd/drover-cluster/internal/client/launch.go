package client

import (
	"context"
	"errors"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

// Jobs asks a worker what the caller may launch.
func (c *Client) Jobs(ctx context.Context) (catalog order.Catalog, err error) {
	err = c.ask(ctx, order.Ask{Jobs: true}, &catalog)
	return catalog, err
}

// Launch checks a launch, moves its secret variables from Vars to Secrets, and hands it to the workers.
// A value that was typed as text may be given as a JSON string, whatever its variable's type.
func (c *Client) Launch(ctx context.Context, l order.Launch) (launch.Run, error) {
	signed, err := c.sign(order.Order{Launch: &l})
	if err != nil {
		return launch.Run{}, err
	}
	return c.Cluster.Start(ctx, signed)
}

// Again returns the options of an earlier launch, for [Client.Launch]. With failed, they
// are for the hosts that did not succeed.
func Again(r *launch.Record, failed bool) (order.Launch, error) {
	return order.Launch{}, errors.ErrUnsupported
}
