package hostfuncs

import (
	"context"
	"errors"
	"fmt"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file holds the operations that open sessions, and those on a task's own.

func init() {
	connections := []abi.Kind{abi.Connection}
	immediate(connections, (*call).openSSH)
	immediate(connections, (*call).openWinRM)
	immediate(connections, (*call).openLocal)
	immediate(connections, (*call).openProcess)
	operation(actions, (*call).reconnect)
	immediate(actions, func(c *call, _ context.Context, op *abi.Route) error {
		op.Connection = c.task.Target.Connection()
		return nil
	})
	immediate(actions, (*call).login)
}

func (c *call) login(_ context.Context, op *abi.Login) error {
	if err := c.need(onVariables, "ansible_password", "ansible_become_password"); err != nil {
		return err
	}
	if c.task.Login == nil {
		return errors.New("this task has no host to log in to")
	}
	err := c.task.Login(op)
	for _, password := range []any{op.Arguments.At("password"), op.BecomePassword} {
		if text, _ := password.(string); text != "" {
			c.masked = append(c.masked, text)
		}
	}
	return err
}

func (c *call) openSSH(_ context.Context, op *abi.OpenSSH) error {
	if err := c.need(onSessions, "ssh"); err != nil {
		return err
	}
	// Options such as ProxyCommand run programs on the controller.
	if op.Args != "" || op.System || op.Program != "" {
		if err := c.need(onSessions, "local"); err != nil {
			return err
		}
	}
	t := transport.SSH{
		Host: op.Host, Port: op.Port, User: op.User, KeyFile: op.KeyFile, Args: op.Args, TrustAnyHost: op.TrustAnyHost,
		Timeout: op.Timeout, Retries: op.Retries, Transfer: op.Transfer, Shell: op.Shell, Program: op.Program, System: op.System,
		Subsystem: op.Subsystem,
	}
	if err := errors.Join(c.credential(op.Password, &t.Password), c.credential(op.Key, &t.Key), c.credential(op.Passphrase, &t.Passphrase)); err != nil {
		return err
	}
	var err error
	op.Session, err = c.open(func() (transport.Session, error) { return c.dialer.SSH(t) })
	return err
}

func (c *call) openWinRM(_ context.Context, op *abi.OpenWinRM) error {
	if err := c.need(onSessions, "winrm"); err != nil {
		return err
	}
	t := transport.WinRM{
		URL: op.URL, Auth: op.Auth, User: op.User, CachedTicket: op.CachedTicket, Service: op.Service, Encryption: op.Encryption,
		CertFile: op.CertFile, KeyFile: op.KeyFile, CAFile: op.CAFile, TrustAnyHost: op.TrustAnyHost, NoChannelBinding: op.NoChannelBinding,
		Direct: op.Direct, Timeout: op.Timeout, OperationTimeout: op.OperationTimeout, ReadTimeout: op.ReadTimeout,
		Retries: op.Retries, Backoff: op.Backoff, MaxEnvelope: op.MaxEnvelope,
	}
	if err := errors.Join(c.credential(op.Password, &t.Password), c.credential(op.Proxy, &t.Proxy)); err != nil {
		return err
	}
	var err error
	op.Session, err = c.open(func() (transport.Session, error) { return c.dialer.WinRM(t, op.Configuration) })
	return err
}

// credential reads a secret argument, if there is one.
func (c *call) credential(handle abi.Handle, text *string) error {
	if handle == 0 {
		return nil
	}
	s, err := held[secret](c, handle, "a secret")
	if err == nil && s.named {
		return c.broke(rule.Secrets, "it used one of the operator's secrets to log in")
	}
	*text = s.text
	return err
}

func (c *call) openLocal(_ context.Context, op *abi.OpenLocal) (err error) {
	if err = c.need(onSessions, "local"); err == nil {
		op.Session, err = c.openThrough(transport.Process{Dir: op.Dir, Shell: op.Shell})
	}
	return err
}

func (c *call) openProcess(_ context.Context, op *abi.OpenProcess) (err error) {
	if len(op.Argv) == 0 {
		return errors.New("a session needs a program")
	}
	programs := append([]string{op.Argv[0]}, op.TerminalArgv[:min(1, len(op.TerminalArgv))]...)
	if err = c.need(onPrograms, programs...); err == nil {
		op.Session, err = c.openThrough(transport.Process{Argv: op.Argv, TerminalArgv: op.TerminalArgv, Shell: op.Shell, Timeout: op.Timeout})
	}
	return err
}

func (c *call) openThrough(p transport.Process) (abi.Handle, error) {
	return c.open(func() (transport.Session, error) { return c.dialer.Process(p), nil })
}

func (c *call) reconnect(op *abi.Reconnect) (plan, error) {
	return plan{local: func(ctx context.Context) error {
		if err := c.gate().Reset(ctx); err != nil {
			return err
		}
		if op.Timeout > 0 {
			var cancel func()
			ctx, cancel = context.WithTimeoutCause(ctx, op.Timeout, fmt.Errorf("logging in %w after %v", abi.ErrTimeout, op.Timeout))
			defer cancel()
		}
		return c.gate().send(ctx, &transport.Glob{Pattern: "/"})
	}}, nil
}
