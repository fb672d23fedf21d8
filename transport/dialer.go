package transport

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/drover-run/drover/transport/internal/sshconn"
)

// Options configure a [Dialer].
type Options struct {
	// Ask puts a question to the user: whether to trust a host key, or a key's
	// passphrase. If it is nil or fails, the answer is no.
	Ask func(ctx context.Context, question string, echo bool) (string, error)
	// Stall is how long a look at a file may stay unanswered. It is 5 minutes if
	// zero, which outlasts a disk's spin-up or a file server's fail-over.
	Stall time.Duration
}

// A Dialer makes sessions, which connect at their first use. They share its
// keys, known hosts, bastions and pace. Goroutines may share it.
type Dialer struct {
	network    *sshconn.Network
	stall      time.Duration
	roundTrips atomic.Int64
	clients    atomic.Int64 // starts of the system's ssh
}

// NewDialer returns a Dialer. Close it after its sessions.
func NewDialer(o Options) *Dialer {
	return &Dialer{network: sshconn.NewNetwork(o.Ask), stall: cmp.Or(o.Stall, 5*time.Minute)}
}

// Stats counts the SSH logins and the requests of all its sessions so far.
func (d *Dialer) Stats() (handshakes, roundTrips int) {
	return d.network.Handshakes() + int(d.clients.Load()), int(d.roundTrips.Load())
}

// Close ends the connections to bastions and agents.
func (d *Dialer) Close() error {
	d.network.Close()
	return nil
}

const (
	defaultShell   = "/bin/sh"
	defaultTimeout = 10 * time.Second
)
