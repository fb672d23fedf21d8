// Package ahead reads ahead: it sends looks that tasks are likely to ask for along with
// one that a task has asked for, and keeps their answers for a moment. Make one [Reader]
// for a run, and put each action through [Reader.Act].
//
// The guesses are called hints. They come from the host's trail, which is what it asked in
// the project's last run, from other hosts' trails, and from a dry run of the tasks that
// follow. A wrong hint only wastes a look, because of these rules:
//
//   - An answer is given only for an equal request, by the same host and user, as often as
//     it was foreseen, and within [maxAge].
//   - All answers go when anything but a look begins, on any host or on the controller, and
//     none is kept while such a thing is under way. That is called a disturbance.
//   - A host's answers go when it asks its target anything else, so that it never sees an
//     older state after a newer one. All hosts' go after what others wait on; see [Reader.Forget].
//   - An action that was given an answer may not disturb. It is begun again, on fresh looks.
package ahead

import (
	"context"
	"sync"
	"time"

	"github.com/drover-run/drover/internal/disturb"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/transport"
)

const (
	// maxAge bounds how late a run sees a change that it did not make.
	maxAge = 5 * time.Second
	// maxHeld bounds the bytes of all hosts' answers.
	maxHeld = 64 << 20
)

// A Reader reads ahead for one run. Goroutines may share it. A nil Reader reads nothing ahead.
type Reader struct {
	now   func() time.Time
	seats chan struct{} // see [Reader.Seat]

	mu      sync.Mutex
	epoch   int             // grows with each disturbance
	busy    int             // disturbances under way
	jobs    map[string]bool // those that may be running
	shelves map[*host]*shelf
	held    int       // bytes on the shelves
	swept   time.Time // when the old ones were last dropped
	hosts   map[string]*host
	trails  trails
	tally   event.ReadAhead
}

// New returns a Reader that knows of no earlier run.
func New() *Reader {
	return &Reader{
		now: time.Now, seats: make(chan struct{}, seats()), jobs: map[string]bool{}, hosts: map[string]*host{},
		trails: trails{entries: map[question]*entry{}},
	}
}

// Listen returns a context whose disturbances r is told of.
func (r *Reader) Listen(ctx context.Context) context.Context {
	if r == nil {
		return ctx
	}
	return disturb.With(ctx, func() (func(), error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.disturb(), nil
	})
}

// disturb begins a disturbance. Call done without the lock.
func (r *Reader) disturb() (done func()) {
	r.busy++
	r.forget()
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.busy--
	}
}

func (r *Reader) forget() { r.epoch, r.shelves, r.held = r.epoch+1, nil, 0 }

// Forget drops all answers, with those on their way. Call it when one host has seen something
// on which the others go ahead, so that none of them then sees what came before it.
func (r *Reader) Forget() {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.forget()
}

func (r *Reader) calm() bool { return r.busy == 0 && len(r.jobs) == 0 }

// Job notes whether an async job may be running. While one is, nothing is read ahead.
func (r *Reader) Job(id string, running bool) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if delete(r.jobs, id); running {
		r.jobs[id] = true
		r.forget()
	}
}

// Tally says what reading ahead has done so far.
func (r *Reader) Tally() event.ReadAhead {
	if r == nil {
		return event.ReadAhead{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.tally
}

// A shelf holds the answers that one request brought for a host.
type shelf struct {
	identity any // of the target, and the user there
	asked    time.Time
	machine  string // see [transport.WithWitness]
	answers  map[transport.Request]*transport.Answer
	due      map[transport.Request]int // how often each may still be given
	size     int
}

// shelf returns a host's answers, or nil.
func (r *Reader) shelf(h *host) *shelf {
	if s := r.shelves[h]; s != nil && r.now().Sub(s.asked) > maxAge {
		r.clear(h)
	}
	return r.shelves[h]
}

func (r *Reader) clear(h *host) {
	if s := r.shelves[h]; s != nil {
		r.held -= s.size
		delete(r.shelves, h)
	}
}

// roomy reports whether more answers may be kept.
func (r *Reader) roomy() bool {
	if r.held >= maxHeld && r.now().Sub(r.swept) > time.Second {
		r.swept = r.now()
		for h := range r.shelves {
			r.shelf(h)
		}
	}
	return r.held < maxHeld
}

func (r *Reader) shelve(h *host, s *shelf) {
	if r.clear(h); len(s.answers) == 0 || !r.roomy() {
		return
	}
	for request, answer := range s.answers {
		s.size += len(request) + answer.Size()
	}
	if r.shelves == nil {
		r.shelves = map[*host]*shelf{}
	}
	r.shelves[h], r.held = s, r.held+s.size
}

// has reports whether s, which may be nil, can answer all of a question.
func (s *shelf) has(identity any, q question) bool {
	if s == nil || s.identity != identity {
		return false
	}
	for request := range q.requests() {
		if s.due[request] <= 0 || s.answers[request] == nil {
			return false
		}
	}
	return true
}

// take spends the answers to a question, which s has.
func (s *shelf) take(q question) (answers []*transport.Answer) {
	for request := range q.requests() {
		answers = append(answers, s.answers[request])
		s.due[request]--
	}
	return answers
}
