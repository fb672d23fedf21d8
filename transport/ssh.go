package transport

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/google/shlex"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/transport/internal/powershell"
	"github.com/drover-run/drover/transport/internal/psrp"
	"github.com/drover-run/drover/transport/internal/shell"
	"github.com/drover-run/drover/transport/internal/sshconn"
)

// SSH describes a target that runs an SSH server. What is left zero comes from
// ssh's configuration files, and then from its defaults.
type SSH struct {
	Host       string
	Port       int
	User       string
	Password   string
	KeyFile    string
	Key        string // a private key's text
	Passphrase string
	// Args are ssh's options, quoted as in a shell. They yield to the fields.
	Args         string
	TrustAnyHost bool // StrictHostKeyChecking=no
	Timeout      time.Duration
	Retries      int    // further attempts to connect
	Transfer     string // smart (the default), piped, sftp or scp
	Shell        string // the target's POSIX shell; /bin/sh if empty
	Program      string // the system's ssh
	// System makes Program carry the session, rather than drover's own client.
	System bool
	// Subsystem, if set, names the one that serves PowerShell remoting. The session
	// then needs no POSIX shell.
	Subsystem string
}

// SSH returns a session with the target t.
func (d *Dialer) SSH(t SSH) (Session, error) {
	args, err := t.arguments()
	if err != nil {
		return nil, err
	}
	sh := cmp.Or(t.Shell, defaultShell)
	var c interface {
		carrier
		subsystem(ctx context.Context, name string) (*shell.Stream, error)
	}
	if t.System {
		if c, err = newSystemCarrier(d, t, args, sh); err != nil {
			return nil, err
		}
	} else {
		target := sshconn.Target{Host: t.Host, Args: args, Password: t.Password, Key: t.Key, Passphrase: t.Passphrase, Program: t.Program, Retries: t.Retries}
		c = sshCarrier{d.network.Client(target), sh}
	}
	if t.Subsystem != "" {
		return newWindowsSession(d, subsystemRunspace(c.subsystem, t.Subsystem), c.disconnect), nil
	}
	s := newSession(d, c, sh, t.Timeout)
	switch t.Transfer {
	case "", "smart", "piped":
	case "sftp":
		s.mover = sftpMover(c.subsystem)
	case "scp":
		s.mover = scpMover{c}
	default:
		return nil, problem.New("the transfer method %q is unknown", t.Transfer).Fix("use smart, piped, sftp or scp")
	}
	return s, nil
}

// subsystemRunspace returns the way to start a PowerShell as the subsystem name.
func subsystemRunspace(start func(context.Context, string) (*shell.Stream, error), name string) func(context.Context) (powershell.Runspace, error) {
	return func(ctx context.Context) (r powershell.Runspace, err error) {
		stream, err := start(ctx, name)
		if err == nil {
			r, err = psrp.Open(ctx, psrp.OverStream(stream))
		}
		if _, lost := errors.AsType[*UnreachableError](err); err == nil || lost {
			return r, err
		}
		return nil, problem.New("%w", err).
			Fix("sshd_config on the target needs a line such as: Subsystem %s c:/progra~1/powershell/7/pwsh.exe -sshs -NoLogo", name)
	}
}

// arguments returns the target as ssh's options.
func (t SSH) arguments() (args []string, err error) {
	if t.Port != 0 {
		args = append(args, "-p", strconv.Itoa(t.Port))
	}
	if t.User != "" {
		args = append(args, "-l", t.User)
	}
	if t.KeyFile != "" {
		args = append(args, "-i", t.KeyFile)
	}
	if t.TrustAnyHost {
		args = append(args, "-o", "StrictHostKeyChecking=no")
	}
	more, err := shlex.Split(t.Args)
	if err != nil {
		return nil, problem.New("ssh's arguments: %w", err).Fix("quote them as in a shell")
	}
	seconds := int((cmp.Or(t.Timeout, defaultTimeout) + time.Second - 1) / time.Second)
	return slices.Concat(args, more, []string{"-o", "ConnectTimeout=" + strconv.Itoa(seconds)}), nil
}

// loginCommand is a launch as text that sh, csh and fish all understand.
func (how launch) loginCommand(sh string) string {
	return cmp.Or(how.command, "exec "+shell.Quote(sh))
}

type sshCarrier struct {
	client *sshconn.Client
	sh     string
}

func (c sshCarrier) start(ctx context.Context, how launch) (*shell.Stream, error) {
	program := sshconn.Program{Command: how.loginCommand(c.sh)}
	switch {
	case how.terminal && how.command != "":
		// As ssh -tt asks for it. On a dumb terminal, a pager would wait for a key.
		program.Terminal = &sshconn.Terminal{Type: os.Getenv("TERM")}
	case how.terminal:
		program.Terminal = &sshconn.Terminal{Type: "dumb", Columns: 80, Rows: 24}
	}
	return c.run(ctx, program, how.urgent)
}

func (c sshCarrier) subsystem(ctx context.Context, name string) (*shell.Stream, error) {
	return c.run(ctx, sshconn.Program{Subsystem: name}, true)
}

func (c sshCarrier) run(ctx context.Context, program sshconn.Program, urgent bool) (*shell.Stream, error) {
	stream, err := c.client.Start(ctx, program)
	if !errors.Is(err, sshconn.ErrRefused) {
		return stream, reachability(err)
	}
	if !urgent {
		return nil, errBusy
	}
	spare := c.client.Spare()
	defer spare.Close()
	stream, err = spare.Start(ctx, program)
	return stream, reachability(err)
}

func (c sshCarrier) dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := c.client.Dial(ctx, address)
	return conn, reachability(err)
}

func (c sshCarrier) disconnect() { c.client.Close() }

func reachability(err error) error {
	if _, ok := errors.AsType[sshconn.ConnectError](err); ok {
		return unreachable(err)
	}
	return err
}
