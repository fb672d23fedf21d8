package task

import (
	"cmp"
	"iter"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// A task can read the main connection variables even where nothing sets them, and then
// gets what it would use. Playbooks put defaults on them, so which exist at each stage
// of a task is as in Ansible:
//
//   - none for its name, its loop and its delegate_to: see [call.early];
//   - all, in both spellings, for its conditions, keywords and arguments: see [assuming];
//   - those with short names once its action runs: see [acting].
//
// In TOML all exist throughout.

// early returns the scope of what is evaluated before a connection is chosen.
func (c *call) early() lang.Scope {
	if !c.work.Dialect.StagedConnectionVars {
		return assuming{c}
	}
	return c.written
}

// assuming is the scope of a task's conditions, keywords and arguments.
type assuming struct{ c *call }

func (s assuming) Names() iter.Seq[string] { return s.c.written.Names() }

func (s assuming) Lookup(name string) (any, bool) {
	c := s.c
	if v, ok := c.written.Lookup(name); ok {
		return v, true
	}
	switch name {
	case "ansible_port", "ansible_ssh_port":
		if c.work.Dialect.StagedConnectionVars {
			return c.assume(nil, c.runner.Settings.Port, "ansible_ssh_port", "ansible_port") // only a connection reads the keyword
		}
		return c.assumed("ansible_port")
	case "ansible_ssh_host", "ansible_ssh_user", "ansible_ssh_timeout", "ansible_ssh_private_key_file":
		return c.assumed("ansible_" + name[len("ansible_ssh_"):])
	}
	return c.assumed(name)
}

// acting is the scope of what an action evaluates for itself, such as a template file,
// and of the conditions that judge its result.
type acting assuming

func (a acting) Names() iter.Seq[string] { return a.c.written.Names() }

func (a acting) Lookup(name string) (any, bool) {
	if !a.c.work.Dialect.StagedConnectionVars {
		return assuming(a).Lookup(name)
	}
	if v, ok := a.c.written.Lookup(name); ok {
		return v, true
	}
	if name == "ansible_shell_type" {
		return a.c.assume(nil, "sh", name)
	}
	return a.c.assumed(name)
}

// reaching is the scope of a plugin that makes a connection of its own to the host.
type reaching assuming

func (r reaching) Names() iter.Seq[string] { return r.c.written.Names() }

func (r reaching) Lookup(name string) (any, bool) {
	if v, ok := r.c.written.Lookup(name); ok {
		return v, true
	}
	switch name {
	case "ansible_port", "ansible_ssh_port":
		return r.c.assumed("ansible_port")
	case "ansible_host_key_checking":
		return r.c.assume(nil, r.c.runner.Settings.HostKeyChecking, "ansible_ssh_host_key_checking")
	}
	return assuming(r).Lookup(name)
}

// assumed gives a variable that nothing sets, by its short name.
func (c *call) assumed(name string) (any, bool) {
	k, s := c.work.Keywords, c.runner.Settings
	switch name {
	case "environment":
		// In TOML this is a name like any other, and an error if nothing defines it.
		return lang.List(k.Environment), c.work.Dialect.StagedConnectionVars
	case "ansible_delegated_vars":
		if c.delegateScope != nil {
			there := *c
			there.written = c.delegated()
			return lang.Dict(value.DictOf(c.delegate, lang.View{Scope: assuming{&there}})), true
		}
	case "ansible_host":
		return c.assume(nil, c.address(), "ansible_ssh_host", name)
	case "ansible_private_key_file":
		return c.assume(nil, s.PrivateKey, "ansible_ssh_private_key_file", name)
	case "ansible_user":
		return c.assume(k.RemoteUser, s.RemoteUser, "ansible_ssh_user", name)
	case "ansible_port":
		return c.assume(k.Port, s.Port, "ansible_ssh_port", name)
	case "ansible_timeout":
		return c.assume(nil, int(s.Timeout.Seconds()), "ansible_ssh_timeout", name)
	case "ansible_shell_executable":
		return "/bin/sh", true
	case "ansible_connection":
		return c.assume(k.Connection, cmp.Or(s.Connection, "ssh"), name)
	}
	return nil, false
}

// address is that of a host whose variables give none.
func (c *call) address() string {
	if c.delegateScope == nil && c.runner.Inventory.Implicit(c.work.Host.Name) {
		return "127.0.0.1"
	}
	return cmp.Or(c.delegate, c.work.Host.Name)
}

// assume gives the first of some variables that is set, or else a keyword's value,
// or else a setting's.
func (c *call) assume(keyword, setting any, names ...string) (any, bool) {
	e := Evaluator{Context: c.ctx, Lang: c.runner.Lang, Scope: c.written}
	for _, name := range names {
		if v, ok := c.actedOn().Lookup(name); ok {
			keyword, e.Scope = v, c.connectionScope(name)
			break
		}
	}
	v := orElse(e.Value(keyword), setting)
	return v, e.Err == nil && v != "" && v != 0
}
