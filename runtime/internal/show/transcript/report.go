package transcript

import (
	"io"
	"slices"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/record/journal"
	"github.com/drover-run/drover/runtime/internal/show/report"
)

// maxFailures is how many of a loop's failed items a report shows.
const maxFailures = 100

// A Report gathers the records of a run's slices, and writes the page of "drover report".
type Report struct {
	run    journal.Run
	facts  [][]string
	plays  map[playKey]*journal.Play
	slices map[int]*slice
}

// A playKey is equal for one batch of one play in all slices.
type playKey struct {
	place      string
	nth, batch int // a playbook may import a play several times
}

// A slice is how far one has got.
type slice struct {
	play  *journal.Play
	begun map[playKey]int // how often, by keys without nth
	loops map[loopKey]*items
}

// A loopKey has the step too, since the end of a host's last loop may be missing.
type loopKey struct{ host, step string }

// items are what a running loop has given.
type items struct{ failures, diffs []any }

// NewReport returns the report of a run that has an ID, and began at some time.
func NewReport(id string, began time.Time) *Report {
	return &Report{run: journal.Run{ID: id, Header: journal.Header{Started: began}}, plays: map[playKey]*journal.Play{}, slices: map[int]*slice{}}
}

// Fact adds a line to the head of the page.
func (p *Report) Fact(name, text string) { p.facts = append(p.facts, []string{name, text}) }

// Add takes the next record of a slice.
func (p *Report) Add(number int, r Record) {
	s := p.slices[number]
	if s == nil {
		s = &slice{begun: map[playKey]int{}, loops: map[loopKey]*items{}}
		p.slices[number] = s
	}
	switch e := r.Event.(type) {
	case event.PlayStart:
		p.begin(s, e)
	case event.ItemDone:
		s.item(e)
	case event.TaskDone:
		play := p.playOf(s)
		play.Tasks = append(play.Tasks, s.task(e, r.Time))
	case event.Decision:
		play := p.playOf(s)
		play.Decisions = append(play.Decisions, journal.Decision{Decision: e, At: r.Time})
	case event.Account:
		for _, marked := range e.Marks {
			p.Fact("rollout", marked.String())
		}
	case nil:
		p.note("error", r.Error)
		p.note("warning", r.Gap)
	}
}

func (p *Report) note(name, text string) {
	if text != "" && !slices.ContainsFunc(p.facts, func(fact []string) bool { return fact[1] == text }) {
		p.Fact(name, text)
	}
}

func (p *Report) begin(s *slice, e event.PlayStart) {
	key := playKey{place: e.Pos.String(), batch: e.Batch}
	s.begun[key]++
	key.nth = s.begun[key]
	if s.play = p.plays[key]; s.play == nil {
		s.play = &journal.Play{Name: e.Name, Place: key.place, Strategy: e.Strategy, Batch: max(e.Batch-1, 0)}
		p.plays[key], p.run.Plays = s.play, append(p.run.Plays, s.play)
	}
	s.play.Hosts = append(s.play.Hosts, e.Hosts...)
}

func (p *Report) playOf(s *slice) *journal.Play {
	if s.play == nil {
		p.begin(s, event.PlayStart{Name: "(a play whose start is missing)"})
	}
	return s.play
}

func (s *slice) item(e event.ItemDone) {
	key := loopKey{e.Host, e.Task.Step}
	loop := s.loops[key]
	if loop == nil {
		loop = new(items)
		s.loops[key] = loop
	}
	if e.Diff != nil {
		loop.diffs = append(loop.diffs, e.Diff)
	}
	if e.Status >= event.Failed && len(loop.failures) < maxFailures {
		loop.failures = append(loop.failures, evidence(e.Values))
	}
}

func (s *slice) task(e event.TaskDone, ended time.Time) journal.Task {
	t := journal.Task{
		Step: e.Task.Step, Name: e.Task.Name, Action: e.Task.Action, Place: e.Task.Pos.String(), Handler: e.Task.Handler, Errand: e.Task.Errand,
		Host: e.Host, Delegate: e.Delegate, Bridged: e.Task.Bridged, Status: e.Status, Ignored: e.Ignored, Rescued: e.Rescued,
		Start: ended.Add(-e.Took), Took: e.Took, Withheld: e.Secret,
	}
	var loop items
	if key := (loopKey{e.Host, e.Task.Step}); s.loops[key] != nil {
		loop = *s.loops[key]
		delete(s.loops, key)
	}
	if t.Diffs = loop.diffs; e.Diff != nil && !e.Looped {
		t.Diffs = append(t.Diffs, e.Diff)
	}
	if e.Status >= event.Failed {
		t.Output = evidence(e.Values).Set("results", loop.failures)
	}
	return t
}

func evidence(values value.Dict) value.Dict { return values.Delete("stdout_lines", "stderr_lines") }

// Write writes the page.
func (p *Report) Write(w io.Writer) error {
	return report.NewPage(&p.run, p.facts, config.Default()).Write(w)
}
