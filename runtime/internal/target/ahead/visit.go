package ahead

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/disturb"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/target/connect"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A Call is one run of an action.
type Call struct {
	Host     string // whose task it is
	Task     any    // comparable, and the same for all of a task's calls
	Delegate string
	Target   hostfuncs.Target
	Env      []string
	// Fresh says that it is about the present moment, so it gets no earlier answer.
	Fresh bool
	// Later, if set, yields the calls that are likely to follow, each with its first
	// operations. It must have no effect.
	Later func(context.Context) iter.Seq2[*Call, []transport.Op]
}

// ErrStale ends an action that would disturb on the strength of an earlier answer.
var ErrStale = errors.New("the action is to begin again, on fresh looks")

// Act runs an action, which is to use only the context and the target that it is given.
// It may run twice, but the first run then ends with [ErrStale] before it has done
// anything but look.
func (r *Reader) Act(ctx context.Context, call *Call, action func(context.Context, hostfuncs.Target)) {
	if r == nil {
		action(ctx, call.Target)
		return
	}
	r.mu.Lock()
	h := r.host(call.Host)
	place := h.place
	r.mu.Unlock()

	v := &visit{Target: call.Target, reader: r, host: h, call: call, fresh: call.Fresh || call.Target.Windows()}
	if action(disturb.With(ctx, v.disturb), v); v.stale {
		r.mu.Lock()
		h.place = place
		r.mu.Unlock()
		v = &visit{Target: call.Target, reader: r, host: h, call: call, again: true}
		action(disturb.With(ctx, v.disturb), v)
	}
	v.end()
}

// Disturb runs an action of a host's whose every step counts as a disturbance.
func (r *Reader) Disturb(host string, action func()) {
	if r != nil {
		r.mu.Lock()
		h := r.host(host)
		r.trails.extend(h, nil)
		h.settled = false
		done := r.disturb()
		r.mu.Unlock()
		defer done()
	}
	action()
}

// A visit is the target as one run of an action sees it.
type visit struct {
	hostfuncs.Target
	reader *Reader
	host   *host
	call   *Call
	fresh  bool // none of its looks is read ahead, now or in a later run
	again  bool // it follows one that was stale

	// The Reader's lock guards the rest.
	steps     []question // for the trail; the zero question is a break
	served    int        // questions that were answered from the shelf
	disturbed bool
	stale     bool
}

// Do implements [hostfuncs.Target].
func (v *visit) Do(ctx context.Context, ops ...transport.Op) error {
	if err := v.reader.refusal(v.host, v.call); err != nil {
		return err
	}
	if slices.ContainsFunc(ops, disturbs) {
		done, err := v.disturb()
		if err != nil {
			return err
		}
		defer done()
		return v.Target.Do(ctx, ops...)
	}
	if !slices.ContainsFunc(ops, readsState) {
		return v.Target.Do(ctx, ops...)
	}

	q, ok := question{}, false
	if !v.fresh && !secret.Touched(ctx) && !secret.Hidden(ctx) {
		q, ok = ask(v.call.label(), ops)
	}
	if !ok {
		q = question{}
	}
	s, answers, turn := v.lookUp(q)
	if s != nil {
		for i, answer := range answers {
			answer.Give(ops[i])
		}
		transport.Witness(ctx, s.machine)
		return nil
	}
	var hinted []question
	if _, timed := ctx.Deadline(); turn > 0 && !timed { // hints must not use up a task's time
		hinted = v.reader.guess(ctx, v.host, v.call, q, turn > 1)
	}
	v.reader.pass(v.host, q)
	if len(hinted) == 0 {
		return v.Target.Do(ctx, ops...)
	}
	return v.reader.fetch(ctx, v.host, v.call, ops, hinted)
}

// disturbs reports whether the targets may be different after op. A server may act on a
// mere connection.
func disturbs(op transport.Op) bool {
	_, dials := op.(*transport.Dial)
	return dials || op.Effect() != abi.Looks
}

// readsState reports whether a look is at more than the user's variables.
func readsState(op transport.Op) bool {
	_, expands := op.(*transport.Expand)
	return !expands
}

// lookUp returns the answers to q, and their shelf. Without them the target is about to be
// asked. Turn then counts the action's questions, or is 0 if no hints are to go along.
func (v *visit) lookUp(q question) (_ *shelf, answers []*transport.Answer, turn int) {
	r, h := v.reader, v.host
	r.mu.Lock()
	defer r.mu.Unlock()
	if !v.disturbed {
		v.steps = append(v.steps, q)
	}
	if q == (question{}) || v.disturbed || v.again {
		r.outrun(h)
		return nil, nil, 0
	}
	if s := r.shelf(h); s.has(connect.Identity(v.Target), q) {
		v.served, h.used = v.served+1, h.used+1
		r.advance(h, q)
		return s, s.take(q), 0
	}
	r.outrun(h)
	return nil, nil, len(v.steps)
}

// pass notes that a host has asked its target a question.
func (r *Reader) pass(h *host, q question) {
	r.mu.Lock()
	defer r.mu.Unlock()
	h.credit += lookReward
	r.advance(h, q)
}

func (r *Reader) advance(h *host, q question) {
	if after, found := r.trails.find(h, q); found {
		h.place = after
	}
}

// Reset implements [hostfuncs.Target].
func (v *visit) Reset(ctx context.Context) error {
	done, err := v.disturb()
	if err != nil {
		return err
	}
	defer done()
	return v.Target.Reset(ctx)
}

// disturb is the visit's [disturb.Listener].
func (v *visit) disturb() (done func(), err error) {
	v.reader.mu.Lock()
	defer v.reader.mu.Unlock()
	if v.stale = v.served > 0; v.stale {
		return nil, ErrStale
	}
	v.disturbed = true
	return v.reader.disturb(), nil
}

// end adds the visit to its host's trail and credit.
func (v *visit) end() {
	r, h := v.reader, v.host
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, q := range v.steps {
		if q == (question{}) {
			r.trails.extend(h, nil)
		} else {
			r.trails.note(h, q)
		}
	}
	h.credit, r.tally.Used = h.credit+usedReward*v.served, r.tally.Used+v.served
	switch looked := len(v.steps) > 0; {
	case looked && v.disturbed:
		h.settled, h.changes = false, h.changes+1
	case looked:
		h.settled, h.changes = !v.fresh && len(v.steps) == 1, 0
	case v.disturbed:
		r.trails.extend(h, nil)
		h.settled = false
	}
}
