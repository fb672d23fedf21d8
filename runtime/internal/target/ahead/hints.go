package ahead

import (
	"context"
	"time"

	"github.com/drover-run/drover/runtime/internal/target/connect"
	"github.com/drover-run/drover/transport"
)

// Hints are paid for from a host's credit, which bounds their waste: a host starts with
// enough for 64, earns two for each answer that it uses, and one for eight looks of its own.
const (
	hintPrice   = 8
	firstCredit = 64 * hintPrice
	usedReward  = 2 * hintPrice
	lookReward  = 1

	minHints = 4 // fewer are not worth a guess
	maxHints = 256

	// scoutPatience bounds the dry run of the tasks that follow.
	scoutPatience = time.Second
)

// A host is what a Reader knows of one. The Reader's lock guards it.
type host struct {
	name   string
	left   trail // in this run
	place  int   // in the trail that it follows
	credit int
	window int // the most hints at one time, which shrinks while most are discarded
	// How many hints went with its last request, and how many of those it has used.
	sent, used int
	asks       int // grows with each look that goes to its target

	settled bool // its last action looked once and no more, which a dry run can foresee
	changes int  // how many actions in a row have looked, and then disturbed
	stalled bool // its target was too slow with some hints, and gets no more
	early   early
}

func (r *Reader) host(name string) *host {
	h := r.hosts[name]
	if h == nil {
		h = &host{name: name, credit: firstCredit, window: maxHints}
		r.hosts[name] = h
	}
	return h
}

// allowance returns how many hints may go to a host now. One that is changing a lot gets
// none, as each change would discard them.
func (r *Reader) allowance(h *host) int {
	n := min(h.credit/hintPrice, h.window)
	if n < minHints || h.stalled || h.changes > 1 || !r.calm() || !r.roomy() {
		return 0
	}
	return n
}

// outrun discards the answers of a host that has to ask its target, and fits its window to
// the use that it made of them.
func (r *Reader) outrun(h *host) {
	switch fitting := 2 * max(h.used, minHints); {
	case h.sent > fitting:
		h.window = fitting
	case h.sent > 0:
		h.window = min(2*h.window, maxHints)
	}
	r.clear(h)
	h.sent, h.used, h.asks = 0, 0, h.asks+1
}

// guess returns the questions that are likely to follow q. Further says that q is not its
// action's first.
func (r *Reader) guess(ctx context.Context, h *host, call *Call, q question, further bool) []question {
	r.mu.Lock()
	limit := r.allowance(h)
	next, known := r.trails.following(h, q, further, limit)
	scouts := !known && !further && h.settled && limit > 0 && call.Later != nil
	r.mu.Unlock()
	if !scouts {
		return next
	}

	ctx, cancel := context.WithTimeout(ctx, scoutPatience)
	defer cancel()
	identity := connect.Identity(call.Target)
	for later, ops := range call.Later(ctx) {
		asked, ok := ask(later.label(), ops)
		if !ok || connect.Identity(later.Target) != identity {
			break
		}
		if next = append(next, asked); len(next) == limit {
			break
		}
	}
	return next
}

// fetch sends ops with hints, and shelves the answers to those unless something has
// disturbed meanwhile.
func (r *Reader) fetch(ctx context.Context, h *host, call *Call, ops []transport.Op, hinted []question) error {
	s := &shelf{identity: connect.Identity(call.Target), due: map[transport.Request]int{}}
	hints := &transport.Hints{}
	for _, q := range hinted {
		for request := range q.requests() {
			if s.due[request]++; s.due[request] == 1 {
				hints.Requests = append(hints.Requests, request)
			}
		}
	}
	r.mu.Lock()
	epoch, calm := r.epoch, r.calm()
	s.asked, h.credit, r.tally.Hints = r.now(), h.credit-hintPrice*len(hinted), r.tally.Hints+len(hinted)
	asks := h.asks
	h.sent, h.used = len(hinted), 0
	r.mu.Unlock()

	err := call.Target.Do(transport.WithWitness(ctx, func(machine string) {
		s.machine = machine
		transport.Witness(ctx, machine)
	}), append(ops[:len(ops):len(ops)], hints)...)

	r.mu.Lock()
	defer r.mu.Unlock()
	h.stalled = h.stalled || hints.Stalled
	if s.answers = hints.Answers; err == nil && calm && epoch == r.epoch && asks == h.asks {
		r.shelve(h, s)
	}
	return err
}
