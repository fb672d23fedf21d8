package conform

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/sdk/abi"
)

// A fleet is the hosts of one trial of a strategy.
type fleet struct {
	name         string
	hosts, forks int
	answers      answers
	host         func(i int) member // nil if all are ordinary
}

// A member says how a host differs from one that takes three steps of a second.
type member struct {
	slower      time.Duration
	extraSteps  int
	mishap      abi.HostOutcome // of its second step
	rescued     bool            // a failure leads to a rescue
	noVariables bool
}

// every returns a fleet's host function, with m as every nth host from the first.
func every(n int, m member) func(int) member {
	return func(i int) member {
		if i%n == 0 {
			return m
		}
		return member{}
	}
}

var fleets = []fleet{
	{name: "an even fleet", hosts: 12, forks: 5},
	{name: "one host", hosts: 1, forks: 5},
	{name: "one fork", hosts: 4, forks: 1},
	{name: "a slow host", hosts: 12, forks: 50, host: every(11, member{slower: time.Hour})},
	{name: "the first host fails", hosts: 12, forks: 5, host: every(12, member{mishap: abi.Failed})},
	{name: "a later host fails", hosts: 12, forks: 5, host: func(i int) member { return every(12, member{mishap: abi.Failed})(i + 5) }},
	{name: "every host fails", hosts: 12, forks: 5, host: every(1, member{mishap: abi.Failed})},
	{name: "hosts are rescued", hosts: 12, forks: 5, host: every(2, member{mishap: abi.Failed, rescued: true})},
	{name: "hosts are unreachable", hosts: 12, forks: 5, host: every(3, member{mishap: abi.Unreachable})},
	{name: "hosts take different paths", hosts: 12, forks: 5, host: func(i int) member { return member{extraSteps: i % 4} }},
	{name: "some hosts have no task", hosts: 12, forks: 5, host: every(3, member{extraSteps: -ordinarySteps})},
	{name: "no host has a task", hosts: 3, forks: 5, host: every(1, member{extraSteps: -ordinarySteps})},
	{name: "hosts lack its variables", hosts: 12, forks: 5, host: every(2, member{noVariables: true})},
	{name: "the operator and the servers say no", hosts: 12, forks: 5, answers: refusing, host: every(2, member{rescued: true})},
	{name: "requests and programs fail", hosts: 12, forks: 5, answers: broken},
	{name: "500 hosts", hosts: 500, forks: 50, host: func(i int) member { return member{slower: time.Duration(i*37%100) * time.Second} }},
}

const ordinarySteps = 3

func (k *kit) strategyTrials(d *abi.Declaration, options value.Dict) iter.Seq[trial] {
	strategy := k.module.Strategy(d.Name)
	return func(yield func(trial) bool) {
		for _, f := range fleets {
			if !yield(trial{f.name, f.answers, func(ctx context.Context) error { return k.rollOut(ctx, strategy, options, f) }}) {
				return
			}
		}
	}
}

// A rollout is the real scheduler over a fleet, as a [hostfuncs.Scheduler].
type rollout struct {
	*sched.Batch
	fleet
	stage *stage
}

func (k *kit) rollOut(ctx context.Context, strategy *hostfuncs.Strategy, options value.Dict, f fleet) error {
	r := &rollout{sched.New(f.hosts, f.forks, sched.Options{Clock: k.stage.clock}), f, k.stage}
	defer context.AfterFunc(ctx, func() { r.Halt("") })()
	names := make([]string, f.hosts)
	for i := range names {
		names[i] = fmt.Sprint("host", i+1)
	}
	return r.Run(ctx, func() (sched.Strategy, error) {
		return strategy.Start(ctx, hostfuncs.Roster{Hosts: names, Forks: f.forks, Options: options}, r)
	}, func(h *sched.Host) abi.HostOutcome { return r.walk(ctx, h) })
}

func (r *rollout) member(i int) member {
	if r.host == nil {
		return member{}
	}
	return r.host(i)
}

func (r *rollout) walk(ctx context.Context, h *sched.Host) abi.HostOutcome {
	const body, rescue = sched.Step("\x01"), sched.Step("\x02")
	m := r.member(h.Index())
	step := func(at sched.Step, outcome abi.HostOutcome) abi.HostOutcome {
		err := h.Enter(at, sched.Throttle{})
		if _, failed := errors.AsType[*sched.Failure](err); failed {
			h.Note(abi.Failed, 0)
			return abi.Failed
		}
		if err != nil || r.stage.clock.Sleep(ctx, time.Second+m.slower) != nil {
			return abi.Ended
		}
		r.stage.engaged = true
		h.Note(outcome, time.Second+m.slower)
		return outcome
	}
	for i := range ordinarySteps + m.extraSteps {
		outcome := [...]abi.HostOutcome{abi.OK, abi.Changed, abi.Skipped}[i%3]
		if i == 1 && m.mishap != "" {
			outcome = m.mishap
		}
		switch got := step(body.Child(i), outcome); {
		case got == abi.Failed && m.rescued:
			return step(rescue, abi.OK)
		case got == abi.Failed || got == abi.Unreachable || got == abi.Ended:
			return got
		}
	}
	return abi.OK
}

func (r *rollout) Stop(reason string) {
	if r.host == nil && r.answers == willing {
		r.stage.note("it stopped a rollout in which nothing went wrong: %.200q", reason)
	}
	r.Halt("")
}

func (*rollout) Status(string) {}

func (r *rollout) Variables(host int) (hostfuncs.Variables, error) {
	if r.member(host).noVariables {
		return variables{}, nil
	}
	return variables{1 + host%3}, nil
}

func (r *rollout) Sleep(ctx context.Context, d time.Duration) error { return r.stage.wait(ctx, d) }

func (r *rollout) Ask(ctx context.Context, _, _ string) (bool, error) {
	var op abi.Ask
	err := r.stage.Perform(ctx, &op)
	return op.Approved, err
}
