package sshconn

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/transport/internal/shell"
)

// ErrRefused means that the server allows no more sessions on this connection.
var ErrRefused = errors.New("the server refused a session")

// A ConnectError is a failure to reach the server, or the loss of its connection.
type ConnectError struct{ error }

func (e ConnectError) Unwrap() error { return e.error }

// A Client is the way to one target.
type Client struct {
	network *Network
	target  Target
	hops    int

	mu      sync.Mutex
	current *attempt
}

// An attempt is a login that any number of callers wait for.
type attempt struct {
	done   chan struct{}
	cancel func()
	conn   *connection
	err    error
}

// Client returns a client that has not connected yet.
func (n *Network) Client(t Target) *Client { return &Client{network: n, target: t} }

// Spare returns another client for the same target.
func (c *Client) Spare() *Client { return c.network.Client(c.target) }

func (c *Client) connection(ctx context.Context) (*connection, error) {
	c.mu.Lock()
	if c.current == nil || c.current.over() {
		// It is not the first caller's alone, so it must outlive that one's giving up.
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		a := &attempt{done: make(chan struct{}), cancel: cancel}
		go func() {
			a.conn, a.err = c.connect(ctx)
			close(a.done)
		}()
		c.current = a
	}
	a := c.current
	c.mu.Unlock()
	select {
	case <-a.done:
		if errors.Is(a.err, context.Canceled) {
			return c.connection(ctx) // another caller's reset overtook it
		}
		if a.err != nil {
			return nil, ConnectError{a.err}
		}
		return a.conn, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (a *attempt) over() bool {
	return closed(a.done) && (a.err != nil || closed(a.conn.lost))
}

func closed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// Close drops the connection, once its streams are closed. The next use makes
// another.
func (c *Client) Close() error {
	c.mu.Lock()
	a := c.current
	c.current = nil
	c.mu.Unlock()
	if a == nil {
		return nil
	}
	a.cancel()
	hangUp := func() {
		if <-a.done; a.conn != nil {
			a.conn.leave()
		}
	}
	if closed(a.done) {
		hangUp()
	} else {
		go hangUp()
	}
	return nil
}

// A connection is one login.
type connection struct {
	*ssh.Client
	config        *config
	peer          string // the server's address and host key
	socket        *meter
	forwardsAgent bool
	stalled       atomic.Bool
	lost          chan struct{}
	users         atomic.Int32 // its client and its streams
}

func (c *connection) leave() {
	if c.users.Add(-1) == 0 {
		c.Close()
	}
}

// watch sends keep-alives, and closes a connection that has long been silent.
func (c *connection) watch() {
	interval := c.config.duration("serveraliveinterval", 15*time.Second)
	silences, limit := 0, max(1, c.config.number("serveralivecountmax", 4))
	var tick func()
	tick = func() {
		if silences++; c.socket.heard.Swap(false) {
			silences = 0
		}
		switch {
		case closed(c.lost):
		case silences >= limit+1:
			c.stalled.Store(true)
			c.Close()
		default:
			if silences > 0 {
				go c.SendRequest("keepalive@openssh.com", true, nil) //nolint:errcheck // any answer counts, and the meter hears it
			}
			time.AfterFunc(interval, tick)
		}
	}
	if interval > 0 {
		time.AfterFunc(interval, tick)
	}
	_ = c.Wait() // always an error, and never a telling one
	close(c.lost)
}

func (c *connection) loss() error {
	if c.stalled.Load() {
		return ConnectError{fmt.Errorf("%s stopped answering", c.config.address())}
	}
	return ConnectError{fmt.Errorf("the connection to %s was lost", c.config.address())}
}

// A meter notes that a socket is alive. During the handshake it also has each
// packet acknowledged at once, for sshd waits for that between its small writes.
type meter struct {
	net.Conn
	heard, settled atomic.Bool
}

func (m *meter) Read(p []byte) (int, error) {
	if socket, ok := m.Conn.(syscall.Conn); ok && !m.settled.Load() {
		quickAck(socket)
	}
	n, err := m.Conn.Read(p)
	if n > 0 {
		m.heard.Store(true)
	}
	return n, err
}

// A Program is what a session runs: a command or a subsystem.
type Program struct {
	Command, Subsystem string
	Terminal           *Terminal // nil for none
}

// A Terminal is what a program is told of its terminal.
type Terminal struct {
	Type          string // for TERM
	Columns, Rows uint32 // 0 for unknown
}

// Start runs a program on the target. A connection that turns out to have died
// while idle is made again.
func (c *Client) Start(ctx context.Context, p Program) (*shell.Stream, error) {
	for fresh := false; ; fresh = true {
		conn, err := c.connection(ctx)
		if err != nil {
			return nil, err
		}
		stream, err := abandonable(ctx, func() (*shell.Stream, error) { return conn.start(p) }, func(s *shell.Stream) { s.Close() })
		if !errors.Is(err, errDead) {
			return stream, err
		}
		conn.Close()
		if <-conn.lost; fresh {
			return nil, conn.loss()
		}
	}
}

var errDead = errors.New("the connection is dead")

// abandonable waits for work that can't be cancelled, unless ctx ends first.
func abandonable[T any](ctx context.Context, work func() (T, error), discard func(T)) (result T, err error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome)
	go func() {
		result, err := work()
		select {
		case done <- outcome{result, err}:
		case <-ctx.Done():
			if err == nil {
				discard(result)
			}
		}
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
}

func (c *connection) start(p Program) (*shell.Stream, error) {
	c.users.Add(1)
	defer c.leave()
	channel, requests, err := c.OpenChannel("session", nil)
	if _, refused := errors.AsType[*ssh.OpenChannelError](err); refused {
		return nil, ErrRefused
	} else if err != nil {
		return nil, errDead
	}
	stream := c.follow(channel, requests)
	// A request that fails because the connection has makes the last one fail too.
	for _, variable := range c.config.environment() {
		name, value, _ := strings.Cut(variable, "=")
		_, _ = channel.SendRequest("env", false, ssh.Marshal(struct{ Name, Value string }{name, value}))
	}
	if c.forwardsAgent {
		_, _ = channel.SendRequest("auth-agent-req@openssh.com", false, nil)
	}
	if t := p.Terminal; t != nil {
		_, _ = channel.SendRequest("pty-req", false, ssh.Marshal(struct {
			Term                         string
			Columns, Rows, Width, Height uint32
			Modes                        string
		}{t.Type, t.Columns, t.Rows, 0, 0, "\x00"}))
	}
	kind, text := "exec", p.Command
	if p.Subsystem != "" {
		kind, text = "subsystem", p.Subsystem
	}
	// After an error the command may have started, which the stream's end will tell.
	if ok, err := channel.SendRequest(kind, true, ssh.Marshal(struct{ Text string }{text})); !ok && err == nil {
		stream.Close()
		return nil, fmt.Errorf("%s refused the %s request %s", c.config.address(), kind, p.Subsystem)
	}
	return stream, nil
}

// environment returns what SendEnv and SetEnv ask to send.
func (c *config) environment() (variables []string) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		send := false
		for _, pattern := range c.options["sendenv"] {
			if pattern, cleared := strings.CutPrefix(pattern, "-"); wildcard(pattern, name) {
				send = !cleared
			}
		}
		if send {
			variables = append(variables, variable)
		}
	}
	return append(variables, c.options["setenv"]...)
}

var signals = map[string]int{"HUP": 1, "INT": 2, "QUIT": 3, "ILL": 4, "ABRT": 6, "FPE": 8, "KILL": 9, "SEGV": 11, "PIPE": 13, "ALRM": 14, "TERM": 15}

// follow presents a session's channel as a stream.
func (c *connection) follow(channel ssh.Channel, requests <-chan *ssh.Request) *shell.Stream {
	c.users.Add(1)
	exited := make(chan struct{})
	var status *int
	go func() {
		for request := range requests {
			var exit struct{ Status uint32 }
			var signal struct {
				Name string
				Rest []byte `ssh:"rest"`
			}
			switch {
			case status != nil:
			case request.Type == "exit-status" && ssh.Unmarshal(request.Payload, &exit) == nil:
				status = new(int(exit.Status))
				close(exited)
			case request.Type == "exit-signal" && ssh.Unmarshal(request.Payload, &signal) == nil:
				status = new(-max(1, signals[signal.Name]))
				close(exited)
			}
			_ = request.Reply(false, nil) // only a keep-alive wants one
		}
		if status == nil {
			close(exited)
		}
	}()
	return &shell.Stream{
		Stdin: input{channel}, Stdout: channel, Stderr: channel.Stderr(), Exited: exited, Peer: c.peer,
		Status: func() (int, error) {
			if status == nil {
				return 0, c.loss()
			}
			return *status, nil
		},
		Kill: func() { _, _ = channel.SendRequest("signal", false, ssh.Marshal(struct{ Name string }{"KILL"})) },
		Close: sync.OnceFunc(func() {
			go channel.Close() // it would block on a stalled socket
			c.leave()
		}),
	}
}

type input struct{ ssh.Channel }

func (i input) Close() error { return i.CloseWrite() }

// Dial opens a TCP connection from the target.
func (c *Client) Dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := c.connection(ctx)
	if err != nil {
		return nil, err
	}
	socket, err := conn.DialContext(ctx, "tcp", address)
	if refusal, ok := errors.AsType[*ssh.OpenChannelError](err); ok {
		if refusal.Reason == ssh.Prohibited {
			return nil, fmt.Errorf("%s forbids TCP forwarding: %w", conn.config.address(), errors.ErrUnsupported)
		}
		return nil, fmt.Errorf("%s could not connect to %s: %s", conn.config.host, address, shell.Printable(refusal.Message))
	}
	return socket, err
}
