package task

import (
	"context"
	"iter"
	"strings"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/connect"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/secret"
	"github.com/drover-run/drover/runtime/internal/vars"
	"github.com/drover-run/drover/runtime/internal/world"
	"github.com/drover-run/drover/sdk/abi"
)

// host returns the host that the task acts on, after delegation.
func (c *call) host() *vars.Host {
	if c.delegateScope != nil {
		return c.delegateScope.Host
	}
	return c.work.Host
}

// actedOn returns that host's variables.
func (c *call) actedOn() lang.Scope {
	switch {
	case c.delegateScope == nil:
		return c.written
	case c.item.Looped():
		return &itemScope{c.item, c.delegateScope}
	}
	return c.delegateScope
}

// delegated returns the delegate's variables as the task sees them: with
// inventory_hostname still its own host, as in Ansible.
func (c *call) delegated() lang.Scope {
	return lang.Bind(c.actedOn(), "inventory_hostname", c.work.Host.Name)
}

// connectionScope returns the scope in which a connection variable is evaluated. In
// TOML, what the inventory says of a delegate is about the delegate.
func (c *call) connectionScope(name string) lang.Scope {
	switch {
	case c.delegateScope == nil:
		return c.written
	case !c.work.Dialect.BorrowsHostname && c.listed(name):
		return c.actedOn()
	}
	return c.delegated()
}

// listed reports whether it is the inventory that gives the delegate a variable.
func (c *call) listed(name string) bool {
	set, _ := c.delegateScope.Find(name)
	listed, ok := c.delegateScope.Inventory.Find(name)
	return ok && listed.Pos == set.Pos
}

// warnOfBorrowedAddress tells when the delegate's address is not the one that it has
// by itself, as with "{{ inventory_hostname }}.example.com".
func (c *call) warnOfBorrowedAddress() {
	if c.delegateScope == nil || !c.work.Dialect.BorrowsHostname {
		return
	}
	written, _ := c.delegateScope.Lookup("ansible_host")
	if lang.Constant(written) || !c.listed("ansible_host") {
		return
	}
	if _, again := c.runner.borrowed.Load(c.delegate); again {
		return
	}
	ctx := secret.Watch(world.Unrecorded(c.ctx))
	own, _ := c.runner.Lang.Eval(ctx, written, c.actedOn()) // the connection reports a fault
	if used, err := c.runner.Lang.Eval(ctx, written, c.delegated()); err == nil && !value.Equal(own, used) {
		c.runner.borrowed.Store(c.delegate, true)
		c.warn(problem.New("under delegate_to, the inventory_hostname in the ansible_host of %s is the task's own host, as in Ansible", c.delegate).
			Fix("to reach %s, write its address out, or use inventory_hostname_short", c.delegate))
	}
}

// target resolves how to reach the host that the task acts on.
func (c *call) target() (hostfuncs.Target, error) {
	k := c.work.Keywords
	request := connect.Request{Host: c.host().Name, Keywords: connect.Keywords{
		Connection: c.eval.Text("connection", k.Connection, ""),
		RemoteUser: c.eval.Text("remote_user", k.RemoteUser, ""),
		Port:       c.eval.Int("port", k.Port, 0),
	}}
	if become := c.eval.Value(k.Become); become != nil {
		request.Keywords.Become = new(c.eval.Bool("become", become, false))
	}
	// These matter only under become, and may be undefined without it.
	e := c.eval
	request.Keywords.BecomeUser = e.Text("become_user", k.BecomeUser, "")
	request.Keywords.BecomeMethod = e.Text("become_method", k.BecomeMethod, "")
	request.Keywords.BecomeFlags = e.Text("become_flags", k.BecomeFlags, "")
	request.Keywords.BecomeExe = e.Text("become_exe", k.BecomeExe, "")
	if c.eval.Err != nil {
		return nil, c.eval.Err
	}

	c.warnOfBorrowedAddress()
	request.Names = func() iter.Seq[string] { return c.actedOn().Names() }
	request.Variable = func(name string) (any, bool, error) {
		scope := c.connectionScope(name)
		v, ok := scope.Lookup(name)
		if !ok {
			return nil, false, nil
		}
		var err error
		if !lang.Constant(v) {
			// It is the connection that reads these, not the task.
			v, err = c.runner.Lang.Eval(secret.Watch(world.Unrecorded(c.ctx)), v, scope)
		}
		if password, ok := v.(string); ok && (strings.HasSuffix(name, "_pass") || strings.HasSuffix(name, "_password")) {
			c.runner.Reader.Secrets().Add(password)
		}
		return v, err == nil && v != lang.Omit, err
	}
	target, err := c.runner.Pool.Target(c.ctx, request)
	if err == nil && e.Err != nil && target.Becomes() {
		return nil, e.Err
	}
	if err == nil && c.runner.Settings.Verbosity >= 3 {
		c.runner.Emit(event.Message{Level: event.Detail, Text: "<" + request.Host + "> " + connect.Describe(target)})
	}
	return target, err
}

// terminal reports whether raw and script have a terminal over SSH.
func (c *call) terminal() (bool, error) {
	const name = "ansible_ssh_use_tty"
	if !c.work.Dialect.GivesTerminals {
		return false, nil
	}
	e := Evaluator{Context: secret.Watch(world.Unrecorded(c.ctx)), Lang: c.runner.Lang, Scope: c.connectionScope(name)}
	v, _ := e.Scope.Lookup(name)
	use := e.Bool(name, v, c.runner.Settings.SSHUseTTY)
	return use, e.Err
}

func (c *call) login(op *abi.Login) error {
	target, err := c.target()
	if err == nil {
		connect.Login(target, op)
	}
	return err
}

func (c *call) resetConnection(ctx context.Context) (value.Dict, error) {
	target, err := c.target()
	if err != nil {
		return value.Dict{}, err
	}
	return value.Dict{}, target.Reset(ctx)
}
