package output

import (
	"encoding/hex"
	"time"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
)

// jsonVersion changes when a field goes, or changes its meaning. docs/output.md
// describes the format.
const jsonVersion = 1

var (
	strictJSON = pyjson.Options{Comma: ",", Colon: ":", RefuseNaN: true}
	levels     = [...]string{event.Detail: "detail", event.Notice: "notice", event.Warning: "warning"}
)

// JSON writes each event as one line.
type JSON struct {
	screen  *Screen
	verbose bool
}

// NewJSON takes standard output for itself: the screen's other lines go to standard
// error from now on. Unless verbose is set, results leave out their bulkiest values.
func NewJSON(screen *Screen, verbose bool) *JSON {
	screen.reserve()
	return &JSON{screen, verbose}
}

// Print implements [Printer].
func (j *JSON) Print(e event.Event) {
	if name, fields := Fields(e, j.verbose); name != "" {
		j.write(name, fields)
	}
}

// Fields returns an event's name and fields, as the JSON output and callbacks have them.
func Fields(e event.Event, verbose bool) (name string, fields value.Dict) {
	switch e := e.(type) {
	case event.PlayStart:
		return "play_start", value.DictOf("name", e.Name, "file", e.Pos.File, "line", e.Pos.Line,
			"strategy", e.Strategy, "forks", e.Forks, "hosts", value.Strings(e.Hosts))
	case event.TaskStart:
		return "task_start", about(e.Task, e.Host)
	case event.Output:
		return "output", about(e.Task, e.Host).Set("stderr", e.Stderr).Set("text", e.Text)
	case event.Retry:
		return "retry", resultFields(e.Result, verbose).Set("left", e.Left).Set("job", orNull(e.Job))
	case event.ItemDone:
		return "item_done", resultFields(e.Result, verbose).Set("label", e.Label)
	case event.TaskDone:
		if e.Looped && !verbose {
			e.Values = e.Values.Delete("results")
		}
		return "task_done", resultFields(e.Result, verbose).Merge(value.DictOf(
			"looped", e.Looped, "ignored", e.Ignored, "rescued", e.Rescued, "seconds", e.Took.Seconds()))
	case event.Included:
		return "included", value.DictOf("task", taskFields(e.Task), "name", e.Name, "hosts", value.Strings(e.Hosts), "label", e.Label)
	case event.Notified:
		return "notified", value.DictOf("handler", e.Handler, "host", e.Host)
	case event.Halted:
		return "halted", value.DictOf("reason", e.Reason, "untouched", value.Strings(e.Untouched))
	case event.Decision:
		return "decision", value.DictOf("strategy", e.Strategy, "kind", e.Kind, "text", e.Text, "hosts", value.Strings(e.Hosts))
	case event.Account:
		var marks value.Dict
		for _, marked := range e.Marks {
			marks = marks.Set(marked.As, value.Strings(marked.Hosts))
		}
		return "account", value.DictOf("strategy", e.Strategy, "marks", marks)
	case event.Message:
		return "message", value.DictOf("level", levels[e.Level], "from", orNull(e.From), "text", e.Text)
	case event.Recap:
		return "recap", value.DictOf("hosts", tallies(e.Hosts), "stats", e.Stats, "handshakes", e.Handshakes, "round_trips", e.RoundTrips)
	}
	return "", fields
}

// Finish implements [Finisher].
func (j *JSON) Finish(exit int) error {
	j.write("end", value.DictOf("exit", exit))
	return nil
}

func (j *JSON) write(kind string, fields value.Dict) {
	line := value.DictOf("version", jsonVersion, "event", kind, "time", time.Now().UTC().Format("2006-01-02T15:04:05.000000Z")).Merge(fields)
	text, err := pyjson.Encode(line, strictJSON)
	if err != nil && value.Walkable(line) == nil {
		text, err = pyjson.Encode(encodable(line), strictJSON)
	}
	switch {
	case err == nil:
		j.screen.data(text)
	case fields.Has("result"): // it is too long, or too deep
		j.write(kind, fields.Delete("result", "diff").Set("omitted", err.Error()))
	default:
		j.screen.Warn("a " + kind + " event is left out: " + err.Error())
	}
}

// encodable replaces what JSON cannot hold, such as NaN, by its text.
func encodable(v any) any {
	if items, ok := value.List(v); ok {
		list := make([]any, len(items))
		for i, item := range items {
			list[i] = encodable(item)
		}
		return list
	}
	if d, ok := v.(value.Dict); ok {
		b := value.NewBuilder(d.Len())
		for key, item := range d.All() {
			b.Set(value.Str(key), encodable(item))
		}
		return b.Dict()
	}
	if _, err := pyjson.Encode(v, strictJSON); err != nil {
		return value.Str(v)
	}
	return v
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func taskFields(t *event.Task) value.Dict {
	fields := value.DictOf("step", hex.EncodeToString([]byte(t.Step)), "name", t.Name, "action", t.Action, "bridged", t.Bridged,
		"file", t.Pos.File, "line", t.Pos.Line, "handler", t.Handler)
	if t.Errand {
		fields = fields.Set("errand", true)
	}
	return fields
}

func about(t *event.Task, host string) value.Dict {
	return value.DictOf("task", taskFields(t), "host", host)
}

func resultFields(r event.Result, verbose bool) value.Dict {
	values := r.Values.Delete("diff")
	if !verbose && !r.Show {
		// These can grow with each turn of a loop.
		values = values.Delete("ansible_facts", "ansible_loop", "invocation")
	}
	return about(r.Task, r.Host).Merge(value.DictOf("status", r.Status.String(), "delegate", orNull(r.Delegate),
		"check", r.Check, "no_log", r.NoLog, "result", values, "diff", r.Diff))
}

func tallies(hosts []event.Tally) value.Dict {
	b := value.NewBuilder(len(hosts))
	for _, t := range hosts {
		b.Set(t.Host, value.DictOf("ok", t.OK, "changed", t.Changed, "unreachable", t.Unreachable, "failed", t.Failed,
			"skipped", t.Skipped, "rescued", t.Rescued, "ignored", t.Ignored))
	}
	return b.Dict()
}
