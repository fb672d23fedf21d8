package output

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/trait"
)

// aside shows, on standard error, what another kind of output has no place for.
type aside struct{ format }

func (a aside) Print(e event.Event) {
	switch e := e.(type) {
	case event.Message:
		a.screen.Message(e, a.settings.Verbosity)
	case event.Output:
		a.output(e)
	case event.Halted:
		a.halted(e)
	case event.Decision:
		a.decision(e)
	case event.Account:
		a.account(e)
	}
}

// document is stdout_callback = json: one object at the end of each playbook.
type document struct {
	aside
	results  Results
	plays    []*section
	lockstep bool
	tasks    map[string]*section // by step
	current  map[string]*section // by host
}

// A section is a play or a task.
type section struct {
	name, id   string
	pos        problem.Pos
	start, end time.Time
	tasks      []*section
	hosts      map[string]value.Dict
}

func newSection(name string, pos problem.Pos) *section {
	var id [16]byte
	rand.Read(id[:])
	uuid := fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
	return &section{name: name, id: uuid, pos: pos, start: time.Now(), hosts: map[string]value.Dict{}}
}

func (d *document) Print(e event.Event) {
	switch e := e.(type) {
	case event.PlayStart:
		d.plays, d.lockstep = append(d.plays, newSection(e.Name, e.Pos)), e.Lockstep
		d.tasks, d.current = map[string]*section{}, map[string]*section{}
	case event.TaskStart:
		d.current[e.Host] = d.begin(e.Task)
	case event.ItemDone:
		d.results.Item(e)
	case event.TaskDone:
		d.finish(e)
	case event.Recap:
		d.write(e)
	default:
		d.aside.Print(e)
	}
}

// begin returns a task's section. Hosts that are not in lockstep each have their own.
func (d *document) begin(t *event.Task) *section {
	first := d.tasks[t.Step]
	if first != nil && d.lockstep {
		return first
	}
	task, play := newSection(t.Name, t.Pos), d.plays[len(d.plays)-1]
	if first != nil {
		task.id = first.id
	}
	if d.tasks[t.Step] = task; d.lockstep || !t.Traits.Has(trait.Steers) {
		play.tasks = append(play.tasks, task)
	}
	return task
}

func (d *document) finish(e event.TaskDone) {
	task, values := d.current[e.Host], d.results.Task(e).Set("action", e.Task.Written)
	if delete(d.current, e.Host); Silent(e) {
		return
	} else if task == nil {
		task = d.begin(e.Task)
	}
	if e.Status == event.Failed || e.Status == event.Skipped {
		values = values.Set(e.Status.String(), true)
	}
	task.hosts[e.Host], task.end = values, time.Now()
	d.plays[len(d.plays)-1].end = task.end
}

func (s *section) heading() value.Dict {
	const layout = "2006-01-02T15:04:05.000000Z"
	duration := value.DictOf("start", s.start.UTC().Format(layout))
	if !s.end.IsZero() {
		duration = duration.Set("end", s.end.UTC().Format(layout))
	}
	return value.DictOf("name", s.name, "id", s.id, "path", s.pos.String(), "duration", duration)
}

func (d *document) write(e event.Recap) {
	plays := []any{}
	for _, play := range d.plays {
		tasks := []any{}
		for _, task := range play.tasks {
			hosts := value.NewBuilder(len(task.hosts))
			for host, values := range task.hosts {
				hosts.Set(host, Encodable(values))
			}
			tasks = append(tasks, value.DictOf("task", task.heading(), "hosts", hosts.Dict()))
		}
		plays = append(plays, value.DictOf("play", play.heading(), "tasks", tasks))
	}
	var custom value.Dict
	if d.settings.ShowCustomStats {
		custom, _ = Encodable(e.Stats).(value.Dict)
	}
	global, _ := custom.At("_run").(value.Dict)
	text, err := pyjson.Encode(
		value.DictOf("plays", plays, "stats", Summaries(e.Hosts), "custom_stats", custom.Delete("_run"), "global_custom_stats", global),
		pyjson.Options{Indent: max(d.settings.JSONIndent, 0), SortKeys: true, EnsureASCII: true})
	if err != nil {
		d.screen.Error("stdout_callback: the results do not fit in one JSON document: " + err.Error() + "\n  fix: use --output json, which has a line for each")
		return
	}
	d.screen.data(text)
}
