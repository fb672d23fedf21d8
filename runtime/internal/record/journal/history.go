package journal

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/outside"
)

// A history is what earlier segments did, as a replay needs it. A nil one is empty.
type history struct {
	mu     sync.RWMutex
	tasks  map[key]*past
	byHost map[string][]*past // in the order in which they ended, and perhaps twice
	onceAt map[place]*past
	fell   map[key]bool    // by play and host: it went out of the run there
	begun  map[key][]*past // by play and host: tasks that acted there and did not finish
	jobs   map[string]*act // by ID: those that were left running in the controller
	ends   int
	plays  int // the last that has any record

	left     map[outside.Source]string // each one's fingerprint when the last segment ended
	changed  map[string]bool           // by host: a finished task changed something
	cleanups []*past                   // tasks of always that changed something in the last segment, after their host had failed
	doubts   []doubt

	rollouts map[int]*rollout  // by play
	gains    map[string][]gain // by host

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
	fellAt   int // the rank that it would have had, if its host failed there
	status   event.Status
	took     time.Duration
	lost     bool // an input that its variables depend on was a secret, which version 1 did not keep
	huge     bool // such an input was too large to keep
	actCount int  // how many actions it came to
	checked  bool // its sources have been compared
	verified bool // a replay found it unchanged
}

func newHistory() *history {
	return &history{
		tasks: map[key]*past{}, byHost: map[string][]*past{}, onceAt: map[place]*past{}, fell: map[key]bool{}, begun: map[key][]*past{},
		jobs: map[string]*act{}, left: map[outside.Source]string{}, changed: map[string]bool{},
		rollouts: map[int]*rollout{}, gains: map[string][]gain{},
	}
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

// blinds reports whether it lacks even what a rehearsal needs.
func (p *past) blinds() bool {
	return p.lost || slices.ContainsFunc(p.order, func(a *act) bool { return a.state == sent || a.state == lost && !a.background })
}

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

// finishedOn returns the tasks that a host has finished, in order.
func (h *history) finishedOn(host string) []*past {
	if h == nil {
		return nil
	}
	list := slices.DeleteFunc(slices.Clone(h.byHost[host]), func(p *past) bool { return !p.finished() })
	slices.SortFunc(list, func(a, b *past) int { return cmp.Or(a.key.play-b.key.play, a.end-b.end) })
	return slices.Compact(list)
}

// nextSegment forgets what held only at the end of the one before.
func (h *history) nextSegment() {
	clear(h.left)
	h.cleanups = nil
}

// markLatest finds, for each host, the finished action that last saw its machine. The
// run itself may have rebuilt that since the earlier ones.
func (h *history) markLatest() {
	latest := map[string]*act{}
	for _, p := range h.tasks {
		for _, a := range p.order {
			if last := latest[a.on]; p.finished() && a.state == answered && a.machine != 0 && (last == nil || last.of.end <= p.end) {
				latest[a.on] = a
			}
		}
	}
	for _, a := range latest {
		a.latest = true
	}
}

// note takes in a record about a task.
func (h *history) note(k key, batch int, task, rec *record) error {
	v, err := decodeValue(rec.Value)
	if err != nil {
		return errDamaged
	}
	if rec.AfterFailure {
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
		return h.answer(p.acts[which], rec, v)
	case rec.AfterFailure:
		if rec.Is == isDone && rec.Status == event.Changed.String() && !task.Handler && h.changed[rec.Host] {
			h.cleanups = append(h.cleanups, p)
		}
	case rec.Is == isInput:
		p.remember(input{inputKey: inputKey{rec.Item, rec.Name, rec.Args, rec.Count}, value: v, secret: rec.Secret})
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
	p.acts[k] = &act{actKey: k, of: p, by: p.host}
	p.order = append(p.order, p.acts[k])
}

func (h *history) answer(a *act, rec *record, v any) error {
	reads, err := decodeValue(rec.Reads)
	if err != nil {
		return errDamaged
	}
	a.circumstances = circumstances{on: rec.On, address: rec.Address, user: rec.As, machine: rec.Identity}
	a.reads, _ = reads.([]any)
	values, _ := v.(value.Dict)
	a.values = withOwnVariables(values)
	a.state, a.ended, a.whole, a.secret = answered, true, rec.Whole, rec.Secret || rec.Withheld
	if rec.Error != "" {
		a.err = recordedFault(rec.Error, rec.Fault)
	}
	switch {
	case rec.AfterFailure:
		a.state = void
	case rec.Lost || rec.Background || rec.Huge:
		a.state, a.background, a.huge = lost, rec.Background && !rec.Huge, rec.Huge
	}

	// A job whose end a later task saw is no longer missed.
	id, _ := values.At("ansible_job_id").(string)
	if job := h.jobs[id]; a.background && id != "" {
		h.jobs[id] = a
	} else if job != nil && job.state == lost && value.Truthy(values.At("finished")) {
		job.state = answered
	}
	return nil
}

// withOwnVariables completes the fact ansible_env of version 1, which has null for each
// value that was drover's own, from the environment as it is now.
func withOwnVariables(values value.Dict) value.Dict {
	facts, _ := values.At("ansible_facts").(value.Dict)
	env, ok := facts.At("ansible_env").(value.Dict)
	if !ok {
		return values
	}
	for key, v := range env.All() {
		if own, set := os.LookupEnv(value.Str(key)); v == nil && set {
			env = env.Set(key, own)
		} else if v == nil {
			env = env.Delete(key)
		}
	}
	return values.Set("ansible_facts", facts.Set("ansible_env", env))
}

func (h *history) done(p *past, batch int, rec *record) {
	p.status, _ = parseStatus(rec.Status)
	p.took, p.lost, p.huge, p.actCount = micros(rec.Took), rec.Lost, rec.Huge, rec.Acts
	h.changed[rec.Host] = h.changed[rec.Host] || p.status == event.Changed
	fatal := p.status >= event.Failed && !rec.Ignored && !rec.Rescued
	if fatal || rec.Cut {
		// If it was being run again for a result that was lost, that still is.
		p.lost = p.finished()
		p.retry(rec.Redo)
	} else {
		h.finish(p)
	}
	if fatal && !rec.Cut {
		p.fellAt = h.ends + 1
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

// refuse notes the first way in which a run was found not to be as it was, and returns that.
func (h *history) refuse(p *problem.Problem) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.difference == nil {
		h.difference = p
		if p.Remedy == "" {
			p.Fix(putBack)
		}
	}
	return h.difference
}

const putBack = "put the playbook, its variables and its files back as they were, or start a new run"
