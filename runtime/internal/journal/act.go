package journal

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/secret"
	"github.com/drover-run/drover/runtime/internal/world"
	"github.com/drover-run/drover/transport"
)

// An Act is one run of an action.
type Act struct {
	Item    int // from 1 in a loop
	Attempt int
	Args    []any // everything evaluated that says what it does

	Registers bool // a later task may read its result
	Judged    bool // conditions decide whether it failed, so a rescue may read it
	Notifies  bool
	// Fleeting says that the action goes on in the controller after it has returned.
	Fleeting bool
	// Surveys says that its result describes the host at large, and so is not made
	// from a secret merely because it mentions one.
	Surveys bool
}

// An actKey tells one action from the others of its task.
type actKey struct {
	item, attempt int
	args          uint32 // 0 if they are secret
}

// An act is an action that an earlier sitting began.
type act struct {
	actKey
	state    actState
	values   value.Dict
	err      error
	withheld bool // values are only its status
	ended    bool // a result came
}

type actState uint8

const (
	sent     actState = iota // and no result came
	answered                 // so it can be replayed
	lost                     // it ended, but what the run needs of its result was not kept
	void                     // it failed, and is to be tried again
)

var errDiffers = errors.New("the task is not as it was")

// Act gives the result that an earlier sitting recorded for an action. If there is
// none it records the start, calls perform, and records the result.
func (e *Entry) Act(ctx context.Context, a Act, perform func(context.Context) (value.Dict, error)) (value.Dict, error) {
	if e == nil {
		return perform(ctx)
	}
	w, k := e.track.w, actKey{item: a.Item, attempt: a.Attempt}
	if !secret.Touched(ctx) {
		k.args = digestBasis.With(a.Args).short()
	}
	old, err := e.claim(k)
	switch {
	case err != nil:
		return value.Dict{}, err
	case old != nil && old.state == answered:
		if old.withheld {
			secret.Touch(ctx)
		}
		return old.values, old.err
	case old != nil:
		k = old.actKey // so that the new records replace it
	}

	e.writeInputs(secret.Touched(ctx))
	w.mu.Lock()
	w.put(w.about(isStart, e).act(k), true)
	w.mu.Unlock()

	values, err := perform(world.Unrecorded(ctx))
	if cause := context.Cause(ctx); cause != nil && !errors.Is(cause, world.ErrTimedOut) && (err != nil || failed(values)) {
		return values, cmp.Or(err, cause) // killed on the way, so nobody knows what it did
	}
	if err == nil && !failed(values) && e.owesChange(a, old) {
		values = values.Set("changed", true)
	}
	result := w.result(ctx, a, values, err)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.put(append(w.about(isResult, e).act(k), result...), true)
	return values, err
}

func (l line) act(k actKey) line {
	return l.count("item", k.item).count("attempt", k.attempt).number("args", int64(k.args))
}

func failed(values value.Dict) bool {
	if values.Has("failed") {
		return value.Truthy(values.At("failed"))
	}
	return value.Truthy(values.At("rc")) || value.Truthy(values.At("unreachable"))
}

const withheldMessage = "The journal does not keep this task's output, since it may hold a secret."

// result returns the fields of a result record, which hold no more than a replay needs.
func (w *Writer) result(ctx context.Context, a Act, values value.Dict, err error) line {
	values = editEnvironment(values, withoutOwnVariables)
	var status value.Dict
	for _, name := range []string{"changed", "failed", "skipped", "unreachable"} {
		if values.Has(name) {
			status = status.Set(name, value.Truthy(values.At(name)))
		}
	}
	if rc, ok := value.Int(values.At("rc")); ok {
		status = status.Set("rc", rc)
	}
	facts, needed := values.At("ansible_facts"), status
	switch {
	case a.Registers || a.Judged || failed(values):
		needed = values
	case facts != nil:
		needed = status.Set("ansible_facts", facts)
	}

	var l line
	message, withheld := "", secret.Touched(ctx)
	if err != nil {
		message, l = err.Error(), l.text("fault", faultOf(err))
	}
	if _, found := w.secrets.Result(needed); found || w.secrets.Text(message) != message {
		if withheld = true; !a.Surveys {
			secret.Touch(ctx)
		}
	}
	var encoded []byte
	if !withheld {
		encoded, _ = appendValue(nil, needed)
	}
	partial := withheld || len(encoded) > maxValue
	if partial {
		encoded, _ = appendValue(nil, status.Set("msg", withheldMessage))
		if err != nil {
			message = withheldMessage
		}
	}
	return l.text("error", message).flag("withheld", withheld).
		flag("lost", a.Fleeting || partial && (a.Registers || facts != nil)).json("value", encoded)
}

// The errors that a run tells apart from all others.
const (
	faultUnreachable = "unreachable"
	faultSevered     = "severed" // unreachable, after a request had gone out
	faultTimeout     = "timeout"
)

func faultOf(err error) string {
	if e, ok := errors.AsType[*transport.UnreachableError](err); ok && e.Started {
		return faultSevered
	} else if ok {
		return faultUnreachable
	}
	if errors.Is(err, world.ErrTimedOut) {
		return faultTimeout
	}
	return ""
}

// A recordedError prints as the error that was recorded, and is of its kind.
type recordedError struct {
	text  string
	kinds []error
}

func (e *recordedError) Error() string   { return e.text }
func (e *recordedError) Unwrap() []error { return e.kinds }

func recordedFault(text, fault string) error {
	// The text begins with its place already, so nothing is to add another.
	place, _, _ := strings.Cut(text, ": ")
	e := &recordedError{text, []error{problem.At(problem.Pos{File: place}, "")}}
	switch fault {
	case faultUnreachable, faultSevered:
		e.kinds = append(e.kinds, &transport.UnreachableError{Cause: errors.New(text), Started: fault == faultSevered})
	case faultTimeout:
		e.kinds = append(e.kinds, world.ErrTimedOut)
	}
	return e
}

// earlierActs indexes the actions that a task began in earlier sittings.
type earlierActs struct {
	bySlot   map[actKey]*act   // by item and attempt
	byArgs   map[actKey][]*act // by attempt and arguments
	claimed  map[*act]bool
	recalled map[int]bool // by item: its last action was only replayed
	owed     map[int]bool // by item: an action that is not replayed may have changed something
}

func (e *Entry) recall(p *past) {
	e.past, e.replayed = p, p.finished() && !p.lacking()
	if p == nil || len(p.acts) == 0 {
		return
	}
	e.earlier = &earlierActs{map[actKey]*act{}, map[actKey][]*act{}, map[*act]bool{}, map[int]bool{}, map[int]bool{}}
	for _, a := range p.order {
		if a.state != answered && a.mayHaveChanged() {
			e.earlier.owed[a.item] = true
		}
		if p.acts[a.actKey] != a {
			continue
		}
		e.earlier.bySlot[actKey{item: a.item, attempt: a.attempt}] = a
		if same := (actKey{attempt: a.attempt, args: a.args}); a.state == answered && a.args != 0 {
			e.earlier.byArgs[same] = append(e.earlier.byArgs[same], a)
		}
	}
}

// Recalled reports whether an item's result came from the journal, so that it has
// been reported before.
func (e *Entry) Recalled(item int) bool {
	if e == nil || e.earlier == nil {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.earlier.recalled[item]
}

// claim returns the earlier action that k repeats, if there is one. It fails if the
// task had finished without it, since the task is then not what it was.
func (e *Entry) claim(k actKey) (*act, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	old := e.match(k)
	if old != nil {
		e.earlier.claimed[old] = true
	}
	recalled := old != nil && old.state == answered
	if e.earlier != nil {
		e.earlier.recalled[k.item] = recalled
	}
	if recalled {
		return old, nil
	}
	if e.track.w.rehearsal || e.replayed && !e.past.verified {
		e.mismatch = "has other arguments now"
		if e.earlier == nil {
			e.mismatch = "was skipped then, and would run now"
		}
		return nil, errDiffers
	}
	e.acted = true
	return old, nil
}

func (e *Entry) match(k actKey) *act {
	all := e.earlier
	if all == nil {
		return nil
	}
	if a := e.past.acts[k]; a != nil && !all.claimed[a] {
		return a
	}
	// Arguments may differ for good reason: they are secret, another host has come
	// first to a run-once task, or hosts that had failed are back in the play.
	a := all.bySlot[actKey{item: k.item, attempt: k.attempt}]
	if a != nil && !all.claimed[a] && (a.args == 0 || k.args == 0 || k.item == 0 && (e.past.verified || e.past.host != e.track.host)) {
		return a
	}
	// A loop's items may have moved.
	same := actKey{attempt: k.attempt, args: k.args}
	for len(all.byArgs[same]) > 0 {
		if a, all.byArgs[same] = all.byArgs[same][0], all.byArgs[same][1:]; !all.claimed[a] {
			return a
		}
	}
	return nil
}
