package sdktest

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/drover-run/drover/sdk/abi"
)

// A rollout is one batch of a fleet on its way.
type rollout struct {
	*call
	Fleet
	*Rollout
	earlier int // hosts of the batches before it
	hosts   []host
	queue   []int // advanced, and waiting for a fork
	running int
	done    int
	stopped bool
}

type host struct {
	*Member
	next         int // step
	goal         *abi.Advance
	parked, done bool
	mishap       abi.HostOutcome // for which it is held
	mishaps      int
	took         time.Duration // since it was advanced
}

func step(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }

// member returns the host of any batch by the strategy's index for it.
func (r *rollout) member(i int) *Member {
	switch {
	case i < len(r.hosts):
		i += r.earlier
	case i < len(r.hosts)+r.earlier:
		i -= len(r.hosts)
	}
	return &r.Members[i]
}

func (r *rollout) describe(n int) *abi.StepInfo {
	info := &abi.StepInfo{Step: step(n), Name: fmt.Sprint("task ", n+1), Section: abi.SectionTasks}
	if n < len(r.Tasks) {
		info.Name, info.Tags = r.Tasks[n].Name, r.Tasks[n].Tags
	}
	return info
}

func (r *rollout) advance(m *abi.Advance) error {
	named := m.Until == abi.UntilTask || m.Until == abi.UntilTag
	if named && !slices.ContainsFunc(r.outline(), func(s abi.StepInfo) bool { return m.Names(&s) }) {
		return fmt.Errorf("the strategy advanced hosts to the %s %q, which the fleet's Tasks do not have", m.Until, m.Name)
	}
	return r.release(m.Hosts, func(i int, h *host) {
		retried := h.mishap != ""
		if h.goal, h.mishap = m, ""; !retried && (named || m.Until == abi.UntilCaughtUp) && r.arrived(h) {
			r.after(0, func() { r.report(i, false, "") })
			return
		}
		r.queue = append(r.queue, i)
		r.dispatch()
	})
}

// arrived reports whether h is to park before its next step.
func (r *rollout) arrived(h *host) bool {
	switch h.goal.Until {
	case abi.UntilEnd:
		return false
	case abi.UntilStep:
		return bytes.Compare(step(h.next), h.goal.Step) >= 0
	case abi.UntilTask, abi.UntilTag:
		return h.goal.Names(r.describe(h.next))
	case abi.UntilCaughtUp:
		return !r.replays(h)
	}
	return true
}

func (r *rollout) replays(h *host) bool {
	return r.Resumes != nil && h.next < r.Resumes.Finished[h.Name]
}

func (r *rollout) failHosts(hosts []int) error {
	return r.release(hosts, func(i int, h *host) {
		r.after(0, func() { r.report(i, true, cmp.Or(h.mishap, abi.Failed)) })
	})
}

func (r *rollout) drop(hosts []int) error {
	return r.failHosts(slices.DeleteFunc(hosts, func(i int) bool {
		done := i >= 0 && i < len(r.hosts) && r.hosts[i].done
		if done {
			r.Outcomes[r.hosts[i].Name] = abi.Failed
		}
		return done
	}))
}

func (r *rollout) release(hosts []int, then func(i int, h *host)) error {
	for _, i := range hosts {
		if i < 0 || i >= len(r.hosts) || !r.hosts[i].parked {
			return fmt.Errorf("the strategy dispatched host %d, which is not parked", i)
		}
		r.hosts[i].parked, r.hosts[i].took = false, 0
		then(i, &r.hosts[i])
	}
	return nil
}

// dispatch gives free forks to the hosts that have waited longest.
func (r *rollout) dispatch() {
	for ; len(r.queue) > 0 && r.running < r.Forks && !r.stopped; r.queue = r.queue[1:] {
		i := r.queue[0]
		h, takes := &r.hosts[i], cmp.Or(r.hosts[i].Takes, time.Second)
		if _, begun := r.Began[h.Name]; r.replays(h) {
			takes = 0
		} else if !begun {
			r.Began[h.Name] = r.Elapsed
		}
		r.running++
		r.MostAtOnce = max(r.MostAtOnce, r.running)
		h.took += takes
		r.after(takes, func() {
			r.running--
			r.stepped(i, h)
			r.dispatch()
		})
	}
}

func (r *rollout) stepped(i int, h *host) {
	mishap := map[int]abi.HostOutcome{h.FailsAt: abi.Failed, h.UnreachableAt: abi.Unreachable}[h.next+1]
	if mishap != "" && !r.replays(h) && (h.RecoversAfter == 0 || h.mishaps < h.RecoversAfter) {
		if h.mishaps++; mishap == abi.Failed && h.goal.HoldFailed || mishap == abi.Unreachable && h.goal.HoldUnreachable {
			h.mishap = mishap
		}
		r.report(i, h.mishap == "", mishap)
		return
	}
	h.next++
	if r.Finished[h.Name] = h.next; h.next < r.Steps && !r.arrived(h) {
		r.queue = append(r.queue, i)
	} else {
		r.report(i, h.next == r.Steps, abi.OK)
	}
}

func (r *rollout) report(i int, done bool, outcome abi.HostOutcome) {
	h := &r.hosts[i]
	e := abi.HostEvent{Host: i, Done: done, Outcome: outcome, Millis: int(h.took.Milliseconds())}
	if h.parked, h.done = !done, done; done {
		r.Outcomes[h.Name] = outcome
		r.done++
	} else {
		e.Step, e.Held = step(h.next), h.mishap != ""
	}
	r.send(&abi.Report{Events: []abi.HostEvent{e}})
}
