package sdk

import (
	"slices"

	"github.com/drover-run/drover/sdk/abi"
)

// An Actor is an action: it observes a target, decides, and applies. If Run
// returns an error the task fails with it as msg, and keeps what r holds.
type Actor interface {
	Declarer
	Run(h *Host, r *Result) error
}

// Action makes a plugin of the struct T. A name may be a full one, such as
// ansible.posix.sysctl; then its last part names the plugin too.
func Action[T any, P interface {
	*T
	Actor
}](name string, aliases ...string) Plugin {
	return newPlugin[T, P](abi.Action, name, aliases)
}

// A Host is the machine that a task acts on.
type Host struct {
	*Call
	Name      string
	Check     bool // report what would change, and change nothing; see [Host.Apply]
	Diff      bool // the operator wants [Result.Diff]
	Become    bool // operations run as another user than the one logged in
	Windows   bool // it is reached through PowerShell; see [Spec.Platform]
	Verbosity int
	Plan      bool // changes are only recorded, and later looks at files see them
}

// Apply makes changes as [Call.Do] does, and marks r changed if they all succeed. In
// check mode it only marks r: nothing is sent, and each reply stays empty.
//
// A program's status other than zero is no error, but leaves r unmarked. With no
// changes Apply does nothing. r is nil for steps that do not decide whether the task changed.
func (h *Host) Apply(r *Result, changes ...abi.Op) error {
	if !h.Check {
		if err := h.Do(changes...); err != nil || slices.ContainsFunc(changes, exitedBadly) {
			return err
		}
	}
	if r != nil && len(changes) > 0 {
		r.Changed = true
	}
	return nil
}

func exitedBadly(op abi.Op) bool {
	switch op := op.(type) {
	case *abi.Exec:
		return op.Status != 0
	case *abi.Run:
		return op.Status != 0
	}
	return false
}

// Variable returns one of the host's variables, or nil if it is not defined.
func (h *Host) Variable(name string) (any, error) {
	op := abi.Variables{Names: []string{name}}
	err := h.Do(&op)
	return op.Values.At(name), err
}

// Fact returns a fact that was gathered earlier, or nil. Its name has no
// ansible_ prefix.
func (h *Host) Fact(name string) any {
	op := abi.Variables{Facts: []string{name}}
	must(h.Do(&op))
	return op.FactValues.At(name)
}

// A Result is what a task registers. The host adds stdout_lines and stderr_lines
// beside stdout and stderr, and replaces each handle by its content.
type Result struct {
	Changed bool
	abi.Dict
}

// Skip marks the task as skipped.
func (r *Result) Skip(msg string) {
	r.Set("skipped", true)
	r.Set("msg", msg)
}

// Warn adds a warning, formatted as by [Sprintf].
func (r *Result) Warn(format string, args ...any) {
	warnings, _ := r.At("warnings").([]string)
	r.Set("warnings", append(warnings, Sprintf(format, args...)))
}

// Diff adds a difference to show. Before and after are texts, handles or dicts.
func (r *Result) Diff(header string, before, after any) {
	diffs, _ := r.At("diff").([]abi.Dict)
	r.Set("diff", append(diffs, abi.DictOf("before_header", header, "after_header", header, "before", before, "after", after)))
}

// Fact sets one of the host's facts, under the name that a module would use.
func (r *Result) Fact(name string, v any) {
	facts, _ := r.At("ansible_facts").(abi.Dict)
	facts.Set(name, v)
	r.Set("ansible_facts", facts)
}

func runAction(c *Call, start abi.Envelope, f *abi.Finish) {
	var m abi.RunAction
	must(start.Read(&m))
	host := Host{Call: c, Name: m.Host, Check: m.Check, Diff: m.Diff, Become: m.Become, Windows: m.Windows, Verbosity: m.Verbosity, Plan: m.Plan}
	var r Result
	f.Err = bind(abi.Action, m.Plugin, m.Args).(Actor).Run(&host, &r)
	if r.Changed {
		r.Set("changed", true)
	}
	f.Result = r.Dict
}
