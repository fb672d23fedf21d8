package transcript

import (
	"fmt"
	"strings"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/record/journal"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// The most that is kept of each text in a result, and of any other value in it.
const (
	maxText  = 256 << 10
	maxValue = 1 << 20
)

const withheld = "(withheld, since the task read a secret)"

// A Recorder makes records of one run's events, one at a time. A mask cannot find a
// secret that has been encoded, so it leaves out all that a task made of one.
type Recorder struct {
	secrets  *secret.Set
	paths    *strings.Replacer
	settings *config.Settings
	begun    map[string]bool // the steps of this batch
}

// NewRecorder returns a Recorder that masks secrets, beside those that the run has
// masked, and gives the paths of playbooks from dir.
func NewRecorder(secrets *secret.Set, dir string) *Recorder {
	r := &Recorder{secrets: secrets, paths: strings.NewReplacer(), settings: config.Default(), begun: map[string]bool{}}
	if dir = strings.TrimSuffix(dir, "/"); dir != "" {
		r.paths = strings.NewReplacer(dir+"/", "")
	}
	return r
}

// Error returns the record of the error that ended the run.
func (r *Recorder) Error(err error) Record {
	return Record{Time: time.Now(), Error: r.text(err.Error())}
}

// Event returns e's record, unless there is no need to keep one.
func (r *Recorder) Event(e event.Event) (_ Record, ok bool) {
	e = r.kept(e)
	return Record{Time: time.Now(), Event: e}, e != nil
}

func (r *Recorder) kept(e event.Event) event.Event {
	switch e := e.(type) {
	case event.PlayStart:
		clear(r.begun)
		e.Name, e.Pattern, e.Pos.File, e.Pos.Within = r.text(e.Name), "", r.text(e.Pos.File), r.text(e.Pos.Within)
		return e
	case event.TaskStart:
		if r.begun[e.Task.Step] { // the first has shown the banner
			return nil
		}
		r.begun[e.Task.Step], e.Task = true, r.task(e.Task)
		return e
	case event.Output: // nothing says yet whether its task read a secret
		return nil
	case event.Retry:
		e.Result = r.result(e.Result, e.Secret)
		return e
	case event.ItemDone:
		if e.Result = r.result(e.Result, e.Secret); e.Secret {
			e.Label = "(withheld)"
		}
		e.Label, _ = r.secrets.Value(e.Label)
		e.Label = clip(e.Label)
		return e
	case event.TaskDone:
		if e.Looped {
			e.Values = e.Values.Delete("results") // each was an event already
		}
		e.Result = r.result(e.Result, e.Secret)
		return e
	case event.Included: // nothing says whether its item was made from a secret
		return event.Included{Task: r.task(e.Task), Name: r.text(e.Name), Hosts: e.Hosts}
	case event.Recap: // likewise its custom stats
		e.Stats = value.Dict{}
		return e
	case event.Message:
		e.Text = r.text(e.Text)
		return e
	case event.Halted:
		e.Reason = r.text(e.Reason)
		return e
	}
	return r.secrets.Event(e, true)
}

func (r *Recorder) text(text string) string { return r.paths.Replace(r.secrets.Text(text)) }

func (r *Recorder) task(t *event.Task) *event.Task {
	kept := *t
	kept.Name, kept.Action, kept.Pos.File, kept.Pos.Within = r.secrets.Text(t.Name), r.secrets.Text(t.Action), r.text(t.Pos.File), r.text(t.Pos.Within)
	return &kept
}

func (r *Recorder) result(result event.Result, readSecret bool) event.Result {
	result.Task, result.Delegate = r.task(result.Task), r.secrets.Text(result.Delegate)
	if readSecret && !result.NoLog { // which the run has censored
		values := value.DictOf("msg", withheld)
		if rc, ok := result.Values.At("rc").(int); ok {
			values = values.Set("rc", rc)
		}
		if result.Values = values; result.Diff != nil {
			result.Diff = value.DictOf("prepared", "diff "+withheld)
		}
		return result
	}

	// These grow with each turn of a loop, or are shown only with -vvv.
	result.Values = result.Values.Delete("diff", "invocation")
	if !result.Show {
		result.Values = result.Values.Delete("ansible_facts", "ansible_loop")
	}
	// Secrets are masked before anything is cut, since part of one would not be found.
	result.Values, _ = r.secrets.Result(result.Values)
	kept := value.NewBuilder(result.Values.Len())
	for name, v := range result.Values.All() {
		if result.Show { // debug names a value after its expression
			name, _ = r.secrets.Value(name)
		}
		kept.Set(name, clip(v))
	}
	result.Values, result.Diff = kept.Dict(), r.diff(result.Diff)
	return result
}

// diff keeps only the lines that are shown, and not the whole of both files.
func (r *Recorder) diff(diff any) any {
	if diff == nil {
		return nil
	}
	diff = r.secrets.Diff(diff)
	diffs, isList := value.List(diff)
	if !isList {
		diffs = []any{diff}
	}
	if text := output.DiffText(diffs, r.settings); text != "" {
		return value.DictOf("prepared", clip(text))
	}
	return nil
}

// clip bounds a value. Of a long text it keeps both ends, since a failure is usually at the last.
func clip(v any) any {
	switch v := v.(type) {
	case nil, bool, int, float64:
		return v
	case string:
		if len(v) <= maxText {
			return v
		}
		const end = maxText / 2
		return fmt.Sprintf("%s\n[... %d bytes are not kept ...]\n%s", v[:end], len(v)-maxText, v[len(v)-end:])
	}
	switch data, plain := journal.EncodeValue(v); {
	case len(data) > maxValue:
		return fmt.Sprintf("[a value of %d bytes is not kept]", len(data))
	case !plain:
		return output.Encodable(v)
	}
	return v
}
