package sdktest

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/drover-run/drover/sdk/abi"
)

// A Fleet is the hosts that a strategy takes through a play.
type Fleet struct {
	Members []Member
	Steps   int  // in the play; 1 if zero
	Forks   int  // no limit if zero
	Check   bool // the play is a check
}

// A Member is one host of a [Fleet].
type Member struct {
	Name             string
	Takes            time.Duration // for each step; a second if zero
	FailsAt          int           // a step, from 1
	Variables, Facts abi.Dict
}

// A Rollout is what a strategy did with a [Fleet].
type Rollout struct {
	Began      map[string]time.Duration   // when each host took its first step
	Outcomes   map[string]abi.HostOutcome // of those that are done
	MostAtOnce int
	Stopped    string // the reason, if it stopped the run
}

// Strategy runs a play to its end. An error is the strategy's own, or a rule that it broke.
func (h *Host) Strategy(name string, options abi.Dict, f Fleet) (Rollout, error) {
	c := h.begin()
	defer c.end()
	f.Steps, f.Forks = cmp.Or(f.Steps, 1), cmp.Or(f.Forks, len(f.Members))
	r := &rollout{call: c, Fleet: f, hosts: make([]host, len(f.Members))}
	r.Began, r.Outcomes, c.rollout = map[string]time.Duration{}, map[string]abi.HostOutcome{}, r

	start, first := &abi.RunStrategy{Forks: f.Forks, Check: f.Check}, new(abi.Report)
	d, err := c.bind(abi.Strategy, name, options, &start.Args)
	if err != nil {
		return Rollout{}, err
	}
	for i, m := range f.Members {
		start.Hosts = append(start.Hosts, cmp.Or(m.Name, fmt.Sprint("host", i+1)))
		r.hosts[i] = host{name: start.Hosts[i], parked: true}
		first.Events = append(first.Events, abi.HostEvent{Host: i, Step: step(0)})
	}
	c.after(0, func() { c.send(first) })
	start.Plugin = d.Name
	if err := c.run(start); err != nil {
		return r.Rollout, err
	}
	if left := len(r.hosts) - len(r.Outcomes); left > 0 && !r.stopped && c.finish.Err == nil {
		return r.Rollout, fmt.Errorf("the strategy finished with %d hosts not done", left)
	}
	return r.Rollout, c.finish.Err
}

type rollout struct {
	*call
	Fleet
	Rollout
	hosts   []host
	queue   []int // advanced, and waiting for a fork
	running int
	stopped bool
}

type host struct {
	name   string
	next   int // step
	until  []byte
	parked bool
	took   time.Duration // since it was advanced
}

func step(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }

var errNoStrategy = errors.New("only a strategy may advance, fail, stop or query hosts")

func (r *rollout) obey(m abi.Named) error {
	if r == nil {
		return errNoStrategy
	}
	switch m := m.(type) {
	case *abi.Stop:
		r.stopped, r.Stopped = true, m.Reason
	case *abi.Fail:
		return r.release(m.Hosts, func(i int) { r.after(0, func() { r.report(i, true, abi.Failed) }) })
	case *abi.Advance:
		return r.release(m.Hosts, func(i int) {
			r.hosts[i].until = map[abi.Until][]byte{abi.UntilStep: m.Step, abi.UntilEnd: step(r.Steps)}[m.Until]
			r.queue = append(r.queue, i)
			r.dispatch()
		})
	}
	return nil
}

func (r *rollout) release(hosts []int, then func(i int)) error {
	for _, i := range hosts {
		if i < 0 || i >= len(r.hosts) || !r.hosts[i].parked {
			return fmt.Errorf("the strategy dispatched host %d, which is not parked", i)
		}
		r.hosts[i].parked, r.hosts[i].took = false, 0
		then(i)
	}
	return nil
}

// dispatch gives free forks to the hosts that have waited longest.
func (r *rollout) dispatch() {
	for ; len(r.queue) > 0 && r.running < r.Forks && !r.stopped; r.queue = r.queue[1:] {
		i := r.queue[0]
		h, takes := &r.hosts[i], cmp.Or(r.Members[i].Takes, time.Second)
		if h.next == 0 {
			r.Began[h.name] = r.Elapsed
		}
		r.running++
		r.MostAtOnce = max(r.MostAtOnce, r.running)
		h.took += takes
		r.after(takes, func() { r.stepped(i) })
	}
}

func (r *rollout) stepped(i int) {
	h := &r.hosts[i]
	r.running--
	switch h.next++; {
	case h.next == r.Members[i].FailsAt:
		r.report(i, true, abi.Failed)
	case h.next < r.Steps && bytes.Compare(step(h.next), h.until) < 0:
		r.queue = append(r.queue, i)
	default:
		r.report(i, h.next == r.Steps, abi.OK)
	}
	r.dispatch()
}

func (r *rollout) report(i int, done bool, outcome abi.HostOutcome) {
	h := &r.hosts[i]
	e := abi.HostEvent{Host: i, Done: done, Outcome: outcome, Millis: int(h.took.Milliseconds())}
	if h.parked = !done; done {
		r.Outcomes[h.name] = outcome
	} else {
		e.Step = step(h.next)
	}
	r.send(&abi.Report{Events: []abi.HostEvent{e}})
}

func (r *rollout) query(op *abi.Query) error {
	if r == nil {
		return errNoStrategy
	}
	for _, i := range op.Hosts {
		if i < 0 || i >= len(r.hosts) {
			r.fail(fmt.Errorf("the strategy asked about host %d, in a batch of %d", i, len(r.hosts)))
			return r.fault
		}
		op.Answers = append(op.Answers, abi.Answer{Values: pick(r.Members[i].Variables, op.Names), FactValues: pick(r.Members[i].Facts, op.Facts)})
	}
	return nil
}
