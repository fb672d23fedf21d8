package journal

import (
	"cmp"
	"context"
	"errors"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/transport"
)

// An actKey tells one action from the others of its task.
type actKey struct {
	item, attempt int
	args          uint32 // 0 if version 1 left them out
}

// An act is an action that an earlier segment began.
type act struct {
	actKey
	circumstances
	of     *past
	by     string // the host whose task it was
	state  actState
	values value.Dict
	err    error
	ended  bool // a result came
	whole  bool // values are more than its status and facts
	secret bool // it read one

	background bool // it is lost only because its job ended with the segment
	huge       bool // it is lost because of its size
	latest     bool // of all finished tasks' actions on its host, so it knows which machine that is
}

type actState uint8

const (
	sent     actState = iota // and no result came
	answered                 // so it can be replayed
	lost                     // it ended, but what the run needs of its result was not kept
	void                     // it failed, and is to be tried again
)

var errDiffers = errors.New("the task is not as it was")

// Act gives the result that an earlier segment recorded for an action. If there is
// none it records the start, has the inner world act, and records the result.
func (e *entry) Act(ctx context.Context, a task.Act, perform task.Perform) (value.Dict, error) {
	w, k := e.track.w, actKey{a.Item, a.Attempt, digestBasis.With(a.Args).short()}
	seer, old := e.observe(ctx, a), e.claim(k)
	replays, err := e.decide(ctx, a, old, seer)
	if err != nil {
		return value.Dict{}, err
	}
	if replays && old.secret {
		secret.Touch(ctx)
	}
	switch {
	case replays && old.of == e.past:
		return old.values, old.err
	case replays:
		// It ran before the task was edited, and is now recorded as the edited task's.
		e.recordStart(k)
		e.recordResult(k, old.circumstances, w.result(ctx, a, old.values, old.err))
		return old.values, old.err
	case old != nil && old.of == e.past && old.item == k.item && old.by == e.track.host:
		k = old.actKey // so that the new records replace it
	}

	e.recordStart(k)
	values, err := e.Entry.Act(transport.WithWitness(outside.Unrecorded(ctx), seer.witness), a, perform)
	// A replay has no timeout, and gives an error as the task showed it.
	if errors.Is(context.Cause(ctx), task.ErrTimedOut) && (err != nil || value.Truthy(values.At("failed"))) {
		err = task.ErrTimedOut
	}
	err = problem.Locate(e.site.Info.Pos, err)
	if cause := context.Cause(ctx); cause != nil && !errors.Is(cause, task.ErrTimedOut) && (err != nil || failed(values)) {
		return values, cmp.Or(err, cause) // killed on the way, so nobody knows what it did
	}
	if err == nil && !failed(values) && e.owesChange(a, old) {
		values = values.Set("changed", true)
	}
	e.recordResult(k, seer.sighted(), w.result(ctx, a, values, err))
	return values, err
}

// decide reports whether old's result stands for a's. If not a has to run, and in a task
// that had finished that is an error, since the task is then not what it was.
func (e *entry) decide(ctx context.Context, a task.Act, old *act, seer *observer) (replays bool, err error) {
	w, how := e.track.w, "has other arguments now"
	switch {
	case old == nil || old.state != answered && (!old.background || !w.rehearsal):
	case old.of != e.past && !old.whole && (a.Registers || a.Judged):
	case e.standsIn(old):
		how = ""
	default:
		how = seer.compare(ctx, old)
		if asks := old.latest && w.rehearsal || !old.of.finished(); how == "" && asks && old.machine != 0 {
			how = seer.recognise(ctx, old)
		}
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	if e.earlier != nil {
		e.earlier.recalled[a.Item] = how == ""
	}
	switch {
	case how == "":
		return true, nil
	case !e.replayed:
		e.acted = true
		return false, nil
	case e.earlier == nil:
		how = course(e.past.status) + " then, and would run now"
	}
	e.mismatch = cmp.Or(e.mismatch, how)
	return false, errDiffers
}

func (e *entry) recordStart(k actKey) {
	w := e.track.w
	e.writeInputs()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.put(w.about(isStart, e), w.private().act(k), true)
}

func (e *entry) recordResult(k actKey, c circumstances, result line) {
	w := e.track.w
	if w.box == nil {
		return
	}
	e.writeInputs()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.put(w.about(isResult, e), result.act(k).circumstances(c), true)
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

// result returns the fields of a result record, which hold no more than a replay needs.
func (w *Writer) result(ctx context.Context, a task.Act, values value.Dict, err error) line {
	if w.box == nil {
		return nil
	}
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
	whole := a.Registers || a.Judged || failed(values)
	switch {
	case whole:
		needed = values
	case facts != nil:
		needed = status.Set("ansible_facts", facts)
	}

	var l line
	if err != nil {
		l = l.text("error", err.Error()).text("fault", faultOf(err))
	}
	encoded, ok := encodeValue(needed)
	huge := !ok || len(encoded) > maxValue
	if huge {
		encoded, _ = encodeValue(status)
	}
	return l.flag("secret", secret.Touched(ctx)).flag("whole", whole).flag("fleeting", a.Background).flag("huge", huge).json("value", encoded)
}
