// Package client does all that a caller can, for the command line and the console alike.
// What needs no signature is read straight from the [launch.Cluster].
package client

import (
	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

// A Client acts on one cluster with one user's key. Goroutines may share it.
type Client struct {
	Cluster *launch.Cluster
	Signer  ssh.Signer
	// Private is the key behind Signer, as ssh.ParseRawPrivateKey gives it, or nil if only an agent has it.
	Private any
}

// A Refusal is the workers' no to an order.
type Refusal string

func (r Refusal) Error() string { return "refused: " + string(r) }

func (c *Client) sign(o order.Order) (order.Signed, error) {
	o.Cluster = c.Cluster.Cluster
	return order.Sign(o, c.Signer)
}
