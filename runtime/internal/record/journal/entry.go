package journal

import (
	"cmp"
	"context"
	"sync"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// An entry is one task under way on one host: a [task.Entry] around that of the inner world.
type entry struct {
	task.Entry
	inputs
	track    *track
	site     engine.Site
	key      key
	replayed bool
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

func (e *entry) Context(ctx context.Context, item int) context.Context {
	return &itemContext{e.Entry.Context(ctx, item), e, item}
}

func (e *entry) Replayed() bool { return e.replayed }

// maxFailures is how many of a loop's failed items keep their output.
const maxFailures = 100

func (e *entry) EndItem(item int, label any, r event.Result, cut bool) (news bool) {
	news = e.Entry.EndItem(item, label, r, cut) && !e.recalled(item)
	if list, ok := r.Diff.([]any); ok {
		e.diffs = append(e.diffs, list...)
	} else if r.Diff != nil {
		e.diffs = append(e.diffs, r.Diff)
	}
	if r.Status < event.Failed {
		return news
	}
	e.failed = append(e.failed, item)
	if cut {
		e.cut = append(e.cut, item)
	}
	if item > 0 && len(e.failures) < maxFailures {
		e.failures = append(e.failures, r.Values.Delete("ansible_facts", "ansible_loop"))
	}
	return news
}

// End records the task's end, or compares a replayed task's with what it was.
func (e *entry) End(end *task.Outcome) error {
	if err := e.Entry.End(end); err != nil {
		return err
	}
	w, p := e.track.w, e.past
	if e.replayed {
		if end.Took = p.took; len(e.cut) > 0 {
			return nil
		}
		if how := cmp.Or(e.mismatch, e.otherCourse(end.Status)); how != "" {
			return e.track.differs(e, p, how)
		}
		p.verified = true
		return nil
	}
	e.writeInputs()
	if e.onlySkipped(end) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.putSkip(skip{e.track.host, end.Began.Sub(w.started).Microseconds(), end.Took.Microseconds(), w.number(e), e.key.nth, end.Task.Step})
		return nil
	}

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
	kind := isDone
	if e.site.Info.Errand {
		kind = isErrand
	}
	w.put(w.about(kind, e).step(end.Task.Step).text("status", end.Status.String()).
		number("at", end.Began.Sub(w.started).Microseconds()).number("took", end.Took.Microseconds()).
		text("delegate", w.secrets.Text(end.Delegate)).flag("bridged", end.Task.Bridged).
		flag("ignored", end.Ignored).flag("rescued", end.Rescued).
		flag("cut", len(e.cut) > 0).flag("withheld", end.Secret),
		w.private().count("acts", e.acts).json("redo", encoded).flag("huge", e.unstored && end.Keeps()).json("output", output).json("diffs", diffs),
		e.acted || end.Status >= event.Failed)
	return nil
}

// onlySkipped reports whether a done record would have none of the fields that a [skip] lacks.
func (e *entry) onlySkipped(end *task.Outcome) bool {
	return end.Status == event.Skipped && e.acts == 0 && !e.acted && !e.unstored && len(e.cut)+len(e.diffs) == 0 &&
		!e.site.AfterFailure && !e.site.Info.Errand && end.Delegate == "" && !end.Task.Bridged && !end.Ignored && !end.Rescued && !end.Secret
}

// otherCourse says how a replayed task has gone otherwise than it did, or "".
func (e *entry) otherCourse(now event.Status) string {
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
func (e *entry) evidence(end *task.Outcome) (output, diffs []byte) {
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
func (e *entry) writeInputs() {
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
