package sdktest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/drover-run/drover/sdk/abi"
)

// A Fleet is the hosts that a strategy takes through a play.
type Fleet struct {
	Members []Member
	Steps   int    // in the play; as many as Tasks if zero, and at least 1
	Tasks   []Task // describe the first steps
	Forks   int    // no limit if zero
	Serial  int    // hosts in a batch; all if zero
	Check   bool   // the play is a check
	// Handlers are the play's, by name. Each takes a second. A nil one changes its host.
	Handlers map[string]func(host string) abi.Handled
	// Resumes makes the run go on from an earlier one, with its state, marks and finished steps.
	Resumes *Rollout
}

// A Task is one step of a [Fleet]'s play.
type Task struct {
	Name string
	Tags []string
}

// A Member is one host of a [Fleet].
type Member struct {
	Name             string
	Takes            time.Duration // for each step; a second if zero
	FailsAt          int           // a step, from 1
	UnreachableAt    int           // likewise
	RecoversAfter    int           // how many tries go wrong there; all if zero
	Variables, Facts abi.Dict
}

// A Rollout is what a strategy did with a [Fleet].
type Rollout struct {
	Began      map[string]time.Duration   // when each host took its first step
	Outcomes   map[string]abi.HostOutcome // of those that are done
	Finished   map[string]int             // how many steps each has got through
	MostAtOnce int
	Stopped    string // the reason, if it stopped the run
	RolledBack bool   // it said so when it stopped

	Handled   []string // each as "Drain web1", in order
	Decisions []string // each as "wave: number 1 [web1 web2]"
	Marks     map[string]string
	State     map[string]any // what it has remembered
}

// Strategy runs a play to its end. An error is the strategy's own, or a rule that it broke.
func (h *Host) Strategy(name string, options abi.Dict, f Fleet) (Rollout, error) {
	f.Members = slices.Clone(f.Members)
	for i := range f.Members {
		f.Members[i].Name = cmp.Or(f.Members[i].Name, fmt.Sprint("host", i+1))
	}
	all := max(1, len(f.Members))
	f.Steps, f.Forks, f.Serial = cmp.Or(f.Steps, len(f.Tasks), 1), cmp.Or(f.Forks, all), cmp.Or(f.Serial, all)
	whole := &Rollout{
		Began: map[string]time.Duration{}, Outcomes: map[string]abi.HostOutcome{}, Finished: map[string]int{},
		Marks: map[string]string{}, State: map[string]any{},
	}
	if f.Resumes != nil {
		maps.Copy(whole.Marks, f.Resumes.Marks)
		maps.Copy(whole.State, f.Resumes.State)
	}
	for earlier := 0; earlier < all; earlier += f.Serial {
		r := &rollout{Fleet: f, Rollout: whole, earlier: earlier, hosts: make([]host, min(f.Serial, len(f.Members)-earlier))}
		if err := h.batch(name, options, r); err != nil || r.stopped {
			return *whole, err
		}
	}
	return *whole, nil
}

func (h *Host) batch(name string, options abi.Dict, r *rollout) error {
	c := h.begin()
	defer c.end()
	r.call, c.rollout = c, r
	start := &abi.RunStrategy{
		Forks: r.Forks, Check: r.Check, Resumed: r.Resumes != nil,
		Batch: 1 + r.earlier/r.Serial, Batches: (len(r.Members) + r.Serial - 1) / r.Serial,
		Earlier: r.earlier, Later: len(r.Members) - r.earlier - len(r.hosts),
	}
	d, err := c.bind(abi.Strategy, name, options, &start.Args)
	if err != nil {
		return err
	}
	first := new(abi.Report)
	for i := range r.hosts {
		r.hosts[i] = host{Member: r.member(i), parked: true}
		start.Hosts = append(start.Hosts, r.hosts[i].Name)
		first.Events = append(first.Events, abi.HostEvent{Host: i, Step: step(0)})
	}
	c.after(0, func() { c.send(first) })
	start.Plugin = d.Name
	if err := c.run(start); err != nil {
		return err
	}
	if left := len(r.hosts) - r.done; left > 0 && !r.stopped && c.finish.Err == nil {
		return fmt.Errorf("the strategy finished with %d hosts not done", left)
	}
	return c.finish.Err
}
