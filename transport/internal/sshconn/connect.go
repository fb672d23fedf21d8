package sshconn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/transport/internal/shell"
)

const (
	// perServer stays under the 10 unauthenticated connections at which a default
	// MaxStartups begins to drop them.
	perServer = 8
	// maxDrops is how often a server may hang up before its greeting. One that is
	// busy with others, or that many addresses lead to, does so at random.
	maxDrops = 7
)

// A transient error may pass if the connection is tried again.
type transient struct {
	error
	dropped bool
}

func (t transient) Unwrap() error { return t.error }

// connect logs in, trying again after failures that are not refusals.
func (c *Client) connect(ctx context.Context) (*connection, error) {
	cfg, err := c.network.resolve(ctx, c.target)
	if err != nil {
		return nil, err
	}
	retries, drops := max(c.target.Retries, cfg.number("connectionattempts", 1)-1), maxDrops
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 30*time.Second) {
		conn, err := c.attempt(ctx, cfg)
		failure, ok := errors.AsType[transient](err)
		switch {
		case err != nil && ctx.Err() != nil:
			return nil, ctx.Err()
		case !ok:
			return conn, err
		case failure.dropped && drops > 0:
			drops--
		case retries > 0:
			retries, pause = retries-1, max(pause, 500*time.Millisecond)
		default:
			return nil, failure.error
		}
		select {
		case <-time.After(pause/2 + rand.N(pause)):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (c *Client) attempt(ctx context.Context, cfg *config) (*connection, error) {
	route, err := c.route(ctx, cfg)
	if err != nil {
		return nil, err
	}
	server, _ := c.network.servers.get(route.server, func() (chan struct{}, error) { return make(chan struct{}, perServer), nil })
	leaveServer, err := enter(ctx, server, cfg.timeout/4)
	if err != nil {
		return nil, err
	}
	defer leaveServer()
	// A host that is down must not hold up the others for its whole time-out.
	leave, err := enter(ctx, c.network.pace, time.Second)
	if err != nil {
		return nil, err
	}
	defer leave()

	limited, cancel := context.WithTimeout(ctx, cfg.timeout)
	defer cancel()
	socket, err := route.dial(limited)
	if err != nil {
		if errors.Is(err, context.DeadlineExceeded) || limited.Err() != nil {
			err = fmt.Errorf("no answer within %v", cfg.timeout)
		} else if op, ok := errors.AsType[*net.OpError](err); ok {
			err = op.Err
		}
		return nil, transient{error: problem.New("connecting to %s: %w", cfg.address(), err).Fix("check ansible_host and ansible_port, and that sshd is running there")}
	}
	conn, err := c.handshake(ctx, cfg, socket)
	if err != nil {
		socket.Close()
	}
	return conn, err
}

// enter takes a place, and gives it up when told to or after a while.
func enter(ctx context.Context, places chan struct{}, longest time.Duration) (leave func(), err error) {
	select {
	case places <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	free := sync.OnceFunc(func() { <-places })
	timer := time.AfterFunc(longest, free)
	return func() { timer.Stop(); free() }, nil
}

func (c *Client) handshake(ctx context.Context, cfg *config, socket net.Conn) (*connection, error) {
	v, err := c.network.verifier(cfg)
	if err != nil {
		return nil, err
	}
	// Not every kind of socket has deadlines. Once the server has proved itself, its
	// check of the user may take longer, as it may when sshd waits for DNS.
	limit, greeted := cfg.timeout, false
	timedOut, cancelTimeout := context.WithCancel(ctx)
	defer cancelTimeout()
	timer := time.AfterFunc(limit, cancelTimeout)
	defer timer.Stop()
	watching := context.AfterFunc(timedOut, func() { socket.Close() })
	defer watching()
	l := &login{config: cfg, network: c.network, unhurried: func(wait func()) {
		timer.Stop()
		wait()
		timer.Reset(limit)
	}}

	var first ssh.PublicKey
	settings := &ssh.ClientConfig{User: cfg.user, Auth: l.methods(ctx), HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) (err error) {
		if first != nil { // a later key exchange
			if !sameKey(first, key) {
				return errors.New("the host's key changed during the connection")
			}
			return nil
		}
		first, greeted, limit = key, true, max(3*limit, 30*time.Second)
		l.unhurried(func() { err = v.verify(ctx, key) })
		return err
	}}
	if err := cfg.chooseAlgorithms(settings); err != nil {
		return nil, err
	}
	settings.HostKeyAlgorithms = v.prefer(settings.HostKeyAlgorithms)

	conn := &connection{config: cfg, socket: &meter{Conn: socket}, lost: make(chan struct{})}
	sshConn, channels, requests, err := ssh.NewClientConn(conn.socket, cfg.address(), settings)
	if refusal, ok := errors.AsType[*problem.Problem](err); ok {
		return nil, refusal
	}
	if _, mismatch := errors.AsType[*ssh.AlgorithmNegotiationError](err); mismatch {
		return nil, problem.New("%s: %s", cfg.address(), shell.Printable(err.Error())).Fix("allow one of the server's algorithms with ssh's options, or %s", useOpenSSH)
	}
	switch {
	case err == nil && watching():
	case timedOut.Err() != nil:
		return nil, transient{error: problem.New("%s did not complete the SSH handshake within %v", cfg.address(), limit).Fix("check ansible_port, or raise the timeout")}
	case greeted && (l.passwordUsed || strings.Contains(err.Error(), "authenticat")):
		return nil, l.denied()
	default:
		hungUp := errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
		said := shell.Printable(err.Error())
		if command, ok := socket.(*commandConn); ok {
			said = cmp.Or(command.complaint(), said)
			hungUp = strings.Contains(said, "kex_exchange_identification")
		}
		return nil, transient{problem.New("%s closed the connection: %s", cfg.address(), said).Fix("see the log of the server, or of its proxy"), hungUp && !greeted}
	}
	c.network.handshakes.Add(1)
	conn.peer = cfg.address() + " " + hostKeyID(first)
	conn.users.Store(1)
	conn.socket.settled.Store(true)
	conn.Client = ssh.NewClient(sshConn, channels, requests)
	if cfg.yes("forwardagent", false) {
		// Like ssh, go on without an agent that isn't there.
		conn.forwardsAgent = agent.ForwardToRemote(conn.Client, cfg.agentPath("forwardagent")) == nil
	}
	go conn.watch()
	return conn, nil
}

func (c *config) chooseAlgorithms(settings *ssh.ClientConfig) error {
	usual, insecure := ssh.SupportedAlgorithms(), ssh.InsecureAlgorithms()
	var errs [4]error
	settings.Ciphers, errs[0] = c.algorithms("ciphers", usual.Ciphers, insecure.Ciphers)
	settings.MACs, errs[1] = c.algorithms("macs", usual.MACs, insecure.MACs)
	settings.KeyExchanges, errs[2] = c.algorithms("kexalgorithms", append(usual.KeyExchanges, "curve25519-sha256@libssh.org"), insecure.KeyExchanges)
	settings.HostKeyAlgorithms, errs[3] = c.algorithms("hostkeyalgorithms", usual.HostKeys, insecure.HostKeys)
	if settings.HostKeyAlgorithms == nil {
		settings.HostKeyAlgorithms = slices.Clone(usual.HostKeys)
	}
	return errors.Join(errs[:]...)
}

// hostKeyID returns a key's fingerprint, which stays when its certificate is renewed.
func hostKeyID(key ssh.PublicKey) string {
	if certificate, ok := key.(*ssh.Certificate); ok {
		key = certificate.Key
	}
	return ssh.FingerprintSHA256(key)
}
