package task

import (
	"cmp"
	"iter"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/sdk/abi"
)

// A task can read the main connection variables even where nothing sets them, and then
// gets what it would use. Playbooks put defaults on them, so which exist at each stage
// of a task is as in Ansible:
//
//   - none for its name, its loop and its delegate_to: see [execution.early];
//   - all, in both spellings, for its conditions, keywords and arguments: see [assuming];
//   - those with short names once its action runs: see [acting].
//
// In TOML all exist throughout.

// early returns the scope of what is evaluated before a connection is chosen.
func (x *execution) early() lang.Scope {
	if !x.work.Dialect.StagedConnectionVars {
		return assuming{x}
	}
	return x.written
}

// assuming is the scope of a task's conditions, keywords and arguments.
type assuming struct{ x *execution }

func (s assuming) Names() iter.Seq[string] { return s.x.written.Names() }

func (s assuming) Lookup(name string) (any, bool) {
	x := s.x
	if v, ok := x.written.Lookup(name); ok {
		return v, true
	}
	switch name {
	case "ansible_port", "ansible_ssh_port":
		if x.work.Dialect.StagedConnectionVars {
			return x.assume(nil, x.runner.Settings.Port, "ansible_ssh_port", "ansible_port") // only a connection reads the keyword
		}
		return x.assumed("ansible_port")
	case "ansible_ssh_host", "ansible_ssh_user", "ansible_ssh_timeout", "ansible_ssh_private_key_file", "ansible_ssh_pipelining":
		return x.assumed("ansible_" + name[len("ansible_ssh_"):])
	}
	return x.assumed(name)
}

// acting is the scope of what an action evaluates for itself, such as a template file,
// and of the conditions that judge its result.
type acting assuming

func (a acting) Names() iter.Seq[string] { return a.x.written.Names() }

func (a acting) Lookup(name string) (any, bool) {
	if !a.x.work.Dialect.StagedConnectionVars {
		return assuming(a).Lookup(name)
	}
	if v, ok := a.x.written.Lookup(name); ok {
		return v, true
	}
	if name == "ansible_shell_type" {
		return a.x.assume(nil, "sh", name)
	}
	if name == "ansible_pipelining" {
		if connection, _ := a.x.assumed("ansible_connection"); abi.ShortName(value.Str(connection)) == "ssh" {
			return a.x.pipelining(a.x.runner.Settings.SSHPipelining)
		}
	}
	return a.x.assumed(name)
}

// reaching is the scope of a plugin that makes a connection of its own to the host.
type reaching assuming

func (r reaching) Names() iter.Seq[string] { return r.x.written.Names() }

func (r reaching) Lookup(name string) (any, bool) {
	if v, ok := r.x.written.Lookup(name); ok {
		return v, true
	}
	switch name {
	case "ansible_port", "ansible_ssh_port":
		return r.x.assumed("ansible_port")
	case "ansible_host_key_checking":
		return r.x.assume(nil, r.x.runner.Settings.HostKeyChecking, "ansible_ssh_host_key_checking")
	}
	return assuming(r).Lookup(name)
}

// assumed gives a variable that nothing sets, by its short name.
func (x *execution) assumed(name string) (any, bool) {
	k, s := x.work.Keywords, x.runner.Settings
	switch name {
	case "environment":
		// In TOML this is a name like any other, and an error if nothing defines it.
		return lang.List(k.Environment), x.work.Dialect.StagedConnectionVars
	case "ansible_delegated_vars":
		if x.delegateScope != nil {
			there := *x
			there.written = x.delegated()
			return lang.Dict(value.DictOf(x.delegate, lang.View{Scope: assuming{&there}})), true
		}
	case "ansible_host":
		return x.assume(nil, x.address(), "ansible_ssh_host", name)
	case "ansible_private_key_file":
		return x.assume(nil, s.PrivateKey, "ansible_ssh_private_key_file", name)
	case "ansible_user":
		return x.assume(k.RemoteUser, s.RemoteUser, "ansible_ssh_user", name)
	case "ansible_port":
		return x.assume(k.Port, s.Port, "ansible_ssh_port", name)
	case "ansible_timeout":
		return x.assume(nil, int(s.Timeout.Seconds()), "ansible_ssh_timeout", name)
	case "ansible_pipelining":
		return x.pipelining(s.Pipelining)
	case "ansible_module_compression":
		return "ZIP_DEFLATED", true
	case "ansible_shell_executable":
		return "/bin/sh", true
	case "ansible_connection":
		return x.assume(k.Connection, cmp.Or(s.Connection, "ssh"), name)
	}
	return nil, false
}

func (x *execution) pipelining(setting bool) (any, bool) {
	return x.assume(nil, setting, "ansible_ssh_pipelining", "ansible_pipelining")
}

// address is that of a host whose variables give none.
func (x *execution) address() string {
	if x.delegateScope == nil && x.runner.Inventory.Implicit(x.work.Host.Name) {
		return "127.0.0.1"
	}
	return cmp.Or(x.delegate, x.work.Host.Name)
}

// assume gives the first of some variables that is set, or else a keyword's value,
// or else a setting's.
func (x *execution) assume(keyword, setting any, names ...string) (any, bool) {
	e := Evaluator{Context: x.ctx, Lang: x.runner.Lang, Scope: x.written}
	for _, name := range names {
		if v, ok := x.actedOn().Lookup(name); ok {
			keyword, e.Scope = v, x.connectionScope(name)
			break
		}
	}
	v := orElse(e.Value(keyword), setting)
	return v, e.Err == nil && v != "" && v != 0
}
