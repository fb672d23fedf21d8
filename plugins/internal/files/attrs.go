// Package files is what the actions on files share: the attribute arguments, the
// usual result keys, and one safe way to edit a file.
//
// An action that rewrites a text file needs only [Editor.Edit]. One that does
// more sends an [Attrs.Probe] with its first batch, gives what that found to
// [Attrs.Plan], and performs the [Change].
package files

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Attrs are the attributes that a task asks for. An empty one is left as it is.
type Attrs struct {
	Mode, Owner, Group string
	Flags              string // as chattr takes them
	Label              Label
	UnsafeWrites       bool
	unsafeOpen         bool // the task leaves UnsafeWrites to the target's environment
}

// A Label is an SELinux context: user, role, type and level.
type Label [4]string

// Declare declares the arguments that all actions on files have.
func (a *Attrs) Declare(s *sdk.Spec) {
	s.Mode(&a.Mode, "mode", `The permissions, in octal ("0644") or symbolic ("u=rw,go=r") form.`)
	s.String(&a.Owner, "owner", "The owning user, by name or number.")
	s.String(&a.Group, "group", "The owning group, by name or number.")
	s.String(&a.Flags, "attributes", "The flags of chattr. A leading + adds them, - removes them, and = or no sign sets exactly those.").Aliases("attr")
	for i, part := range [...]string{"user", "role", "type", "level"} {
		s.String(&a.Label[i], "se"+part, "The "+part+" of the SELinux label, or _default for the policy's. It has no effect where SELinux is off.")
	}
	var unsafe sdk.Optional[bool]
	sdk.Opt(s.Bool, &unsafe, "unsafe_writes", "Overwrite in place a file that cannot be replaced atomically, such as a bind mount. The default is ANSIBLE_UNSAFE_WRITES on the target.")
	a.UnsafeWrites, a.unsafeOpen = unsafe.Value, !unsafe.Set
}

// Any reports whether any attribute is asked for.
func (a *Attrs) Any() bool {
	return *a != Attrs{UnsafeWrites: a.UnsafeWrites, unsafeOpen: a.unsafeOpen}
}

// A Change is what it takes to give one path the attributes asked for.
type Change struct {
	Path          string
	Attrs         abi.Attrs  // those that differ
	Commands      [][]string // each takes Path as its last word
	Before, After abi.Dict   // for a diff
}

// Plan compares n with what is asked for. For a path that is about to be made,
// pass [Node.Fresh].
func (a *Attrs) Plan(n Node) (Change, error) {
	c := Change{Path: n.Path}
	if differs(a.Owner, n.Owner, n.UID) {
		c.Attrs.Owner = a.Owner
		c.Note("owner", n.UID, nameOrNumber(a.Owner))
	}
	if differs(a.Group, n.Group, n.GID) {
		c.Attrs.Group = a.Group
		c.Note("group", n.GID, nameOrNumber(a.Group))
	}
	if a.Mode != "" && n.Kind != abi.Symlink { // a link has no mode of its own
		mode, err := ApplyMode(a.Mode, a.KeptMode(n.Entry), n.Umask, n.Kind == abi.Directory)
		if err != nil {
			return c, err
		}
		// A change of owner clears the set-id bits, so the mode is set again after it.
		if mode != n.Mode || n.fresh || c.Needed() {
			c.Attrs.Mode = &mode
		}
		if mode != n.Mode {
			c.Note("mode", Octal(n.Mode), Octal(mode))
		}
	}
	a.planLabel(n, &c)
	a.planFlags(n, &c) // last, since +i forbids all the others
	return c, nil
}

// KeptMode returns what is left of e's mode once it has the owner and group asked for.
// As with chown(2), a program never runs as a new owner unless a mode says so.
func (a *Attrs) KeptMode(e abi.Entry) int {
	switch {
	case e.Kind == abi.Directory || !differs(a.Owner, e.Owner, e.UID) && !differs(a.Group, e.Group, e.GID):
		return e.Mode
	case e.Mode&0o010 == 0: // its set-group-id bit is about locking
		return e.Mode &^ 0o4000
	}
	return e.Mode &^ 0o6000
}

func differs(want, name string, id int) bool {
	if n, err := strconv.Atoi(want); err == nil {
		return n != id
	}
	return want != "" && want != name
}

func nameOrNumber(text string) any {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return text
}

func (a *Attrs) planLabel(n Node, c *Change) {
	if !n.SELinux {
		return
	}
	want, argv := n.Label, []string{"chcon", "-h"}
	for i, part := range a.Label {
		if part == "_default" {
			part = n.DefaultLabel[i]
		}
		if part != "" && part != n.Label[i] {
			want[i], argv = part, append(argv, "-"+"urtl"[i:i+1], part)
		}
	}
	if want != n.Label {
		c.Commands = append(c.Commands, argv)
		c.Note("secontext", n.Label[:], want[:])
	}
}

func (a *Attrs) planFlags(n Node, c *Change) {
	if a.Flags == "" || n.Kind == abi.Symlink {
		return
	}
	sign, letters := "=", a.Flags
	if strings.ContainsAny(a.Flags[:1], "+-=") {
		sign, letters = a.Flags[:1], a.Flags[1:]
	}
	missing := strings.Trim(letters, n.Flags) != ""
	settled := !missing
	switch sign {
	case "-":
		settled = !strings.ContainsAny(n.Flags, letters)
	case "=": // the file system sets e, for extents, by itself
		settled = !missing && strings.Trim(n.Flags, letters+"e") == ""
	}
	if !settled {
		c.Commands = append(c.Commands, []string{"chattr", sign + letters})
		c.Note("attributes", n.Flags, sign+letters)
	}
}

// Note records a difference, for the diff.
func (c *Change) Note(name string, before, after any) {
	c.Before.Set(name, before)
	c.After.Set(name, after)
}

// Needed reports whether anything differs.
func (c *Change) Needed() bool { return len(c.Before) > 0 }

// Ops returns the operations that make the change to a path that exists.
func (c *Change) Ops() []abi.Op {
	if c.Attrs == (abi.Attrs{}) {
		return c.Rest()
	}
	return append([]abi.Op{&abi.Change{Path: c.Path, Attrs: c.Attrs}}, c.Rest()...)
}

// Rest returns the operations that remain once a write has set c.Attrs. Perform
// them with [Apply].
func (c *Change) Rest() []abi.Op {
	var ops []abi.Op
	for _, argv := range c.Commands {
		ops = append(ops, Command(c.Path, marked, argv...))
	}
	return ops
}

// Commit is [Apply] for operations that write files. If one of those fails, and the
// target's environment allows unsafe writes, it goes on from there with them.
func (a *Attrs) Commit(h *sdk.Host, ops ...abi.Op) error {
	err := Apply(h, ops...)
	failed := slices.IndexFunc(ops, func(op abi.Op) bool { return op.Result().Err != nil })
	if failed < 0 || !a.unsafeOpen {
		return err
	}
	if write, ok := ops[failed].(*abi.Write); !ok || errors.Is(write.Err, abi.ErrConflict) {
		return err
	}
	setting, _ := Expand(h, "$ANSIBLE_UNSAFE_WRITES") // if it is unknown, the first failure stands
	if !slices.Contains([]string{"1", "y", "yes", "on", "t", "true"}, strings.ToLower(setting)) {
		return err
	}
	for _, op := range ops[failed:] {
		op.Result().Err = nil
		if write, ok := op.(*abi.Write); ok {
			write.Unsafe = true
		}
	}
	return Apply(h, ops[failed:]...)
}

// Apply is [sdk.Host.Apply], but takes a program's status other than zero for a failure.
// It marks no result, since looks at what the changes did may be among ops.
func Apply(h *sdk.Host, ops ...abi.Op) error { return perform(h, ops) }

// Do is [Apply] for looks and scratch work, which check mode does too.
func Do(h *sdk.Host, ops ...abi.Op) error { return firstFailure(ops, h.Do(ops...)) }

// firstFailure returns the complaint of a program that failed before the batch did with err.
func firstFailure(ops []abi.Op, err error) error {
	for _, op := range ops {
		if op.Result().Err != nil {
			break
		}
		if run, ok := op.(*abi.Exec); ok && run.Status != 0 {
			cause := strings.TrimSpace(run.Stderr)
			if len(run.Argv) > 0 {
				return sdk.Errorf("%s failed: %s", run.Argv[0], cause)
			}
			return sdk.Errorf("%s", cause)
		}
	}
	return err
}
