package ahead

import (
	"context"
	"errors"

	"github.com/drover-run/drover/runtime/internal/base/capacity"
	"github.com/drover-run/drover/runtime/internal/target/connect"
	"github.com/drover-run/drover/transport"
)

// This file lets a host that waits only for a fork log in and read ahead meanwhile.

const (
	// maxSeats is how many hosts may be ahead of their forks. It bounds the logins at
	// one time, and the answers that could grow old in a long queue.
	maxSeats = 64
	// maxIdleTries is how often in a row a host's next task is tried for nothing.
	maxIdleTries = 8
)

// seats leaves most of the open files to the hosts that have a fork.
func seats() int { return min(maxSeats, capacity.This().ByFiles()/4) }

// early is what a host has done without a fork.
type early struct {
	reached bool // its target has been asked something, with a fork or without
	idle    int  // tries since the last that sent anything

	// A login that failed is not tried again by the task that it was for.
	task, identity any
	failure        error
}

// Wants reports whether [Reader.Early] may be of use to a host.
func (r *Reader) Wants(host string) bool {
	if r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	h := r.host(host)
	steps, _ := r.trails.followed(h)
	looks := (h.settled || h.place < len(steps)) && h.changes == 0 && r.shelf(h) == nil && r.allowance(h) > 0
	if h.early.idle == maxIdleTries || h.early.reached && !looks {
		return false
	}
	h.early.idle++
	return true
}

// Seat waits until one more host may be ahead of its fork, or until cancel is closed.
// Call leave once the host has its fork.
func (r *Reader) Seat(cancel <-chan struct{}) (leave func(), ok bool) {
	select {
	case r.seats <- struct{}{}:
	case <-cancel:
		return nil, false
	}
	select {
	case <-cancel: // it was too late already
		<-r.seats
		return nil, false
	default:
		return func() { <-r.seats }, true
	}
}

// Early prepares for a call that is sure to come, and to begin with ops. It logs in, and
// if ops are looks it reads them ahead, with those that may follow.
func (r *Reader) Early(ctx context.Context, call *Call, ops []transport.Op) {
	if call.Target.Windows() {
		return
	}
	q, ok := ask(call.label(), ops)
	r.mu.Lock()
	h := r.host(call.Host)
	reached, reads := h.early.reached, ok && !call.Fresh && r.allowance(h) > 0
	r.mu.Unlock()

	var hinted []question
	if reads {
		hinted = append([]question{q}, r.guess(ctx, h, call, q, false)...)
	} else if reached {
		return
	}
	err := r.fetch(ctx, h, call, nil, hinted)

	r.mu.Lock()
	defer r.mu.Unlock()
	h.early = early{reached: true}
	if _, unreachable := errors.AsType[*transport.UnreachableError](err); unreachable {
		h.early.task, h.early.identity, h.early.failure = call.Task, connect.Identity(call.Target), err
	}
}

// refusal notes that a call is about to use its target, and returns the error of the login
// that was tried for it, if that failed.
func (r *Reader) refusal(h *host, call *Call) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := h.early
	if h.early = (early{reached: true}); before.failure != nil && before.task == call.Task && before.identity == connect.Identity(call.Target) {
		return before.failure
	}
	return nil
}
