package conform

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

// A fleet is the hosts of one trial of a strategy.
type fleet struct {
	name         string
	hosts, forks int
	answers      answers
	host         func(i int) member // nil if all are ordinary
	batches      int                // how many such fleets go through the play, if not one
	resumed      bool               // each host had finished its first step
	halts        bool               // the first failure halts the batch
}

// A member says how a host differs from one that takes three steps of a second.
type member struct {
	slower      time.Duration
	extraSteps  int
	mishap      abi.HostOutcome // of its second step
	rescued     bool            // a failure leads to a rescue
	noVariables bool
	recovers    bool            // from its mishap, if it is held and tried again
	handlers    abi.HostOutcome // of each that the strategy runs; changed if empty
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
	{name: "hosts come back when tried again", hosts: 12, forks: 5, host: every(3, member{mishap: abi.Unreachable, recovers: true})},
	{name: "a handler fails", hosts: 12, forks: 5, host: func(i int) member { return every(12, member{handlers: abi.Failed})(i + 5) }},
	{name: "handlers find hosts unreachable", hosts: 12, forks: 5, host: every(2, member{handlers: abi.Unreachable})},
	{name: "the play halts at a failure", hosts: 12, forks: 5, halts: true, host: func(i int) member { return every(12, member{mishap: abi.Failed})(i + 5) }},
	{name: "three batches", hosts: 4, forks: 5, batches: 3},
	{name: "a resumed run", hosts: 12, forks: 5, resumed: true},
	{name: "500 hosts", hosts: 500, forks: 50, host: func(i int) member { return member{slower: time.Duration(i*37%100) * time.Second} }},
}

const ordinarySteps, mostTaskNames = 3, 64

func (k *kit) strategyTrials(d *abi.Declaration, options value.Dict) iter.Seq[trial] {
	strategy := k.module.Strategy(d.Name)
	names := textsAmong(options)
	// A name may be written in the strategy's code, so the play gains each that it turns out to lack.
	run := func(ctx context.Context, f fleet) error {
		for {
			err := k.rollOut(ctx, strategy, options, outlineFor(names), f)
			missing, ok := errors.AsType[hostfuncs.MissingTask](err)
			if !ok || len(names) >= mostTaskNames {
				return err
			}
			names = append(names, missing.Name)
		}
	}
	return func(yield func(trial) bool) {
		all := fleets
		if d.Vets {
			all = append([]fleet{{name: "no hosts, to vet its options", forks: 5}}, all...)
		}
		for _, f := range all {
			if !yield(trial{f.name, f.answers, func(ctx context.Context) error { return run(ctx, f) }}) {
				return
			}
		}
	}
}

func (k *kit) rollOut(ctx context.Context, strategy *hostfuncs.Strategy, options value.Dict, outline []abi.StepInfo, f fleet) error {
	r := &rollout{fleet: f, stage: k.stage, marks: map[int]string{}, outline: outline}
	batches := max(1, f.batches)
	for ; r.before < batches && !r.stopped; r.before++ {
		roster := hostfuncs.Roster{
			Forks: f.forks, Options: options, Resumed: f.resumed,
			Batch: r.before + 1, Batches: batches, Earlier: r.before * f.hosts, Later: (batches - r.before - 1) * f.hosts,
		}
		for i := range f.hosts {
			roster.Hosts = append(roster.Hosts, r.name(i))
		}
		if err := r.runBatch(ctx, strategy, roster); err != nil {
			return err
		}
	}
	return nil
}
