package hostfuncs

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

// A script is a scheduler whose hosts are done as soon as they move. Hosts with
// an even index have a rack, and the operator approves all but "c".
type script struct {
	Scheduler
	calls   []string
	events  []abi.HostEvent
	awaited []func() error
}

func (s *script) note(format string, args ...any) {
	s.calls = append(s.calls, fmt.Sprintf(format, args...))
}

func (s *script) end(hosts []int) {
	for _, host := range hosts {
		s.events = append(s.events, abi.HostEvent{Host: host, Done: true})
	}
}

func (s *script) Advance(m *abi.Advance) {
	s.note("advance %v", m.Hosts)
	s.end(m.Hosts)
}

func (s *script) Fail(hosts []int, reason string) {
	s.note("fail %v %s", hosts, reason)
	s.end(hosts)
}

func (s *script) Stop(reason string, _ bool) { s.note("stop %s", reason) }
func (s *script) Status(text string)         { s.note("status %s", text) }

func (s *script) Standing(host int) abi.Standing { return abi.Standing{Name: fmt.Sprint("h", host)} }

func (s *script) Variables(host int) (Variables, error) {
	if host%2 == 1 {
		return &machine{}, nil
	}
	return &machine{variables: value.DictOf("rack", host+1)}, nil
}

func (s *script) Await(work func(context.Context), resume func() error) {
	s.awaited = append(s.awaited, func() error {
		work(context.Background())
		return resume()
	})
}

func (s *script) Sleep(_ context.Context, d time.Duration) error {
	s.note("sleep %v", d)
	return nil
}

func (s *script) Ask(_ context.Context, name, _ string) (bool, error) {
	s.note("ask %s", name)
	return name != "c", nil
}

func (s *script) roll(t *testing.T, strategy *Strategy, b Roster) error {
	r, err := strategy.Start(t.Context(), b, s)
	if err != nil {
		return err
	}
	defer r.Close()
	for host := range b.Hosts {
		s.events = append(s.events, abi.HostEvent{Host: host, Step: []byte{1}})
	}
	for err == nil && !r.Finished() {
		if events := s.events; len(events) > 0 {
			s.events = nil
			err = r.Report(events)
		} else {
			next := s.awaited[0]
			s.awaited = s.awaited[1:]
			err = next()
		}
	}
	return err
}

func TestHostileStrategies(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ report, cause string }{
		"stalls":           {``, "it stalled: 2 of 2 hosts are parked, such as a"},
		"stalls later":     {`if (!sink++) advance(0, "end")`, "it stalled: 1 of 2 hosts are parked, such as b"},
		"never finishes":   {`if (!sink++) advance(0, "end"), advance(1, "end")`, "every host is done"},
		"dispatches twice": {`advance(0, "one"), advance(0, "one")`, "it dispatched a, which is not parked"},
		"succeeds early":   {`advance(0, "end"), finish()`, "it finished with 2 of 2 hosts not done"},
		"invents a host":   {`advance(2, "end")`, "it named host 2, in a batch of 2"},
		"goes nowhere":     {`advance(0, "step")`, "not one, end, caught_up, step with a step"},
		"touches a target": {`begin(1, "exec", 0), send()`, "not for its kind"},
		"traps":            {`__builtin_trap()`, "it crashed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			err := (&script{}).roll(t, cGuest(t, "REPORT="+tc.report).Strategy("bad"), Roster{Hosts: []string{"a", "b"}})
			wantError(t, err, "the strategy bad failed", tc.cause)
		})
	}
}

func TestAStrategyRunsARollout(t *testing.T) {
	t.Parallel()
	g := goGuest(t, abi.Grants{Variables: []string{"rack", "ansible_password"}})
	s, roster := &script{}, Roster{Hosts: []string{"a", "b", "c", "d"}}
	err := s.roll(t, g.Strategy("canary"), roster)
	const want = "status a in 1; advance [0]; sleep 1m0s; ask a; fail [1] no rack; sleep 1m0s; ask b; " +
		"status c in 3; advance [2]; sleep 1m0s; ask c; stop not approved"
	if got := strings.Join(s.calls, "; "); err != nil || got != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
	for options, cause := range map[[2]string]string{
		{"by", "zone"}:             `variables = ["rack", "ansible_password", "zone"]`,
		{"by", "ansible_password"}: "a strategy sees no credentials",
		{"buy", "zone"}:            `did you mean "by"?`,
	} {
		roster.Options = value.DictOf(options[0], options[1])
		wantError(t, (&script{}).roll(t, g.Strategy("canary"), roster), cause)
	}
}
