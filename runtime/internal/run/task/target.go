package task

import (
	"context"
	"iter"
	"strings"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/target/connect"
	"github.com/drover-run/drover/sdk/abi"
)

// host returns the host that the task acts on, after delegation.
func (x *execution) host() *vars.Host {
	if x.delegateScope != nil {
		return x.delegateScope.Host
	}
	return x.work.Host
}

// actedOn returns that host's variables.
func (x *execution) actedOn() lang.Scope {
	switch {
	case x.delegateScope == nil:
		return x.written
	case x.item.Looped():
		return &itemScope{x.item, x.delegateScope}
	}
	return x.delegateScope
}

// delegated returns the delegate's variables as the task sees them: with
// inventory_hostname still its own host, as in Ansible.
func (x *execution) delegated() lang.Scope {
	return lang.Bind(x.actedOn(), "inventory_hostname", x.work.Host.Name)
}

// connectionScope returns the scope in which a connection variable is evaluated. In
// TOML, what the inventory says of a delegate is about the delegate.
func (x *execution) connectionScope(name string) lang.Scope {
	switch {
	case x.delegateScope == nil:
		return x.written
	case !x.work.Dialect.BorrowsHostname && x.listed(name):
		return x.actedOn()
	}
	return x.delegated()
}

// listed reports whether it is the inventory that gives the delegate a variable.
func (x *execution) listed(name string) bool {
	set, _ := x.delegateScope.Find(name)
	listed, ok := x.delegateScope.Inventory.Find(name)
	return ok && listed.Pos == set.Pos
}

// warnOfBorrowedAddress tells when the delegate's address is not the one that it has
// by itself, as with "{{ inventory_hostname }}.example.com".
func (x *execution) warnOfBorrowedAddress() {
	if x.delegateScope == nil || !x.work.Dialect.BorrowsHostname || outside.Dry(x.ctx) {
		return
	}
	written, _ := x.delegateScope.Lookup("ansible_host")
	if lang.Evaluated(written) || !x.listed("ansible_host") {
		return
	}
	if _, again := x.runner.borrowed.Load(x.delegate); again {
		return
	}
	ctx := secret.Watch(outside.Unrecorded(x.ctx))
	own, _ := x.runner.Lang.Eval(ctx, written, x.actedOn()) // the connection reports a fault
	if used, err := x.runner.Lang.Eval(ctx, written, x.delegated()); err == nil && !value.Equal(own, used) {
		x.runner.borrowed.Store(x.delegate, true)
		x.warn(problem.New("under delegate_to, the inventory_hostname in the ansible_host of %s is the task's own host, as in Ansible", x.delegate).
			Fix("to reach %s, write its address out, or use inventory_hostname_short", x.delegate))
	}
}

// target resolves how to reach the host that the task acts on.
func (x *execution) target() (hostfuncs.Target, error) {
	k := x.work.Keywords
	request := connect.Request{Host: x.host().Name, Keywords: connect.Keywords{
		Connection: x.eval.Text("connection", k.Connection, ""),
		RemoteUser: x.eval.Text("remote_user", k.RemoteUser, ""),
		Port:       x.eval.Int("port", k.Port, 0),
	}}
	if become := x.eval.Value(k.Become); become != nil {
		request.Keywords.Become = new(x.eval.Bool("become", become, false))
	}
	// These matter only under become, and may be undefined without it.
	e := x.eval
	request.Keywords.BecomeUser = e.Text("become_user", k.BecomeUser, "")
	request.Keywords.BecomeMethod = e.Text("become_method", k.BecomeMethod, "")
	request.Keywords.BecomeFlags = e.Text("become_flags", k.BecomeFlags, "")
	request.Keywords.BecomeExe = e.Text("become_exe", k.BecomeExe, "")
	if x.eval.Err != nil {
		return nil, x.eval.Err
	}

	x.warnOfBorrowedAddress()
	request.Names = func() iter.Seq[string] { return x.actedOn().Names() }
	request.Variable = func(name string) (any, bool, error) {
		scope := x.connectionScope(name)
		v, ok := scope.Lookup(name)
		if !ok {
			return nil, false, nil
		}
		var err error
		if v = lang.Plain(v); !lang.Constant(v) {
			// It is the connection that reads these, not the task.
			v, err = x.runner.Lang.Eval(secret.Watch(outside.Unrecorded(x.ctx)), v, scope)
		}
		if password, ok := v.(string); ok && (strings.HasSuffix(name, "_pass") || strings.HasSuffix(name, "_password")) {
			x.runner.Reader.Secrets().Add(password)
		}
		return v, err == nil && v != lang.Omit, err
	}
	target, err := x.runner.Pool.Target(x.ctx, request)
	if err == nil && e.Err != nil && target.Becomes() {
		return nil, e.Err
	}
	if err == nil && x.runner.Settings.Verbosity >= 3 && !outside.Dry(x.ctx) {
		x.runner.Emit(event.Message{Level: event.Detail, Text: "<" + request.Host + "> " + connect.Describe(target)})
	}
	return target, err
}

// terminal reports whether raw and script have a terminal over SSH.
func (x *execution) terminal() (bool, error) {
	const name = "ansible_ssh_use_tty"
	if !x.work.Dialect.GivesTerminals {
		return false, nil
	}
	e := Evaluator{Context: secret.Watch(outside.Unrecorded(x.ctx)), Lang: x.runner.Lang, Scope: x.connectionScope(name)}
	v, _ := e.Scope.Lookup(name)
	use := e.Bool(name, v, x.runner.Settings.SSHUseTTY)
	return use, e.Err
}

func (x *execution) login(op *abi.Login) error {
	target, err := x.target()
	if err == nil {
		connect.Login(target, op)
	}
	return err
}

// gatedTarget is the target for a core action's own operations.
func (x *execution) gatedTarget() (hostfuncs.Target, error) {
	target, err := x.target()
	if err != nil {
		return nil, err
	}
	return hostfuncs.Gate(target, x.check), nil
}

func (x *execution) resetConnection(ctx context.Context) (value.Dict, error) {
	target, err := x.gatedTarget()
	if err != nil {
		return value.Dict{}, err
	}
	return value.Dict{}, target.Reset(ctx)
}
