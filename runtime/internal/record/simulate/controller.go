package simulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
)

// This file answers what a strategy asks of the controller.

var errUnscripted = errors.New("the simulation has no answer for it")

// Now returns the virtual time.
func (s *Simulation) Now() time.Time { return s.start.Add(s.clock.Elapsed()) }

// Grant leaves a module the grants that it has in a real run.
func (*Simulation) Grant(_, _ string, held bool) bool { return held }

// Perform answers an operation from the scenario.
func (s *Simulation) Perform(ctx context.Context, op abi.Op) error {
	switch op := op.(type) {
	case *abi.Sleep:
		return s.clock.Sleep(ctx, op.For)
	case *abi.Ask:
		return s.ask(ctx, op)
	case *abi.HTTP:
		return s.request(ctx, op)
	case *abi.Run:
		return s.runProgram(ctx, op)
	}
	return errUnscripted
}

func (s *Simulation) ask(ctx context.Context, op *abi.Ask) error {
	r, found := choose(s.scenario.Asks, func(r *askRule) bool { return r.Name.matches(op.Name) })
	if !found {
		s.report.note(fmt.Sprintf("the question %q has no answer, which means no; --approve %[1]q says yes", op.Name), "")
		return nil
	}
	op.Approved = r.Approve
	return s.clock.Sleep(ctx, r.Time.or(0))
}

func (s *Simulation) request(ctx context.Context, op *abi.HTTP) error {
	r, found := choose(s.scenario.HTTP, func(r *httpRule) bool { return r.URL.matches(op.URL) })
	if !found {
		address, _, _ := strings.Cut(op.URL, "?") // a query may hold a token
		s.report.note(fmt.Sprintf("a request to %.200q has no answer, so it failed; --http 200 gives one", address), "")
		return errUnscripted
	}
	if err := s.wait(ctx, r.Time.or(0), cmp.Or(op.Timeout, abi.HTTPTimeout)); err != nil {
		return err
	}
	if r.Error != "" {
		return errors.New(r.Error)
	}
	op.Status, op.Data = cmp.Or(r.Status, http.StatusOK), r.Body
	return nil
}

func (s *Simulation) runProgram(ctx context.Context, op *abi.Run) error {
	r, found := choose(s.scenario.Runs, func(r *runRule) bool { return r.Command.matches(strings.Join(op.Argv, " ")) })
	if !found {
		s.report.note(fmt.Sprintf("the program %.200q has no answer, so it failed; a [[run]] in --scenario gives one", op.Argv[0]), "")
		return errUnscripted
	}
	op.Status, op.Stdout = r.Status, r.Stdout
	return s.wait(ctx, r.Time.or(0), op.Timeout)
}

// wait takes an operation's time. A limit of zero is none.
func (s *Simulation) wait(ctx context.Context, d, limit time.Duration) error {
	if limit > 0 && d > limit {
		return cmp.Or[error](s.clock.Sleep(ctx, limit), abi.ErrTimeout)
	}
	return s.clock.Sleep(ctx, d)
}

// choose returns the last rule that matches and has a use left.
func choose[R interface{ use(string) bool }](rules []R, matches func(R) bool) (chosen R, found bool) {
	for _, r := range slices.Backward(rules) {
		if matches(r) && r.use("") {
			return r, true
		}
	}
	return chosen, false
}
