package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

var shared = sync.OnceValues(func() (*Store, error) { return Open(Options{}) })

func builtins(t testing.TB) *Store {
	t.Helper()
	s, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// A target answers every batch with its error.
type target struct{ err error }

func (t target) Do(context.Context, ...transport.Op) error { return t.err }
func (target) Reset(context.Context) error                 { return nil }
func (target) Becomes() bool                               { return false }
func (target) Windows() bool                               { return false }
func (target) Connection() string                          { return "local" }

func TestNames(t *testing.T) {
	s := builtins(t)
	for name, want := range map[string]bool{
		"ping": true, "ansible.builtin.ping": true, "ansible.legacy.ping": true,
		"acme.tools.ping": false, "linear": false, "": false,
	} {
		if a, ok := s.Action(name); ok != want || ok && a.Declaration().Name != "ansible.builtin.ping" {
			t.Errorf("Action(%q): found %v, want %v", name, ok, want)
		}
	}
}

func TestPing(t *testing.T) {
	ping, _ := builtins(t).Action("ping")
	var calls sync.WaitGroup
	for i := range 200 {
		calls.Go(func() {
			got, err := ping.Run(t.Context(), hostfuncs.Task{Args: value.DictOf("data", i), Target: target{}})
			if want := value.DictOf("ping", fmt.Sprint(i), "changed", false); err != nil || !value.Equal(got, want) {
				t.Errorf("got %s, %v; want %s", value.Repr(got), err, value.Repr(want))
			}
		})
	}
	calls.Wait()

	down := &transport.UnreachableError{Cause: errors.New("no route")}
	if _, err := ping.Run(t.Context(), hostfuncs.Task{Target: target{down}}); !errors.Is(err, down) {
		t.Errorf("with the target down: %v", err)
	}
	got, err := ping.Run(t.Context(), hostfuncs.Task{Args: value.DictOf("data", "crash"), Target: target{}})
	if err != nil || got.At("failed") != true || got.At("msg") != "boom" {
		t.Errorf("crash gave %s, %v", value.Repr(got), err)
	}
}

// A fleet is a scheduler whose hosts each have their own steps, one letter each.
// It moves one host at a time, the one that was advanced first.
type fleet struct {
	hostfuncs.Scheduler
	steps  []string
	queue  []move
	orders []string
}

type move struct {
	host  int
	until string
}

func (f *fleet) Advance(m *abi.Advance) {
	until, shown := string(m.Step), string(m.Step)
	if m.Until == abi.UntilEnd {
		until, shown = "\xff", "end"
	}
	f.orders = append(f.orders, fmt.Sprint(m.Hosts)+shown)
	for _, host := range m.Hosts {
		f.queue = append(f.queue, move{host, until})
	}
}

func (f *fleet) event(host int) abi.HostEvent {
	if f.steps[host] == "" {
		return abi.HostEvent{Host: host, Done: true, Outcome: abi.OK}
	}
	return abi.HostEvent{Host: host, Step: []byte(f.steps[host][:1])}
}

func (f *fleet) run(t testing.TB, name string, forks int) {
	t.Helper()
	strategy, _ := builtins(t).Strategy(name)
	r, err := strategy.Start(t.Context(), hostfuncs.Roster{Hosts: make([]string, len(f.steps)), Forks: forks}, f)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var events []abi.HostEvent
	for host := range f.steps {
		events = append(events, f.event(host))
	}
	for err = r.Report(events); err == nil && len(f.queue) > 0; f.queue = f.queue[1:] {
		m := f.queue[0]
		rest := f.steps[m.host][1:]
		for rest != "" && rest[:1] < m.until {
			rest = rest[1:]
		}
		f.steps[m.host] = rest
		err = r.Report([]abi.HostEvent{f.event(m.host)})
	}
	if err != nil || !r.Finished() {
		t.Fatalf("finished %v, error %v", r.Finished(), err)
	}
}

func TestStrategies(t *testing.T) {
	for name, tc := range map[string]struct{ strategy, steps, orders string }{
		"linear moves in lockstep":          {"linear", "ab,ab,ab", "[0 1 2] [0 1 2]"},
		"linear sends a lone host to end":   {"linear", "abc", "[0]end"},
		"linear frees the last survivor":    {"linear", "a,abcd", "[0 1] [1]end"},
		"linear lets a straggler catch up":  {"linear", "abcdz,az,az", "[0 1 2] [0]z [0 1 2]"},
		"linear runs diverged in order":     {"linear", "cz,bz,cz,bz", "[1 3] [0 2] [0 1 2 3]"},
		"linear with nothing to do":         {"linear", ",", ""},
		"free ignores forks":                {"free", "ab,ab,ab", "[0 1 2]end"},
		"host_pinned refills a slot":        {"host_pinned", "ab,ab,ab,ab", "[0 1]end [2]end [3]end"},
		"host_pinned passes over done ones": {"host_pinned", ",a,,a,a", "[1 3]end [4]end"},
	} {
		f := &fleet{steps: strings.Split(tc.steps, ",")}
		f.run(t, tc.strategy, 2)
		if got := strings.Join(f.orders, " "); got != tc.orders {
			t.Errorf("%s: got %q, want %q", name, got, tc.orders)
		}
	}
}

func BenchmarkLinearEvent(b *testing.B) {
	const hosts, steps = 10_000, "abcdefghij"
	for b.Loop() {
		f := &fleet{steps: strings.Split(strings.Repeat(","+steps, hosts)[1:], ",")}
		f.run(b, "linear", 50)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*hosts*len(steps)), "ns/event")
}

func BenchmarkPing(b *testing.B) {
	ping, _ := builtins(b).Action("ping")
	for b.Loop() {
		if _, err := ping.Run(b.Context(), hostfuncs.Task{Target: target{}}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkStartUp(b *testing.B) {
	for b.Loop() {
		s, err := Open(Options{})
		if err != nil {
			b.Fatal(err)
		}
		s.core.Preload(abi.Strategy)
		s.Close()
	}
}
