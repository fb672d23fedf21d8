package simulate

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/virtual"
	"github.com/drover-run/drover/runtime/internal/run/sched"
)

// A Report is what happened in a simulation.
type Report struct {
	Total    time.Duration
	ExitCode int // of the run that was simulated

	clock      *virtual.Clock
	strategies []string
	tracks     []*track // in the order in which hosts joined
	byHost     map[string]*track
	spent      [states]float64 // seconds, over all hosts
	running    int
	peak       int // of running
	barriers   map[string]*barrier
	log        []entry
	notes      []*note
	noted      map[string]*note
	recap      []event.Tally
}

const states = sched.Running + 1

// A track is one host's way through time.
type track struct {
	host    string
	changes []change
	after   *barrier // its last task in this play
	mishaps []mishap
	lost    bool // its last task found it unreachable
}

type change struct {
	at    time.Duration
	state sched.State
}

type mishap struct {
	at     time.Duration
	status event.Status
}

// A barrier is the waiting for the strategy that follows one task.
type barrier struct {
	task    string
	waited  float64 // seconds, over all hosts
	slowest string
	longest time.Duration
}

type entry struct {
	at   time.Duration
	text string
}

// A note is something that makes the simulation differ from a real run.
type note struct {
	text  string
	hosts map[string]bool
}

func newReport(clock *virtual.Clock) *Report {
	return &Report{clock: clock, byHost: map[string]*track{}, barriers: map[string]*barrier{}, noted: map[string]*note{}}
}

func (r *Report) watch(host string, state sched.State) {
	t, now := r.trackOf(host), r.clock.Elapsed()
	if t.lost && state == sched.Parked {
		state = sched.Done // it is held only in case clear_host_errors brings it back
	}
	last := t.changes[len(t.changes)-1]
	spent := (now - last.at).Seconds()
	r.spent[last.state] += spent
	switch last.state {
	case sched.Parked:
		t.after.waited += spent
	case sched.Running:
		r.running--
	}
	if state == sched.Running {
		r.running++
		r.peak = max(r.peak, r.running)
	}
	if last.at == now {
		t.changes = t.changes[:len(t.changes)-1]
	}
	t.changes = append(t.changes, change{now, state})
}

func (r *Report) event(e event.Event) {
	switch e := e.(type) {
	case event.PlayStart:
		r.begin(e)
	case event.TaskDone:
		r.taskDone(e)
	case event.Halted:
		r.say(fmt.Sprintf("%s; %s untouched", e.Reason, plural(len(e.Untouched), "host")))
	case event.Decision:
		if e.Notable() {
			r.say(e.String())
		}
	case event.Account:
		for _, marked := range e.Marks {
			r.say(e.Strategy + ": in the end, " + marked.String())
		}
	case event.Message:
		if e.From != "" {
			r.say(e.From + ": " + e.Text)
		} else if e.Level == event.Warning {
			r.note(e.Text, "")
		}
	case event.Recap:
		r.recap = e.Hosts
	}
}

func (r *Report) begin(e event.PlayStart) {
	if !slices.Contains(r.strategies, e.Strategy) {
		r.strategies = append(r.strategies, e.Strategy)
	}
	for _, host := range e.Hosts {
		t := r.trackOf(host)
		t.after, t.lost = r.barrier("the start of a play"), false
	}
}

func (r *Report) trackOf(host string) *track {
	if r.byHost[host] == nil {
		r.byHost[host] = &track{host: host, changes: []change{{}}}
		r.tracks = append(r.tracks, r.byHost[host])
	}
	return r.byHost[host]
}

func (r *Report) barrier(task string) *barrier {
	if r.barriers[task] == nil {
		r.barriers[task] = &barrier{task: task}
	}
	return r.barriers[task]
}

func (r *Report) taskDone(e event.TaskDone) {
	t := r.byHost[e.Host]
	if t.after = r.barrier(describe(e.Task)); e.Took > t.after.longest {
		t.after.slowest, t.after.longest = e.Host, e.Took
	}
	t.lost = e.Status == event.Unreachable && !e.Ignored && !e.Task.Errand
	if e.Ignored || e.Status != event.Failed && e.Status != event.Unreachable {
		return
	}
	t.mishaps = append(t.mishaps, mishap{r.clock.Elapsed(), e.Status})
	if msg := failureOf(e.Values); msg != scriptedFailure && msg != scriptedLoss {
		r.note(fmt.Sprintf("%s failed, though the scenario did not say so: %s", describe(e.Task), msg), e.Host)
	}
}

// failureOf returns why a task failed: for a loop, why its first item did.
func failureOf(values value.Dict) string {
	items, _ := value.List(values.At("results"))
	for _, item := range items {
		if d, ok := item.(value.Dict); ok && (d.At("failed") == true || d.At("unreachable") == true) {
			return failureOf(d)
		}
	}
	for _, key := range []string{"msg", "failure"} {
		if text, ok := values.At(key).(string); ok {
			return firstLine(text)
		}
	}
	return "its failed_when or until decided, on a simulated result"
}

func (r *Report) say(text string) { r.log = append(r.log, entry{r.clock.Elapsed(), text}) }

// note counts host, if there is one, under a text.
func (r *Report) note(text, host string) {
	n := r.noted[text]
	if n == nil {
		n = &note{text, map[string]bool{}}
		r.noted[text], r.notes = n, append(r.notes, n)
	}
	if host != "" {
		n.hosts[host] = true
	}
}

func describe(t *event.Task) string {
	pos := t.Pos
	pos.File = filepath.Base(pos.File)
	return fmt.Sprintf("%q (%v)", t.Name, pos)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
