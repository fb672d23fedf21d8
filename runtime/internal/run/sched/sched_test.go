package sched

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/drover-run/drover/sdk/abi"
)

// scripted is a strategy that answers each report with a function.
type scripted struct {
	answer func(events []abi.HostEvent) error
	left   int
}

func (*scripted) Close() {}

func (s *scripted) Finished() bool { return s.left == 0 }

func (s *scripted) Report(events []abi.HostEvent) error {
	s.left -= len(events) - len(parkedIn(events))
	return s.answer(events)
}

func (s *scripted) run(b *Batch, walk func(*Host) abi.HostOutcome) error {
	s.left = len(b.hosts)
	return b.Run(context.Background(), func() (Strategy, error) { return s, nil }, walk)
}

func parkedIn(events []abi.HostEvent) (hosts []int) {
	for _, e := range events {
		if !e.Done {
			hosts = append(hosts, e.Host)
		}
	}
	return hosts
}

// greedy sends every host to the end at once, whatever the forks.
func greedy(b *Batch) *scripted {
	return &scripted{answer: func(events []abi.HostEvent) error {
		b.Advance(&abi.Advance{Hosts: parkedIn(events), Until: abi.UntilEnd})
		return nil
	}}
}

func steps(n int, each func(h *Host, i int)) func(*Host) abi.HostOutcome {
	return func(h *Host) abi.HostOutcome {
		for i := range n {
			if h.Enter(Stop{Step: Step("").Child(i)}) != nil {
				return abi.Ended
			}
			each(h, i)
		}
		return abi.OK
	}
}

func TestStepsSortInPlayOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	path := func() (indexes []int, step Step) {
		for range 1 + random.IntN(3) {
			n := []int{0, 1, 253, 254, 255, 256, 70_000}[random.IntN(7)]
			indexes, step = append(indexes, n), step.Child(n)
		}
		return indexes, step
	}
	for range 2000 {
		a, x := path()
		b, y := path()
		if got, want := strings.Compare(string(x), string(y)), slices.Compare(a, b); got != want || x >= "\xff" {
			t.Fatalf("%v against %v: steps compare as %d, want %d", a, b, got, want)
		}
	}
}

func TestLimitsHoldAgainstAGreedyStrategy(t *testing.T) {
	const hosts, forks, throttle = 40, 5, 2
	b := New(hosts, forks, Options{})
	var inAll, inThrottled, taken atomic.Int32
	err := greedy(b).run(b, func(h *Host) abi.HostOutcome {
		for i := range 30 {
			var limit Throttle
			if i == 7 {
				limit = Throttle{Task: "seven", Limit: throttle}
			}
			if err := h.Enter(Stop{Step: Step("").Child(i), Throttle: limit}); err != nil {
				t.Error(err)
			}
			if i == 7 && inThrottled.Add(1) > throttle {
				t.Error("the throttle was exceeded")
			}
			h.Idle(func() {})
			if inAll.Add(1) > forks {
				t.Error("the forks were exceeded")
			}
			taken.Add(1)
			inAll.Add(-1)
			if i == 7 {
				inThrottled.Add(-1)
			}
		}
		return abi.OK
	})
	if err != nil || taken.Load() != hosts*30 {
		t.Errorf("took %d steps with error %v, want %d", taken.Load(), err, hosts*30)
	}
}

func TestOneForkRunsHostsInOrder(t *testing.T) {
	b := New(3, 1, Options{})
	var order []int
	if err := greedy(b).run(b, steps(2, func(h *Host, _ int) { order = append(order, h.Index()) })); err != nil {
		t.Fatal(err)
	}
	if want := []int{0, 1, 2, 0, 1, 2}; !slices.Equal(order, want) {
		t.Errorf("got %v, want %v", order, want)
	}
}

func TestIdleFreesTheFork(t *testing.T) {
	b := New(4, 1, Options{})
	var all sync.WaitGroup
	all.Add(4)
	// No host returns until all are idle together, which one fork allows only if it is lent.
	if err := greedy(b).run(b, steps(1, func(h *Host, _ int) { h.Idle(func() { all.Done(); all.Wait() }) })); err != nil {
		t.Fatal(err)
	}
}

func TestAStrategysFaultLetsRunningStepsFinish(t *testing.T) {
	b, fault := New(2, 2, Options{}), errors.New("trapped")
	running := make(chan struct{})
	s := &scripted{answer: func([]abi.HostEvent) error {
		b.Advance(&abi.Advance{Hosts: []int{0}, Until: abi.UntilEnd})
		<-running
		return fault
	}}
	var taken []int
	err := s.run(b, steps(2, func(h *Host, i int) {
		close(running)
		for halted := false; !halted; runtime.Gosched() {
			b.mu.Lock()
			halted = b.halted
			b.mu.Unlock()
		}
		taken = append(taken, 10*i+h.Index())
	}))
	if !errors.Is(err, fault) || !slices.Equal(taken, []int{0}) {
		t.Errorf("took %v with error %v, want only the first step of host 0", taken, err)
	}
}

func TestWaitingIsNoStall(t *testing.T) {
	b := New(2, 2, Options{})
	s := &scripted{answer: func(events []abi.HostEvent) error {
		if hosts := parkedIn(events); hosts != nil {
			b.Await(func(context.Context) {}, func() error { b.Advance(&abi.Advance{Hosts: hosts, Until: abi.UntilOne}); return nil })
		}
		return nil
	}}
	var taken atomic.Int32
	if err := s.run(b, steps(3, func(*Host, int) { taken.Add(1) })); err != nil || taken.Load() != 6 {
		t.Errorf("took %d steps with error %v, want 6", taken.Load(), err)
	}
}

func TestFailReachesTheWalk(t *testing.T) {
	b := New(1, 1, Options{})
	s := &scripted{answer: func(events []abi.HostEvent) error { b.Fail(parkedIn(events), "unhealthy"); return nil }}
	var got error
	err := s.run(b, func(h *Host) abi.HostOutcome {
		got = h.Enter(Stop{Step: "a"})
		return abi.Failed
	})
	if failure, ok := errors.AsType[*Failure](got); err != nil || !ok || failure.Reason != "unhealthy" {
		t.Errorf("got %v and %v, want the failure alone", got, err)
	}
}

func TestHaltSparesOneStep(t *testing.T) {
	b := New(3, 1, Options{})
	var taken []int
	err := greedy(b).run(b, steps(2, func(h *Host, i int) {
		taken = append(taken, 10*i+h.Index())
		b.Halt(Step("").Child(0))
	}))
	if want := []int{0, 1, 2}; err != nil || !slices.Equal(taken, want) {
		t.Errorf("took %v with error %v, want %v", taken, err, want)
	}
}
