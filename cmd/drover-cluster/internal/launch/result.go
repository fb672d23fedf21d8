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

// Results returns every pinned host, and any other that a task ran on, by name. They are
// those of the plan until a slice has gone on from that.
func (r *Record) Results() []Host {
	pin := r.Pin()
	if pin == nil {
		return nil
	}
	hosts := r.results(r.planning())
	if r.planning() && !pin.Plan && !r.nothingToApply() { // what was asked for is still to be done
		for name, h := range hosts {
			if h.State == Succeeded || h.State == Untouched {
				h.State = r.unrun()
			}
			hosts[name] = Host{Tally{Host: name, Unreachable: h.Unreachable, Failed: h.Failed}, h.State}
		}
	}
	return slices.SortedFunc(maps.Values(hosts), func(a, b Host) int { return strings.Compare(a.Host, b.Host) })
}

// planning reports whether the launch has got no further than its plan.
func (r *Record) planning() bool {
	return r.Pin().Plans() && !slices.ContainsFunc(r.Attempts, func(a *Attempt) bool { return !a.Plan })
}

// unrun is the state of a host whose slice has not run.
func (r *Record) unrun() State {
	if r.Open() {
		return Pending
	}
	return Unfinished
}

// results returns the hosts of the plan, or of the run.
func (r *Record) results(plan bool) map[string]Host {
	hosts := map[string]Host{}
	for slice := 1; slice <= r.Pin().Slices; slice++ {
		state, report := r.stateOf(slice, plan)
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
	return hosts
}

// Tries returns the attempts at a slice's plan, or at its run.
func (r *Record) Tries(slice int, plan bool) []*Attempt {
	return slices.DeleteFunc(r.AttemptsAt(slice), func(a *Attempt) bool { return a.Plan != plan })
}

// stateOf returns the state of those of a slice's hosts that did not fail.
func (r *Record) stateOf(slice int, plan bool) (State, Report) {
	tries := r.Tries(slice, plan)
	if len(tries) == 0 {
		return r.unrun(), Report{}
	}
	state := Unfinished
	var report Report
	for _, attempt := range tries {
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

// Warnings returns those about the launch as a whole. Each attempt's report has its own.
func (r *Record) Warnings() []string {
	if r.Pin() == nil {
		return nil
	}
	o, err := r.Signed.Read()
	if err != nil || o.Launch == nil || len(o.Launch.Tags)+len(o.Launch.SkipTags) == 0 || r.Open() {
		return r.Pin().Warnings
	}
	if hosts := r.Results(); len(hosts) == 0 || slices.ContainsFunc(hosts, func(h Host) bool { return h.State != Untouched }) {
		return r.Pin().Warnings
	}
	return append(slices.Clone(r.Pin().Warnings), "the tags selected no task for any host; check their spelling against the playbook")
}

// Cancelled reports whether a cancel was accepted.
func (r *Record) Cancelled() bool {
	return slices.ContainsFunc(r.Cancels, func(c *Cancel) bool { return c.Verdict.Accepts() })
}

// Result returns the launch's result in a word and, once it has closed, its exit code.
func (r *Record) Result() (word string, exitCode int) {
	switch {
	case r.Admission != nil && r.Admission.Refusal != "":
		return "refused", ExitRefused
	case r.Open() && (r.Pin() == nil || r.WaitsFor() != "" || len(r.OpenQuestions()) > 0):
		return "waiting", 0
	case r.Open():
		return "running", 0
	case r.Cancelled():
		return "cancelled", ExitInterrupted
	case r.Broken != "" || r.Pin() == nil:
		return "error", ExitError
	}
	for _, q := range r.Questions() {
		switch answer := q.Answer(); {
		case q.Of == OfStrategy: // which decides itself what a no means
		case answer == nil:
			return "expired", ExitRefused
		case !answer.Approve:
			return "rejected", ExitRefused
		}
	}
	plan, codes := r.planning(), map[int]bool{}
	for slice := 1; slice <= r.Pin().Slices; slice++ {
		state, report := r.stateOf(slice, plan)
		if state == Unknown {
			return "unknown", ExitUnreachable
		}
		codes[report.ExitCode] = true
		if !slices.ContainsFunc(r.Tries(slice, plan), func(a *Attempt) bool { return a.Fate == Ended }) {
			codes[ExitError] = true
		}
	}
	for _, code := range []int{ExitInterrupted, ExitError, ExitUnreachable, ExitFailed} { // in the order of a single run
		if codes[code] {
			return "failed", code
		}
	}
	switch delete(codes, 0); {
	case plan && !r.Pin().Plan && !r.nothingToApply(): // it ended before its apply
		return "failed", ExitError
	case len(codes) == 0:
		return "succeeded", 0
	case !r.Pin().Plan || !plan || r.planExit() != ExitChanges: // a code of a later release's
		return "failed", ExitError
	case len(r.Planned().Drifted) > 0:
		return "drifted", ExitChanges
	}
	return "planned", ExitChanges // it has only what may change a host, such as commands
}
