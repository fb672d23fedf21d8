package task

import (
	"cmp"
	"context"
	"iter"
	"strings"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/connect"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/secret"
	"github.com/drover-run/drover/runtime/internal/vars"
	"github.com/drover-run/drover/runtime/internal/world"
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
		return &turnScope{c.item, c.delegateScope}
	}
	return c.delegateScope
}

// delegated returns the delegate's variables as the task sees them: with
// inventory_hostname still its own host, as in Ansible.
func (c *call) delegated() lang.Scope {
	return lang.Bind(c.actedOn(), "inventory_hostname", c.work.Host.Name)
}

// connectionScope returns the scope in which a connection variable is evaluated.
// What the inventory says of a delegate is about the delegate. Ansible differs,
// and so sends "{{ inventory_hostname }}.example.com" to the wrong machine.
func (c *call) connectionScope(name string) lang.Scope {
	if c.delegateScope == nil {
		return c.written
	}
	set, _ := c.delegateScope.Find(name)
	if listed, ok := c.delegateScope.Inventory.Find(name); ok && listed.Pos == set.Pos {
		return c.actedOn()
	}
	return c.delegated()
}

// target resolves how to reach the host that the task acts on.
func (c *call) target() (hostfuncs.Target, error) {
	k := c.work.Keywords
	request := connect.Request{Host: c.host().Name, Keywords: connect.Keywords{
		Connection: c.Text("connection", k.Connection, ""),
		RemoteUser: c.Text("remote_user", k.RemoteUser, ""),
		Port:       c.Int("port", k.Port, 0),
	}}
	if become := c.Value(k.Become); become != nil {
		request.Keywords.Become = new(c.Bool("become", become, false))
	}
	// These matter only under become, and may be undefined without it.
	e := c.Evaluator
	request.Keywords.BecomeUser = e.Text("become_user", k.BecomeUser, "")
	request.Keywords.BecomeMethod = e.Text("become_method", k.BecomeMethod, "")
	request.Keywords.BecomeFlags = e.Text("become_flags", k.BecomeFlags, "")
	request.Keywords.BecomeExe = e.Text("become_exe", k.BecomeExe, "")
	if c.Err != nil {
		return nil, c.Err
	}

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
			v, err = c.Lang.Eval(secret.Watch(world.Unrecorded(c.Context)), v, scope)
		}
		if password, ok := v.(string); ok && (strings.HasSuffix(name, "_pass") || strings.HasSuffix(name, "_password")) {
			c.runner.Reader.Secrets().Add(password)
		}
		return v, err == nil && v != lang.Omit, err
	}
	target, err := c.runner.Pool.Target(c.Context, request)
	if err == nil && e.Err != nil && target.Becomes() {
		return nil, e.Err
	}
	if err == nil && c.runner.Settings.Verbosity >= 3 {
		c.runner.Emit(event.Message{Level: event.Detail, Text: "<" + request.Host + "> " + connect.Describe(target)})
	}
	return target, err
}

func (c *call) resetConnection(ctx context.Context) (value.Dict, error) {
	target, err := c.target()
	if err != nil {
		return value.Dict{}, err
	}
	return value.Dict{}, target.Reset(ctx)
}

// Lookup implements [lang.Scope]. A task can read the main connection variables
// and environment even where nothing sets them, and then gets what it would use.
func (c *call) Lookup(name string) (any, bool) {
	if v, ok := c.written.Lookup(name); ok {
		return v, true
	}
	k, s := c.work.Keywords, c.runner.Settings
	switch name {
	case "environment":
		// In TOML this is a name like any other, and an error if nothing defines it.
		return lang.List(k.Environment), !c.work.Native
	case "ansible_delegated_vars":
		if c.delegateScope != nil {
			there := *c
			there.written = c.delegated()
			return lang.Dict(value.DictOf(c.delegate, lang.View{Scope: &there})), true
		}
	case "ansible_host", "ansible_ssh_host":
		return c.assume(nil, c.host().Name, "ansible_host", "ansible_ssh_host")
	case "ansible_ssh_private_key_file":
		return c.assume(nil, s.PrivateKey, "ansible_private_key_file")
	case "ansible_host_key_checking":
		return c.assume(nil, s.HostKeyChecking, "ansible_ssh_host_key_checking")
	case "ansible_user", "ansible_ssh_user":
		return c.assume(k.RemoteUser, s.RemoteUser, "ansible_user", "ansible_ssh_user")
	case "ansible_port", "ansible_ssh_port":
		return c.assume(k.Port, s.Port, "ansible_port", "ansible_ssh_port")
	case "ansible_timeout":
		return c.assume(nil, int(s.Timeout.Seconds()), "ansible_ssh_timeout")
	case "ansible_shell_executable":
		return "/bin/sh", true
	case "ansible_connection":
		return c.assume(k.Connection, cmp.Or(s.Connection, "ssh"), name)
	}
	return nil, false
}

// Names implements [lang.Scope].
func (c *call) Names() iter.Seq[string] { return c.written.Names() }

// assume gives the first of some variables that is set, or else a keyword's value,
// or else a setting's.
func (c *call) assume(keyword, setting any, names ...string) (any, bool) {
	e := Evaluator{Context: c.Context, Lang: c.Lang, Scope: c.written}
	for _, name := range names {
		if v, ok := c.actedOn().Lookup(name); ok {
			keyword, e.Scope = v, c.connectionScope(name)
			break
		}
	}
	v := orElse(e.Value(keyword), setting)
	return v, e.Err == nil && v != "" && v != 0
}
