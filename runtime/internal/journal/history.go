package journal

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/secret"
)

// A history is what earlier sittings did, as a replay needs it. A nil one is empty.
type history struct {
	mu     sync.RWMutex
	tasks  map[key]*past
	byHost map[string][]*past // in the order in which they ended, and perhaps twice
	onceAt map[place]*past
	fell   map[key]bool    // by play and host: it went out of the run there
	begun  map[key][]*past // by play and host: tasks that acted there and did not finish
	ends   int
	plays  int // the last that has any record

	blind      atomic.Bool // the rehearsal lacks a result, and can tell no more
	difference error
}

// A place is a step of one batch.
type place struct {
	play, batch int
	step        string // in hexadecimal
}

// A past is what is known of one run of a task, or of what a host read between tasks.
type past struct {
	key  key
	task *record
	host string

	acts  map[actKey]*act
	order []*act // as they began, with those since replaced

	mu     sync.RWMutex
	inputs map[inputKey]input

	end      int // its rank among all ends; 0 unless the host is past it for good
	status   event.Status
	took     time.Duration
	lost     bool // an input that its variables depend on was not kept
	verified bool // a replay found it unchanged
}

func newHistory() *history {
	return &history{tasks: map[key]*past{}, byHost: map[string][]*past{}, onceAt: map[place]*past{}, fell: map[key]bool{}, begun: map[key][]*past{}}
}

func (h *history) find(k key) *past {
	if h == nil {
		return nil
	}
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.tasks[k]
}

func (h *history) add(k key) *past {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.tasks[k] == nil {
		h.tasks[k] = &past{key: k}
	}
	return h.tasks[k]
}

func (p *past) finished() bool { return p != nil && p.end > 0 }

// lacking reports whether the task gave something that a replay needs and does not have.
func (p *past) lacking() bool { return p.lost || p.has(lost) || p.has(sent) }

func (p *past) has(state actState) bool {
	return slices.ContainsFunc(p.order, func(a *act) bool { return a.state == state })
}

func (p *past) input(k inputKey) (input, bool) {
	if p == nil {
		return input{}, false
	}
	p.mu.RLock()
	defer p.mu.RUnlock()
	in, ok := p.inputs[k]
	return in, ok
}

func (p *past) remember(in input) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.inputs == nil {
		p.inputs = map[inputKey]input{}
	}
	p.inputs[in.inputKey] = in
}

// finishedOn returns the tasks that a host has finished and that no replay has
// verified, in order, and how many it has finished in all.
func (h *history) finishedOn(host string) (unverified []*past, all int) {
	if h == nil {
		return nil, 0
	}
	list := slices.DeleteFunc(slices.Clone(h.byHost[host]), func(p *past) bool { return !p.finished() })
	slices.SortFunc(list, func(a, b *past) int { return cmp.Or(a.key.play-b.key.play, a.end-b.end) })
	list = slices.Compact(list)
	all = len(list)
	return slices.DeleteFunc(list, func(p *past) bool { return p.verified }), all
}

// note takes in a record about a task.
func (h *history) note(k key, batch int, task, rec *record) error {
	v, err := decodeValue(rec.Value)
	if err != nil {
		return errDamaged
	}
	if rec.Aftermath {
		h.fell[key{play: k.play, host: rec.Host}] = true
	}
	p, which := h.add(k), actKey{rec.Item, rec.Attempt, rec.Args}
	p.task, p.host, h.plays = task, rec.Host, max(h.plays, k.play)
	switch {
	case rec.Is == isStart:
		p.begin(which)
		h.noteBegun(p)
	case rec.Is == isResult && p.acts[which] == nil:
		return errDamaged
	case rec.Is == isResult:
		p.acts[which].answer(rec, v)
	case rec.Aftermath:
	case rec.Is == isInput:
		p.remember(input{inputKey: inputKey{rec.Item, rec.Name, rec.Args, rec.Count}, value: v})
	case rec.Is == isDone:
		h.done(p, batch, rec)
	}
	return nil
}

func (p *past) begin(k actKey) {
	if p.acts == nil {
		p.acts = map[actKey]*act{}
	}
	if old := p.acts[k]; old != nil {
		old.state = void
	}
	p.acts[k] = &act{actKey: k}
	p.order = append(p.order, p.acts[k])
}

func (a *act) answer(rec *record, v any) {
	values, _ := v.(value.Dict)
	a.values = editEnvironment(values, withOwnVariables)
	a.state, a.withheld, a.ended = answered, rec.Withheld, true
	if rec.Error != "" {
		a.err = recordedFault(rec.Error, rec.Fault)
	}
	if rec.Aftermath {
		a.state = void
	} else if rec.Lost {
		a.state = lost
	}
}

func (h *history) done(p *past, batch int, rec *record) {
	p.status, _ = parseStatus(rec.Status)
	p.took, p.lost = micros(rec.Took), rec.Lost
	fatal := p.status >= event.Failed && !rec.Ignored && !rec.Rescued
	if fatal || rec.Cut {
		// If it was being run again for a result that was lost, that still is.
		p.lost = p.finished()
		p.retry(rec.Redo)
	} else {
		h.finish(p)
	}
	if fatal && !rec.Cut {
		h.fell[key{play: p.key.play, host: rec.Host}] = true
	}
	if p.task.Once {
		h.onceAt[place{p.key.play, batch, rec.Step}] = p
	} else {
		h.byHost[rec.Host] = append(h.byHost[rec.Host], p)
	}
}

func (h *history) finish(p *past) {
	if !p.finished() {
		h.ends++
		p.end = h.ends
		h.settle(p)
	}
	for _, a := range p.order {
		if a.state == sent {
			a.state = void // another took its place, with other arguments
		}
	}
}

// retry forgets what the items that failed did and read, so that they are tried anew.
func (p *past) retry(items []int) {
	again := map[int]bool{}
	for _, item := range items {
		again[item] = true
	}
	kept := false
	for _, a := range p.order {
		switch {
		case !again[a.item] || a.state == sent || a.state == void:
		case faultOf(a.err) == faultSevered:
			a.state = sent
		default:
			a.state = void
		}
		kept = kept || a.state != void
	}
	// The loop's list stays as it was for as long as any item's result does.
	again[0] = !kept
	maps.DeleteFunc(p.inputs, func(k inputKey, _ input) bool { return again[k.item] })
}

// differ notes the first way in which a run was found not to be as it was.
func (h *history) differ(secrets *secret.Set, e *Entry, old *past, how string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.difference != nil || e.track.w.rehearsal && h.blind.Load() {
		return
	}
	now := e.site.Info
	p := problem.At(now.Pos, "cannot resume: %q, which %s had finished, %s", old.task.Name, e.track.host, how)
	if old != e.past {
		p = problem.At(now.Pos, "cannot resume: %s had finished %q (%s), which %s; in its place is %q",
			e.track.host, old.task.Name, old.task.Place, how, secrets.Text(now.Name))
	}
	h.difference = p.Fix("put the playbook and its variables back as they were, or start a new run")
}

// Difference says how the finished part of a resumed run was found to have changed.
func (w *Writer) Difference() error {
	w.past.mu.RLock()
	defer w.past.mu.RUnlock()
	return w.past.difference
}
