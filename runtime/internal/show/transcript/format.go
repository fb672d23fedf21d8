package transcript

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/record/journal"
)

// version changes when a field goes, or changes its meaning. Fields and kinds may be added.
const version = 1

// A line is a record as it is stored. It has its own names and numbers for everything,
// so that the events can change while old transcripts are still read.
type line struct {
	Version int    `json:"v"`
	Kind    string `json:"is"`
	At      int64  `json:"at"` // Unix time, in milliseconds

	Task     *task    `json:"task,omitempty"`
	Host     string   `json:"host,omitempty"`
	Hosts    []string `json:"hosts,omitempty"`
	Name     string   `json:"name,omitempty"`
	Text     string   `json:"text,omitempty"`
	Place    *place   `json:"place,omitempty"`
	Strategy string   `json:"strategy,omitempty"`
	Number   int      `json:"number,omitempty"` // of a batch, or of the tries left

	Status   string          `json:"status,omitempty"` // or a message's level
	Delegate string          `json:"delegate,omitempty"`
	Values   json.RawMessage `json:"values,omitempty"`
	Diff     json.RawMessage `json:"diff,omitempty"`
	Label    json.RawMessage `json:"label,omitempty"`
	Took     int64           `json:"took,omitempty"` // in microseconds
	Show     bool            `json:"show,omitempty"`
	Check    bool            `json:"check,omitempty"`
	NoLog    bool            `json:"no_log,omitempty"`
	Secret   bool            `json:"secret,omitempty"`
	Looped   bool            `json:"looped,omitempty"`
	Ignored  bool            `json:"ignored,omitempty"`
	Rescued  bool            `json:"rescued,omitempty"`

	Marks   []mark   `json:"marks,omitempty"`
	Tallies [][7]int `json:"tallies,omitempty"` // for each of Hosts, in the order of a recap
	Traffic []int    `json:"traffic,omitempty"` // handshakes, round trips, reads ahead, and those used
}

type task struct {
	Step    []byte   `json:"step"`
	Name    string   `json:"name"`
	Action  string   `json:"action"`
	Place   place    `json:"place"`
	Traits  []string `json:"traits,omitempty"`
	Handler bool     `json:"handler,omitempty"`
	Errand  bool     `json:"errand,omitempty"`
	Bridged bool     `json:"bridged,omitempty"`
}

type place struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Within string `json:"within,omitempty"`
}

type mark struct {
	As    string   `json:"as"`
	Hosts []string `json:"hosts"`
}

// traits are those that a printer looks at.
var traits = []struct {
	name string
	set  trait.Set
}{
	{"steers", trait.Steers}, {"imports_role", trait.ImportsRole}, {"imports_tasks", trait.ImportsTasks},
	{"includes_role", trait.IncludesRole}, {"includes_tasks", trait.IncludesTasks}, {"shows", trait.Shows},
	{"runs_fact_modules", trait.RunsFactModules}, {"prints_command", trait.PrintsCommand}, {"reports_job", trait.ReportsJob},
}

var (
	levels   = [...]string{event.Detail: "detail", event.Notice: "notice", event.Warning: "warning"}
	statuses = [...]string{event.OK: "ok", event.Changed: "changed", event.Skipped: "skipped", event.Failed: "failed", event.Unreachable: "unreachable"}
)

// Append appends r to b as one line. It leaves out what neither a [Printer] nor a [Report] shows.
func (r Record) Append(b []byte) []byte {
	l := lineOf(r)
	l.Version, l.At = version, r.Time.UnixMilli()
	text, err := json.Marshal(l)
	if err != nil { // a value is nested deeper than JSON allows
		return Record{Time: r.Time, Gap: "a result of " + l.Host + " is left out: " + err.Error()}.Append(b)
	}
	return append(append(b, text...), '\n')
}

func lineOf(r Record) line {
	switch e := r.Event.(type) {
	case event.PlayStart:
		return line{Kind: "play", Name: e.Name, Place: new(place(e.Pos)), Strategy: e.Strategy, Number: e.Batch, Hosts: e.Hosts}
	case event.TaskStart:
		return line{Kind: "start", Task: taskOf(e.Task), Host: e.Host}
	case event.Retry:
		l := resultLine("retry", e.Result, e.Secret)
		l.Number, l.Name = e.Left, e.Job
		return l
	case event.ItemDone:
		l := resultLine("item", e.Result, e.Secret)
		l.Label = encode(e.Label)
		return l
	case event.TaskDone:
		l := resultLine("done", e.Result, e.Secret)
		l.Looped, l.Ignored, l.Rescued, l.Took = e.Looped, e.Ignored, e.Rescued, e.Took.Microseconds()
		return l
	case event.Included:
		return line{Kind: "included", Task: taskOf(e.Task), Name: e.Name, Hosts: e.Hosts}
	case event.Notified:
		return line{Kind: "notified", Name: e.Handler, Host: e.Host}
	case event.Halted:
		return line{Kind: "halted", Text: e.Reason, Hosts: e.Untouched}
	case event.Decision:
		return line{Kind: "decision", Strategy: e.Strategy, Name: e.Kind, Text: e.Text, Hosts: e.Hosts}
	case event.Account:
		l := line{Kind: "account", Strategy: e.Strategy}
		for _, marked := range e.Marks {
			l.Marks = append(l.Marks, mark(marked))
		}
		return l
	case event.Message:
		return line{Kind: "message", Status: levels[e.Level], Name: e.From, Text: e.Text}
	case event.Recap:
		l := line{Kind: "recap", Traffic: []int{e.Handshakes, e.RoundTrips, e.ReadAhead.Hints, e.ReadAhead.Used}}
		for _, t := range e.Hosts {
			l.Hosts = append(l.Hosts, t.Host)
			l.Tallies = append(l.Tallies, [7]int{t.OK, t.Changed, t.Unreachable, t.Failed, t.Skipped, t.Rescued, t.Ignored})
		}
		return l
	case nil:
		if r.Gap != "" {
			return line{Kind: "gap", Text: r.Gap}
		}
		return line{Kind: "error", Text: r.Error}
	}
	return line{Kind: "other"}
}

func resultLine(kind string, r event.Result, secret bool) line {
	return line{
		Kind: kind, Task: taskOf(r.Task), Host: r.Host, Delegate: r.Delegate, Status: statuses[r.Status],
		Values: encode(r.Values), Diff: encode(r.Diff), Show: r.Show, Check: r.Check, NoLog: r.NoLog, Secret: secret,
	}
}

func taskOf(t *event.Task) *task {
	stored := &task{Step: []byte(t.Step), Name: t.Name, Action: t.Action, Place: place(t.Pos), Handler: t.Handler, Errand: t.Errand, Bridged: t.Bridged}
	for _, known := range traits {
		if t.Traits.Has(known.set) {
			stored.Traits = append(stored.Traits, known.name)
		}
	}
	return stored
}

func encode(v any) json.RawMessage {
	if v == nil {
		return nil
	}
	data, _ := journal.EncodeValue(v) // a Recorder has seen to what is not plain data
	return data
}

// Parse reads a line that [Record.Append] wrote. A kind of record that only a later
// release knows gives one with nothing but its Time.
func Parse(text []byte) (Record, error) {
	var l line
	switch err := json.Unmarshal(text, &l); {
	case l.Version > version:
		return Record{}, problem.New("the log's format is version %d, and this release reads %d", l.Version, version).Fix("upgrade it")
	case err != nil:
		return Record{}, fmt.Errorf("a record of the log cannot be read: %w", err)
	}
	r := Record{Time: time.UnixMilli(l.At)}
	var err error
	switch l.Kind {
	case "gap":
		r.Gap = l.Text
	case "error":
		r.Error = l.Text
	case "start", "included", "retry", "item", "done":
		r.Event, err = l.aboutTask()
	default:
		r.Event, err = l.aboutRun()
	}
	if err != nil {
		return Record{}, fmt.Errorf("a %q record of the log cannot be read: %w", l.Kind, err)
	}
	return r, nil
}

var errIncomplete = errors.New("it is incomplete")

func (l *line) aboutRun() (event.Event, error) {
	switch l.Kind {
	case "play":
		if l.Place == nil {
			return nil, errIncomplete
		}
		return event.PlayStart{Name: l.Name, Pos: problem.Pos(*l.Place), Strategy: l.Strategy, Batch: l.Number, Hosts: l.Hosts}, nil
	case "notified":
		return event.Notified{Handler: l.Name, Host: l.Host}, nil
	case "halted":
		return event.Halted{Reason: l.Text, Untouched: l.Hosts}, nil
	case "decision":
		return event.Decision{Strategy: l.Strategy, Kind: l.Name, Text: l.Text, Hosts: l.Hosts}, nil
	case "account":
		e := event.Account{Strategy: l.Strategy}
		for _, m := range l.Marks {
			e.Marks = append(e.Marks, event.Marked(m))
		}
		return e, nil
	case "message":
		level, err := numberOf(levels[:], l.Status)
		return event.Message{Level: event.Level(level), From: l.Name, Text: l.Text}, err
	case "recap":
		if len(l.Tallies) != len(l.Hosts) || len(l.Traffic) < 4 {
			return nil, errIncomplete
		}
		e := event.Recap{Handshakes: l.Traffic[0], RoundTrips: l.Traffic[1], ReadAhead: event.ReadAhead{Hints: l.Traffic[2], Used: l.Traffic[3]}}
		for i, n := range l.Tallies {
			e.Hosts = append(e.Hosts, event.Tally{
				Host: l.Hosts[i], OK: n[0], Changed: n[1], Unreachable: n[2], Failed: n[3], Skipped: n[4], Rescued: n[5], Ignored: n[6],
			})
		}
		return e, nil
	}
	return nil, nil
}

func (l *line) aboutTask() (event.Event, error) {
	if l.Task == nil {
		return nil, errIncomplete
	}
	t := l.Task.event()
	switch l.Kind {
	case "start":
		return event.TaskStart{Task: t, Host: l.Host}, nil
	case "included":
		return event.Included{Task: t, Name: l.Name, Hosts: l.Hosts}, nil
	}
	status, err1 := numberOf(statuses[:], l.Status)
	values, err2 := journal.DecodeValue(l.Values)
	diff, err3 := journal.DecodeValue(l.Diff)
	label, err4 := journal.DecodeValue(l.Label)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	r := event.Result{Task: t, Host: l.Host, Delegate: l.Delegate, Status: event.Status(status), Diff: diff, Show: l.Show, Check: l.Check, NoLog: l.NoLog}
	r.Values, _ = values.(value.Dict)
	switch l.Kind {
	case "retry":
		return event.Retry{Result: r, Left: l.Number, Job: l.Name, Secret: l.Secret}, nil
	case "item":
		return event.ItemDone{Result: r, Label: label, Secret: l.Secret}, nil
	}
	return event.TaskDone{Result: r, Looped: l.Looped, Ignored: l.Ignored, Rescued: l.Rescued, Secret: l.Secret, Took: time.Duration(l.Took) * time.Microsecond}, nil
}

func (t *task) event() *event.Task {
	e := &event.Task{Step: string(t.Step), Name: t.Name, Action: t.Action, Pos: problem.Pos(t.Place), Handler: t.Handler, Errand: t.Errand, Bridged: t.Bridged}
	for _, known := range traits {
		if slices.Contains(t.Traits, known.name) {
			e.Traits |= known.set
		}
	}
	return e
}

func numberOf(names []string, name string) (uint8, error) {
	if i := slices.Index(names, name); i >= 0 {
		return uint8(i), nil
	}
	return 0, fmt.Errorf("%.40q is none of %q", name, names)
}
