package launch

import (
	"maps"
	"slices"
	"strings"
)

// A State is what became of a host.
type State string

// The states of a host.
const (
	Succeeded   State = "ok"
	Untouched   State = "untouched" // its slice got to the playbook's end, and no task was for it
	Failed      State = "failed"
	Unreachable State = "unreachable"
	Unknown     State = "unknown"    // its slice was lost
	Unfinished  State = "unfinished" // its slice never ran, or stopped before the playbook's end
	Pending     State = "pending"
)

// A Host is one host's result.
type Host struct {
	Tally
	State State `json:"state"`
}

// Results returns every pinned host, and any other that a task ran on, by name.
func (r *Record) Results() []Host {
	if r.Pin() == nil {
		return nil
	}
	hosts := map[string]Host{}
	for slice := 1; slice <= r.Pin().Slices; slice++ {
		state, report := r.stateOf(slice)
		for _, name := range r.HostsOf(slice) {
			hosts[name] = hosts[name].with(Tally{Host: name}, state)
		}
		for _, tally := range report.Tallies {
			hosts[tally.Host] = hosts[tally.Host].with(tally, state)
		}
	}
	for name, h := range hosts {
		if h.State == Succeeded && h.Tally == (Tally{Host: name}) {
			hosts[name] = Host{h.Tally, Untouched}
		}
	}
	return slices.SortedFunc(maps.Values(hosts), func(a, b Host) int { return strings.Compare(a.Host, b.Host) })
}

// stateOf returns the state of those of a slice's hosts that did not fail.
func (r *Record) stateOf(slice int) (State, Report) {
	state := Unfinished
	var report Report
	for _, attempt := range r.AttemptsAt(slice) {
		switch report = attempt.Report; {
		case attempt.Fate == "":
			state = Pending
		case attempt.Fate == Lost:
			state = Unknown
		case report.Complete:
			state = Succeeded
		}
	}
	return state, report
}

// with adds a tally, since under slice_anyway several slices may count localhost.
func (h Host) with(t Tally, otherwise State) Host {
	h.Tally = Tally{
		t.Host, h.OK + t.OK, h.Changed + t.Changed, h.Unreachable + t.Unreachable, h.Failed + t.Failed,
		h.Skipped + t.Skipped, h.Rescued + t.Rescued, h.Ignored + t.Ignored,
	}
	switch {
	case h.Unreachable > 0:
		h.State = Unreachable
	case h.Failed > 0:
		h.State = Failed
	case h.State == "" || h.State == Succeeded:
		h.State = otherwise
	}
	return h
}

// Cancelled reports whether a cancel was accepted.
func (r *Record) Cancelled() bool {
	return slices.ContainsFunc(r.Cancels, func(c *Cancel) bool { return c.Verdict != nil && c.Verdict.Refusal == "" })
}

// Result returns the launch's result in a word and, once it has closed, its exit code.
func (r *Record) Result() (word string, exitCode int) {
	switch {
	case r.Admission != nil && r.Admission.Refusal != "":
		return "refused", ExitRefused
	case r.Open() && r.Pin() == nil:
		return "waiting", 0
	case r.Open():
		return "running", 0
	case r.Cancelled():
		return "cancelled", ExitInterrupted
	case r.Broken != "" || r.Pin() == nil:
		return "error", ExitError
	}
	codes := map[int]bool{}
	for slice := 1; slice <= r.Pin().Slices; slice++ {
		state, report := r.stateOf(slice)
		if state == Unknown {
			return "unknown", ExitUnreachable
		}
		codes[report.ExitCode] = true
		if !slices.ContainsFunc(r.AttemptsAt(slice), func(a *Attempt) bool { return a.Fate == Ended }) {
			codes[ExitError] = true
		}
	}
	for _, code := range []int{ExitInterrupted, ExitError, ExitUnreachable, ExitFailed} { // in the order of a single run
		if codes[code] {
			return "failed", code
		}
	}
	if delete(codes, 0); len(codes) > 0 { // from a later release
		return "failed", ExitError
	}
	return "succeeded", 0
}
