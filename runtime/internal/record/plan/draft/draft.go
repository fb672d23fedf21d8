package draft

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A Draft is the target as one run of an action sees it.
type Draft struct {
	hostfuncs.Target // the real one
	machine          *Machine
	as               *account

	mu      sync.Mutex
	layer   *layer
	queue   []question // looks that are yet to be sent
	implied bool       // the batch's changes from here on are a program's doing
	Account
	seen sight
}

// An Account is what an action has done to its draft.
type Account struct {
	Changes []Change
	// Opaque says that it went on to something whose effect cannot be foretold, and was stopped there.
	Opaque bool
	// Paths are those that it looked at, or changed.
	Paths []string
	// Sources are the files whose content it read.
	Sources []string
	// Unknown are the keys of its result whose values are made up.
	Unknown []string
}

// A sight is what an action's decision rests on.
type sight struct {
	doubt   outside.Doubt
	reach   Reach // the least upset that could change it; 0 for none
	program bool  // it ran one, which sees only the real machine
	recalls bool  // and has asked what that misses
	mention string
	denied  bool // its user lacked a permission
}

// ErrOpaque is the error of an operation that a draft cannot stand in for, and of each change after it.
var ErrOpaque = errors.New("a plan cannot tell what this does")

// Scratch reports whether op writes only what is no part of a machine's state.
func Scratch(op transport.Op) bool {
	switch op := op.(type) {
	case *transport.Exec:
		return op.Scratch && op.Job == nil
	case *transport.PowerShell:
		return op.Scratch
	case *transport.Write:
		return op.Scratch
	case *transport.Mkdir:
		return op.Scratch
	}
	return false
}

// Alters reports whether op is more than a look or scratch work.
func Alters(op transport.Op) bool { return op.Effect() != abi.Looks && !Scratch(op) }

// Do implements [hostfuncs.Target].
func (d *Draft) Do(ctx context.Context, ops ...transport.Op) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.machine.settling.RLock()
	defer d.machine.settling.RUnlock()
	d.implied, d.queue = false, nil
	if err := d.Survey(ctx, ops); err != nil {
		return err
	}
	halted := false
	for _, op := range ops {
		if halted {
			op.Result().Err = abi.ErrSkipped
			continue
		}
		if !Alters(op) {
			if err := d.look(ctx, op); err != nil {
				return err
			}
			continue
		}
		if err := d.flush(ctx); err != nil {
			return err
		}
		err := d.alter(ctx, op)
		if lost, ok := errors.AsType[lostError](err); ok {
			return lost.error
		}
		op.Result().Err, halted = err, err != nil
		d.seen.denied = d.seen.denied || errors.Is(err, abi.ErrPermission)
	}
	return d.flush(ctx)
}

// A lostError is the real target's failure to answer, and not that of an operation.
type lostError struct{ error }

func (e lostError) Unwrap() error { return e.error }

// ask sends looks of the draft's own.
func (d *Draft) ask(ctx context.Context, ops ...transport.Op) error {
	if err := d.Target.Do(ctx, ops...); err != nil {
		return lostError{err}
	}
	return nil
}

// A question is a look for the real machine, and what then completes the reply.
type question struct {
	op   transport.Op
	then func()
}

func (d *Draft) forward(op transport.Op, then func()) { d.queue = append(d.queue, question{op, then}) }

// flush sends the looks that have gathered, in one round trip.
func (d *Draft) flush(ctx context.Context) error {
	queue := d.queue
	if d.queue = nil; queue == nil {
		return nil
	}
	ops := make([]transport.Op, len(queue))
	for i, q := range queue {
		ops[i] = q.op
	}
	if err := d.Target.Do(ctx, ops...); err != nil {
		return err
	}
	if slices.ContainsFunc(ops, Scratch) {
		d.as.forget()
	}
	for _, q := range queue {
		if q.then != nil {
			q.then()
		}
	}
	return nil
}

func (d *Draft) alter(ctx context.Context, op transport.Op) error {
	if !d.Opaque && !d.Windows() {
		switch op := op.(type) {
		case *transport.Write:
			return d.write(ctx, op)
		case *transport.Mkdir:
			return d.mkdir(ctx, op)
		case *transport.Remove:
			return d.remove(ctx, op)
		case *transport.Link:
			return d.link(ctx, op)
		case *transport.Change:
			return d.change(ctx, op)
		case *transport.Exec:
			if op.Intent != "" && op.Job == nil {
				return d.run(op)
			}
		}
	}
	d.Opaque = true
	return ErrOpaque
}

// Stop notes that the action went on to something opaque which its target does not see.
func (d *Draft) Stop() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.Opaque = true
}

// rests notes that the action's decision would not survive an upset of some reach.
func (d *Draft) rests(on Reach) { d.seen.reach = min(cmp.Or(d.seen.reach, on), on) }

func (d *Draft) doubt(doubt outside.Doubt) { d.seen.doubt = d.seen.doubt.Or(doubt) }

// runs notes a program that only looks. It cannot see the draft, so it must not be about it.
func (d *Draft) runs(words ...string) {
	d.seen.program = true
	d.rests(Surroundings)
	for _, word := range slices.Concat(words, Words(strings.Join(words, " "))) {
		for at := tidy(word); d.seen.mention == "" && path.IsAbs(at) && at != "/"; at = path.Dir(at) {
			if itself, _ := d.layer.under.changes(at); itself {
				d.seen.mention = at
			}
		}
	}
}

// Words splits a command wherever a path in it may begin or end.
func Words(command string) []string {
	return strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n\"'`<>|&;()=,[]", r) })
}

// Observe notes that the action is there to tell a later task what it saw, so any upset bears on it.
func (d *Draft) Observe() { d.rests(Surroundings) }

// Doubt says why the action may find its target otherwise at apply. Failed is whether it has failed.
func (d *Draft) Doubt(failed bool) outside.Doubt {
	d.machine.settling.RLock()
	defer d.machine.settling.RUnlock()
	s, upset, doubt := d.seen, d.layer.worstUpset(), d.seen.doubt
	unsettled := func(holds bool, why string) {
		if holds {
			doubt = doubt.Or(outside.Doubt{Grade: outside.Unsettled, Why: why})
		}
	}
	unsettled(upset.Reach > 0 && failed || s.reach > 0 && upset.Reach >= s.reach, upset.By)
	unsettled(s.mention != "", "what a program makes of "+s.mention+", once that has changed")
	program := d.layer.earlierProgram()
	unsettled(s.program && !s.recalls && program != "", "what a program says after "+program)
	unsettled(failed && s.program && !s.recalls && !d.layer.under.bare(), "the changes before it")
	unsettled(failed && s.denied && program != "", "the groups that its user has after "+program)
	return doubt
}

// Behind returns the doubt of whatever sees only the real machine, such as a login or a task that really runs.
func (d *Draft) Behind() outside.Doubt {
	doubt := d.Upset()
	d.machine.settling.RLock()
	defer d.machine.settling.RUnlock()
	if !d.layer.under.bare() || d.layer.earlierProgram() != "" {
		return doubt.Or(outside.Doubt{Grade: outside.Unsettled, Why: "the changes before it"})
	}
	return doubt
}

// Hides returns the doubt of what reads a path on the real machine: the plan has changed
// that, or with below something in it.
func (d *Draft) Hides(name string, below bool) outside.Doubt {
	d.machine.settling.RLock()
	defer d.machine.settling.RUnlock()
	if itself, within := d.layer.changes(name); itself || within && below {
		return outside.Doubt{Grade: outside.Unsettled, Why: "a planned change of " + name}
	}
	return d.layer.doubtAt(name)
}

// Upset returns the doubt that a command or the like has left on the whole machine.
func (d *Draft) Upset() outside.Doubt {
	d.machine.settling.RLock()
	defer d.machine.settling.RUnlock()
	if upset := d.layer.worstUpset(); upset.Reach > Nothing {
		return outside.Doubt{Grade: outside.Unsettled, Why: upset.By}
	}
	return outside.Doubt{}
}

// Unsettled reports whether packages are installed before the action, which may replace any file.
func (d *Draft) Unsettled() bool {
	d.machine.settling.RLock()
	defer d.machine.settling.RUnlock()
	return d.layer.worstUpset().Reach == Contents
}

// Commit lets later actions see the draft's changes, under the doubt of the task that made them.
// If that is [outside.Unknown] they see only the doubt.
func (d *Draft) Commit(doubt outside.Doubt) {
	l := d.layer
	if doubt.Grade > outside.Firm {
		passed := outside.Doubt{Grade: min(doubt.Grade, outside.Guessed), Why: doubt.Why}
		for _, c := range d.Changes {
			if c.What != Run {
				l.cloud(c.Path, murk{passed, c.What == Mkdir || c.What == Remove || c.What == Link})
			}
		}
		for name, n := range l.notes {
			if doubt.Grade == outside.Unknown {
				old, known := l.under.note(name)
				if n.text = old.text; !known {
					delete(l.notes, name) // the upset of its task stands for it
					continue
				}
			}
			l.notes[name] = note{n.text, passed}
		}
	}
	if doubt.Grade == outside.Unknown {
		l.names, l.inodes = nil, nil
	}
	d.machine.mu.Lock()
	defer d.machine.mu.Unlock()
	l.under.absorb(l)
}

// Upset tells later actions of a step whose effects are unknown, but for some paths or patterns that it names.
func (m *Machine) Upset(by Actor, u Upset, paths []string) {
	d := m.Begin(by, nil)
	d.layer.upset = u
	for _, path := range paths {
		fixed, wild := fixedPart(path)
		if !wild || strings.Count(fixed, "/") > 2 { // a pattern near the root would cloud too much
			d.layer.cloud(tidy(fixed), murk{outside.Doubt{Grade: outside.Unsettled, Why: u.By}, wild})
		}
	}
	d.Commit(outside.Doubt{})
}
