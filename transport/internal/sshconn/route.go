package sshconn

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/transport/internal/shell"
)

// maxHops ends a chain of ProxyJumps that leads back to itself.
const maxHops = 8

// A route is the way to a host's SSH port.
type route struct {
	server string // the same for all routes that begin with a handshake at one server
	dial   func(ctx context.Context) (net.Conn, error)
}

func (c *Client) route(ctx context.Context, cfg *config) (route, error) {
	if jump := cfg.get("proxyjump", "none"); jump != "none" {
		bastion, err := c.bastion(cfg, jump)
		if err != nil {
			return route{}, err
		}
		// Before the caller takes a place among the handshakes, which the bastion needs.
		if _, err := bastion.connection(ctx); err != nil {
			return route{}, fmt.Errorf("the jump host %s: %w", bastion.target.Host, err)
		}
		return route{jump + " " + cfg.address(), func(ctx context.Context) (net.Conn, error) { return bastion.Dial(ctx, cfg.address()) }}, nil
	}
	if command := cfg.get("proxycommand", "none"); command != "none" {
		if strings.Contains(command, "%r") && strings.ContainsAny(cfg.user, unsafeInCommand) {
			return route{}, problem.New("the user name %q is not safe in a ProxyCommand", cfg.user)
		}
		return route{command, func(context.Context) (net.Conn, error) {
			return dialCommand(exec.Command("/bin/sh", "-c", "exec "+cfg.tokens(command)))
		}}, nil
	}
	dialer := net.Dialer{KeepAlive: -1}
	if local := cfg.get("bindaddress", ""); local != "" {
		address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(local, "0"))
		if err != nil {
			return route{}, problem.New("BindAddress: %w", err)
		}
		dialer.LocalAddr = address
	}
	network := "tcp" + map[string]string{"inet": "4", "inet6": "6"}[cfg.get("addressfamily", "")]
	return route{cfg.address(), func(ctx context.Context) (net.Conn, error) { return dialer.DialContext(ctx, network, cfg.address()) }}, nil
}

// bastion returns the shared client of a ProxyJump's last hop. As in ssh, it
// inherits the configuration file but no other option.
func (c *Client) bastion(cfg *config, jump string) (*Client, error) {
	if c.hops >= maxHops {
		return nil, problem.New("ProxyJump leads through more than %d hosts", maxHops).Fix("exempt the jump host from its own ProxyJump")
	}
	before, last := "", jump
	if i := strings.LastIndexByte(jump, ','); i >= 0 {
		before, last = jump[:i], jump[i+1:]
	}
	user, host, port, err := parseHop(cfg.tokens(last))
	if err != nil {
		return nil, problem.New("ProxyJump %q is not [user@]host[:port]", last)
	}
	file, _ := options{}.parseArgs(cfg.Args) // they have been parsed before
	target := Target{Host: host, Program: cfg.Program, Retries: cfg.Retries, Passphrase: cfg.Passphrase}
	for _, arg := range [][]string{{"-F", file}, {"-l", user}, {"-p", port}, {"-J", before}} {
		if arg[1] != "" {
			target.Args = append(target.Args, arg...)
		}
	}
	return c.network.bastions.get(fmt.Sprintf("%d %q", c.hops, slices.Concat(target.Args, []string{target.Host})), func() (*Client, error) {
		bastion := c.network.Client(target)
		bastion.hops = c.hops + 1
		c.network.onClose(bastion)
		return bastion, nil
	})
}

// parseHop reads one host of a ProxyJump. Outside a URL a user's name may hold any
// character, and any host may be in brackets, as ssh -G puts a numeric one.
func parseHop(hop string) (user, host, port string, err error) {
	if strings.HasPrefix(hop, "ssh://") {
		u, err := url.Parse(hop)
		if err != nil {
			return "", "", "", err
		}
		return u.User.Username(), u.Hostname(), u.Port(), nil
	}
	if i := strings.LastIndexByte(hop, '@'); i >= 0 {
		user, hop = hop[:i], hop[i+1:]
	}
	if !strings.Contains(hop, ":") || strings.HasSuffix(hop, "]") {
		hop += ":"
	}
	host, port, err = net.SplitHostPort(hop)
	return user, host, port, err
}

// A commandConn is a connection through a program's input and output.
type commandConn struct {
	net.Conn // a pipe to the program, which gives it deadlines
	cmd      *exec.Cmd
	stream   *shell.Stream
	said     chan string
}

// dialCommand starts a program that leads to a server.
func dialCommand(cmd *exec.Cmd) (net.Conn, error) {
	stream, err := shell.Spawn(cmd)
	if err != nil {
		return nil, err
	}
	ours, theirs := net.Pipe()
	c := &commandConn{Conn: ours, cmd: cmd, stream: stream, said: make(chan string, 1)}
	go func() {
		var tail shell.Tail
		_, _ = io.Copy(&tail, stream.Stderr) // either end's failure shows on the connection
		c.said <- tail.String()
	}()
	go func() {
		_, _ = io.Copy(stream.Stdin, theirs)
		stream.Stdin.Close()
	}()
	go func() {
		_, _ = io.Copy(theirs, stream.Stdout)
		theirs.Close()
	}()
	return c, nil
}

// complaint returns what a program that has failed printed.
func (c *commandConn) complaint() string {
	select {
	case said := <-c.said:
		return said
	case <-time.After(200 * time.Millisecond):
		return ""
	}
}

// Close hangs up on the program, as ssh does.
func (c *commandConn) Close() error {
	_ = c.cmd.Process.Signal(syscall.SIGHUP) // it may have ended
	time.AfterFunc(time.Second, c.stream.Close)
	return c.Conn.Close()
}
