package draft

import (
	"cmp"
	"fmt"
	"path"
	"strconv"

	"github.com/drover-run/drover/sdk/abi"
)

// A Change is one thing that an action would do.
type Change struct {
	What What
	Path string // for Run, the program's intent
	// From and To are in words: a mode, an owner, a link's target.
	From, To      string
	Before, After State
	// Minor says that it only finishes off another change, and is not worth showing.
	Minor bool
	Terms []Term
}

// What is the kind of a [Change].
type What string

// The kinds of change.
const (
	Create What = "create" // a new file
	Edit   What = "edit"   // the content of a file
	Mkdir  What = "mkdir"
	Remove What = "remove"
	Link   What = "link"
	Mode   What = "mode"
	Owner  What = "owner" // user:group
	Times  What = "times" // of access and modification
	Run    What = "run"   // a program whose effect the action knows, such as useradd or systemctl
)

// A Term is the part of a change that permits it: one property of a path goes from one value
// to another. Terms tell what files hold, so they are as secret as those.
type Term struct {
	Path, Property string
	From, To       string
}

// Any stands in a term for whatever value there is.
const Any = "*"

// Held is the property of a path that says what it is, and what it holds.
const Held = "content"

// held returns the value of that property. Where a file cannot be hashed, any file will do.
func (s *State) held() string {
	switch s.Kind {
	case abi.File:
		return "file " + s.Sum
	case abi.Symlink:
		return "link " + s.LinkTarget
	}
	return string(s.Kind)
}

func (d *Draft) record(c Change) {
	if c.What != Run && c.What != Times {
		put(&d.layer.changed, c.Path, true)
		for at := c.Path; at != path.Dir(at); {
			at = path.Dir(at)
			put(&d.layer.changed, at, d.layer.changed[at])
		}
	}
	if !d.implied {
		d.Changes = append(d.Changes, c)
	}
}

func octal(mode int) string { return fmt.Sprintf("%04o", mode) }

func userOf(e *abi.Entry) string  { return cmp.Or(e.Owner, strconv.Itoa(e.UID)) }
func groupOf(e *abi.Entry) string { return cmp.Or(e.Group, strconv.Itoa(e.GID)) }
func ownerOf(e *abi.Entry) string { return userOf(e) + ":" + groupOf(e) }

// replaced returns the change by which a path comes to hold something else.
func replaced(what What, before, after State) Change {
	return Change{What: what, Path: before.Path, Before: before, After: after, Terms: []Term{{before.Path, Held, before.held(), after.held()}}}
}

// born completes the change that makes a path. The attributes that were asked for are part
// of it, and the others are whatever the machine gives.
func born(c Change, asked abi.Attrs) Change {
	e := &c.After.Entry
	c.To = octal(e.Mode) + " " + ownerOf(e)
	for _, change := range differences(State{Entry: abi.Entry{Mode: -1, UID: -2, GID: -2}, Planned: true}, c.After, asked) {
		c.Terms = append(c.Terms, change.Terms...)
	}
	return c
}

// differences returns the changes of a path's attributes. Only those that were asked for have
// terms. What is planned of a path may rest on a guess, such as a umask, so that is no precondition.
func differences(before, after State, asked abi.Attrs) (changes []Change) {
	b, a := &before.Entry, &after.Entry
	term := func(property, from, to string) Term {
		if before.Planned {
			from = Any
		}
		return Term{a.Path, property, from, to}
	}
	add := func(what What, from, to string, terms ...Term) {
		changes = append(changes, Change{What: what, Path: a.Path, From: from, To: to, Before: before, After: after, Terms: terms})
	}
	var owners []Term
	if asked.Owner != "" && (b.UID != a.UID || userOf(b) != userOf(a)) {
		owners = append(owners, term("user", userOf(b), userOf(a)))
	}
	if asked.Group != "" && (b.GID != a.GID || groupOf(b) != groupOf(a)) {
		owners = append(owners, term("group", groupOf(b), groupOf(a)))
	}
	if owners != nil || b.UID != a.UID || b.GID != a.GID {
		add(Owner, ownerOf(b), ownerOf(a), owners...)
	}
	if from, to := octal(b.Mode), octal(a.Mode); from != to && asked.Mode != nil {
		add(Mode, from, to, term("mode", from, to))
	} else if from != to {
		add(Mode, from, to)
	}
	if !asked.Modified.IsZero() || !asked.Accessed.IsZero() {
		// They may be copied from a file that is only planned, or whose reading has moved them.
		add(Times, "", "", Term{a.Path, "times", Any, Any})
		changes[len(changes)-1].Minor = before.Sum != after.Sum
	}
	return changes
}
