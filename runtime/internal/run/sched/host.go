package sched

import (
	"time"

	"github.com/drover-run/drover/runtime/internal/base/virtual"
	"github.com/drover-run/drover/sdk/abi"
)

// A Failure is a host's failure that no task of its own caused.
type Failure struct {
	// Reason is the strategy's. It is empty when the cause is another host's
	// failure, declared with [Host.FailAll].
	Reason string
}

func (f *Failure) Error() string {
	if f.Reason == "" {
		return "another host failed, and any_errors_fatal is set"
	}
	return f.Reason
}

// A Host is one host's place in a batch. Only its own walk may call its methods.
type Host struct {
	// Queued, if set, is called when the host lacks nothing but a fork. It runs under the
	// batch's lock, so it must not wait.
	Queued func()

	batch *Batch
	index int
	wake  *virtual.Bell
	watch func(host int, state State)
	// errand says that it is a seat of [Batch.Errands], which the strategy never hears of.
	errand bool

	// What happened since the strategy last heard of the host.
	outcome abi.HostOutcome
	took    time.Duration

	// The batch's lock guards the rest.
	at      Stop
	goal    goal
	state   State
	running bool // holds a fork and its throttle
	parked  bool
	held    bool // it is parked after a mishap
	done    bool
	late    bool  // the batch was halted before it was woken
	verdict error // why it was woken without a fork
	fatal   int   // how many of the batch's fatal failures it has taken
}

// Index returns the host's place in the batch's order.
func (h *Host) Index() int { return h.index }

// Enter ends the host's last step, and waits until it may take this one. The
// error is [ErrHalted] or a [*Failure].
func (h *Host) Enter(at Stop) error {
	h.batch.mu.Lock()
	defer h.batch.mu.Unlock()
	return h.enter(at, abi.HostEvent{Outcome: h.outcome})
}

// Holds reports whether the strategy has asked for the host to be held after an outcome.
func (h *Host) Holds(outcome abi.HostOutcome) bool {
	// The goal changes only while the host is parked.
	return h.goal.holdFailed && outcome == abi.Failed || h.goal.holdUnreachable && outcome == abi.Unreachable
}

// Hold parks the host at its current step, which has gone wrong. It returns as Enter
// does: nil means that the step is to be tried again.
func (h *Host) Hold(outcome abi.HostOutcome, unknown bool) error {
	h.batch.mu.Lock()
	defer h.batch.mu.Unlock()
	if h.batch.loose {
		return &Failure{}
	}
	return h.enter(h.at, abi.HostEvent{Outcome: outcome, Held: true, Unknown: unknown})
}

// enter reports the host with e if it parks.
func (h *Host) enter(at Stop, e abi.HostEvent) error {
	b := h.batch
	h.leave()
	h.at = at
	switch {
	case h.refused():
		return ErrHalted
	case h.errand || b.loose || !e.Held && at.Step < h.goal.before && !h.goal.endsEarly(at):
		b.forks.request(h)
	default:
		h.become(Parked)
		h.park(e)
	}
	h.wait()

	if err := h.verdict; err != nil {
		h.verdict = nil
		return err
	}
	h.running = true
	h.become(Running)
	switch {
	case h.late && at.Step != b.spared:
		return ErrHalted
	case !h.errand && h.fatal < len(b.fatal) && at.Step != b.fatal[len(b.fatal)-1]:
		h.fatal = len(b.fatal)
		return &Failure{}
	}
	return nil
}

func (h *Host) park(e abi.HostEvent) {
	h.parked, h.held, e.Step = true, e.Held, []byte(h.at.Step)
	h.batch.parked++
	h.report(e)
}

// dismiss wakes a host without a fork.
func (h *Host) dismiss(verdict error) {
	h.goal.before, h.verdict = "", verdict
	h.signal()
}

// refused reports whether the batch has ended for h.
func (h *Host) refused() bool { return h.batch.closed || h.batch.halted && !h.errand }

// Note records how the current step went, for the strategy.
func (h *Host) Note(outcome abi.HostOutcome, took time.Duration) {
	h.outcome = outcome
	h.took += took
}

// Idle lends the host's fork to others while wait runs. The throttle stays
// taken, since the task is still under way on its target.
func (h *Host) Idle(wait func()) {
	if !h.running {
		wait()
		return
	}
	b := h.batch
	b.mu.Lock()
	b.forks.give()
	b.notify()
	b.mu.Unlock()

	wait()

	b.mu.Lock()
	defer b.mu.Unlock()
	h.become(Queued)
	b.forks.take(h)
	h.wait()
	h.become(Running)
}

// FailAll makes the failure of this host's current step everyone's. The others
// may still take that same step, and fail at whichever other they enter next.
func (h *Host) FailAll() {
	b := h.batch
	b.mu.Lock()
	defer b.mu.Unlock()
	if n := len(b.fatal); n == 0 || b.fatal[n-1] != h.at.Step {
		b.fatal = append(b.fatal, h.at.Step)
	}
	h.fatal = len(b.fatal)
}

func (h *Host) finish(outcome abi.HostOutcome) {
	b := h.batch
	b.mu.Lock()
	defer b.mu.Unlock()
	h.leave()
	h.done = true
	h.become(Done)
	b.live--
	h.report(abi.HostEvent{Done: true, Outcome: outcome})
}

func (h *Host) leave() {
	if !h.running {
		return
	}
	b := h.batch
	h.running = false
	b.forks.release(h)
	if len(b.events) > 0 && !b.forks.contended() {
		b.notify()
	}
}

func (h *Host) report(e abi.HostEvent) {
	b := h.batch
	e.Host, e.Millis = h.index, int(h.took.Milliseconds())
	h.took = 0
	b.events = append(b.events, e)
	b.urgent = b.urgent || e.Outcome == abi.Failed || e.Outcome == abi.Unreachable
	if b.urgent || b.halted || !b.forks.contended() {
		b.notify()
	}
}

func (h *Host) become(state State) {
	if h.state = state; h.watch != nil {
		h.watch(h.index, state)
	}
}

// signal wakes the host. Whether it is too late is settled here, so that it does not
// depend on how soon the goroutine runs.
func (h *Host) signal() {
	h.late = h.refused()
	h.wake.Ring()
}

// wait blocks, without the batch's lock, until the host is signalled.
func (h *Host) wait() {
	if !h.wake.Rung() {
		h.batch.mu.Unlock()
		h.wake.Wait()
		h.batch.mu.Lock()
	}
}
