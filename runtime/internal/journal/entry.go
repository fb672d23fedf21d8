package journal

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/event"
)

// An Entry is one task under way on one host. The items of its loop may share it.
// A nil Entry records nothing.
type Entry struct {
	inputs
	track    *Track
	site     Site
	key      key
	replayed bool
	met      *meetings
	owed     bool // a try from before an edit may have changed something, in whichever item

	mu       sync.Mutex
	earlier  *earlierActs
	acts     int    // how many actions it has come to, replayed or not
	acted    bool   // it has sent one
	unstored bool   // it read something that the journal does not have
	mismatch string // how it differs from the finished task that it replays

	diffs    []any
	failures []any
	failed   []int // items
	cut      []int // those of them that only the operator's stop failed
}

// Turn returns the context for evaluating an item of the loop, counted from 1, or
// for 0 the task itself.
func (e *Entry) Turn(ctx context.Context, item int) context.Context {
	if e == nil {
		return ctx
	}
	return &turn{ctx, e, item}
}

// Replayed reports whether the task had finished in an earlier sitting, so that it
// will only be computed again.
func (e *Entry) Replayed() bool { return e != nil && e.replayed }

// maxFailures is how many of a loop's failed items keep their output.
const maxFailures = 100

// Item notes how an item ended, or for 0 the task itself. Cut says that it failed
// because the run is stopping.
func (e *Entry) Item(item int, r event.Result, cut bool) {
	if e == nil {
		return
	}
	if list, ok := r.Diff.([]any); ok {
		e.diffs = append(e.diffs, list...)
	} else if r.Diff != nil {
		e.diffs = append(e.diffs, r.Diff)
	}
	if r.Status < event.Failed {
		return
	}
	e.failed = append(e.failed, item)
	if cut {
		e.cut = append(e.cut, item)
	}
	if item > 0 && len(e.failures) < maxFailures {
		e.failures = append(e.failures, r.Values.Delete("ansible_facts", "ansible_loop"))
	}
}

// An Ending is how a task ended.
type Ending struct {
	event.TaskDone // not masked
	Began          time.Time
	Keeps          bool // it set variables
}

// End records the task's end. It returns how long the task really took, and whether
// that is news: a task that was only replayed has been reported before.
func (e *Entry) End(end *Ending) (took time.Duration, news bool, v Verdict) {
	if e == nil {
		return end.Took, true, Go
	}
	w, p := e.track.w, e.past
	if e.replayed {
		if len(e.cut) > 0 {
			return p.took, false, Go
		}
		if how := cmp.Or(e.mismatch, e.otherCourse(end.Status)); how != "" {
			return 0, false, e.track.differs(e, p, how)
		}
		p.verified = true
		return p.took, false, Go
	}
	e.writeInputs()

	var output, diffs []byte
	if !end.Secret && w.box != nil { // an encoding defeats a mask, and a report shows these
		output, diffs = e.evidence(end)
	}
	redo := e.cut
	if end.Status >= event.Failed && !end.Ignored && !end.Rescued {
		redo = e.failed
	}
	var items []any
	for _, item := range redo {
		items = append(items, item)
	}
	var encoded []byte
	if items != nil {
		encoded, _ = encodeValue(items)
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	w.put(w.about(isDone, e).step(end.Task.Step).text("status", end.Status.String()).
		number("at", end.Began.Sub(w.started).Microseconds()).number("took", end.Took.Microseconds()).
		text("delegate", w.secrets.Text(end.Delegate)).flag("bridged", end.Task.Bridged).
		flag("ignored", end.Ignored).flag("rescued", end.Rescued).
		flag("cut", len(e.cut) > 0).flag("withheld", end.Secret),
		w.private().count("acts", e.acts).json("redo", encoded).flag("huge", e.unstored && end.Keeps).json("output", output).json("diffs", diffs),
		e.acted || end.Status >= event.Failed)
	return end.Took, true, Go
}

// otherCourse says how a replayed task has gone otherwise than it did, or "".
func (e *Entry) otherCourse(now event.Status) string {
	switch p := e.past; {
	case course(now) != course(p.status):
		return course(p.status) + " then, and " + course(now) + " now"
	case e.acts < p.actCount && p.host == e.track.host:
		return "has fewer items or tries now"
	}
	return ""
}

// course says which way a status sends a host.
func course(s event.Status) string {
	switch s {
	case event.Skipped:
		return "was skipped"
	case event.Failed, event.Unreachable:
		return "failed"
	}
	return "succeeded"
}

// evidence returns a failure's output and the task's diffs, masked and encoded.
func (e *Entry) evidence(end *Ending) (output, diffs []byte) {
	secrets := e.track.w.secrets
	if end.Status >= event.Failed {
		values := end.Values.Delete("ansible_facts", "stdout_lines", "stderr_lines")
		if end.Looped {
			values = values.Set("results", e.failures)
		}
		values, _ = secrets.Result(values)
		output, _ = encodeValue(clip(values))
	}
	if e.diffs != nil {
		diffs, _ = encodeValue(secrets.Diff(e.diffs))
	}
	if len(output) > maxEvidence {
		output, _ = encodeValue(value.DictOf("msg", "The output was too large to keep."))
	}
	if len(diffs) > maxEvidence {
		diffs, _ = encodeValue([]any{value.DictOf("prepared", "The diff was too large to keep.\n")})
	}
	return output, diffs
}

// The most that is kept of a task's output or its diffs, and of each text in the output.
const (
	maxEvidence = 1 << 20
	maxText     = 64 << 10
)

// clip keeps the end of each long text, where a failure usually is.
func clip(values value.Dict) value.Dict {
	for name, v := range values.All() {
		if text, ok := v.(string); ok && len(text) > maxText {
			values = values.Set(name, "[...]"+text[len(text)-maxText:])
		}
	}
	return values
}

// writeInputs writes what the task has read so far.
func (e *Entry) writeInputs() {
	w := e.track.w
	for _, in := range e.take() {
		fields := w.inputFields(in)
		w.mu.Lock()
		if fields == nil {
			e.unstored = true
		} else {
			w.put(w.about(isInput, e), fields, false)
		}
		w.mu.Unlock()
	}
}
