package sdktest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/drover-run/drover/sdk/abi"
)

// This file answers a strategy's messages.

var errNoStrategy = errors.New("only a strategy may steer or query hosts")

func (r *rollout) obey(m abi.Named) error {
	if r == nil {
		return errNoStrategy
	}
	switch m := m.(type) {
	case *abi.Stop:
		r.stopped, r.Stopped, r.RolledBack = true, m.Reason, m.RolledBack
	case *abi.Fail:
		return r.failHosts(m.Hosts)
	case *abi.Drop:
		return r.drop(m.Hosts)
	case *abi.Advance:
		return r.advance(m)
	case *abi.Mark:
		return r.each(m.Hosts, func(_ int, member *Member) { r.Marks[member.Name] = m.As })
	case *abi.Decide:
		var names []string
		err := r.each(m.Hosts, func(_ int, member *Member) { names = append(names, member.Name) })
		r.Decisions = append(r.Decisions, fmt.Sprintf("%s: %s %v", m.Kind, m.Text, names))
		return err
	case *abi.Remember:
		for _, pair := range m.Values {
			r.State[fmt.Sprint(pair.Key)] = pair.Value
		}
		maps.DeleteFunc(r.State, func(_ string, v any) bool { return v == nil })
	}
	return nil
}

func (r *rollout) answer(op abi.Op) error {
	if r == nil {
		return errNoStrategy
	}
	switch op := op.(type) {
	case *abi.Query:
		return r.each(op.Hosts, func(_ int, m *Member) {
			op.Answers = append(op.Answers, abi.Answer{Values: pick(m.Variables, op.Names), FactValues: pick(m.Facts, op.Facts)})
		})
	case *abi.Survey:
		return r.each(op.Hosts, func(i int, m *Member) {
			s := abi.Standing{Name: m.Name, Mark: r.Marks[m.Name]}
			if i < len(r.hosts) && r.hosts[i].parked {
				s.Next = r.describe(r.hosts[i].next)
			}
			op.Standings = append(op.Standings, s)
		})
	case *abi.Outline:
		op.Steps = r.outline()
	case *abi.Recall:
		for _, key := range op.Keys {
			if v, kept := r.State[key]; kept {
				op.Values = append(op.Values, abi.Pair{Key: key, Value: v})
			}
		}
	case *abi.RunHandler:
		return r.runHandler(op)
	}
	return nil
}

// each ends the call if one of hosts is none of the play's.
func (r *rollout) each(hosts []int, do func(i int, m *Member)) error {
	for _, i := range hosts {
		if i < 0 || i >= len(r.Members) {
			r.fail(fmt.Errorf("the strategy asked about host %d, in a play of %d", i, len(r.Members)))
			return r.fault
		}
		do(i, r.member(i))
	}
	return nil
}

func (r *rollout) outline() (steps []abi.StepInfo) {
	for n := range r.Steps {
		steps = append(steps, *r.describe(n))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Handlers)) {
		steps = append(steps, abi.StepInfo{Name: name, Section: abi.SectionHandlers})
	}
	return steps
}

func (r *rollout) handlerTime(op *abi.RunHandler) time.Duration {
	if r == nil {
		return 0
	}
	return time.Duration((len(op.Hosts)+r.Forks-1)/r.Forks) * time.Second
}

func (r *rollout) runHandler(op *abi.RunHandler) error {
	handler, defined := r.Handlers[op.Name]
	if !defined {
		return &abi.Error{Code: abi.ErrNotFound.Code, Message: fmt.Sprintf("the play has no handler %q", op.Name)}
	}
	return r.each(op.Hosts, func(_ int, m *Member) {
		handled := abi.Handled{Outcome: abi.Changed}
		if handler != nil {
			handled = handler(m.Name)
		}
		if !op.Results {
			handled.Result = nil
		}
		op.Handled, r.Handled = append(op.Handled, handled), append(r.Handled, op.Name+" "+m.Name)
	})
}
