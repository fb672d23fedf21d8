package hostfuncs

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/hostfuncs/internal/wire"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
)

// This file holds what a strategy does beyond moving hosts.

const (
	maxRemembered = 1 << 20 // bytes in one call, and again for every hundred hosts
	maxWord       = 64      // bytes of a mark, or of a decision's kind
)

var decisionKind = regexp.MustCompile(`^[a-z][a-z_]*$`)

func init() {
	immediate(strategies, func(c *call, _ context.Context, op *abi.Outline) error {
		op.Steps = c.rollout.outline()
		return c.charge(len(op.Steps)*stepWeight, false)
	})
	immediate(strategies, (*call).survey)
	immediate(strategies, (*call).recall)
	operation(strategies, (*call).runHandler)
	command(strategies, (*call).remember)
	command(strategies, (*call).decide)
	command(strategies, (*call).mark)
}

// stepWeight is about how many bytes it takes to describe a step.
const stepWeight = 256

func (c *call) survey(_ context.Context, op *abi.Survey) error {
	if err := cmp.Or(c.rollout.checkHosts(op.Hosts), c.charge(len(op.Hosts)*stepWeight, false)); err != nil {
		return err
	}
	op.Standings = make([]abi.Standing, len(op.Hosts))
	for i, host := range op.Hosts {
		op.Standings[i] = c.rollout.scheduler.Standing(host)
	}
	return nil
}

func (c *call) runHandler(op *abi.RunHandler) (plan, error) {
	scheduler := c.rollout.scheduler
	if err := c.checkEachOnce(op.Hosts); err != nil {
		return plan{}, err
	}
	if op.Results {
		if err := c.need(onHandlers, op.Name); err != nil {
			return plan{}, err
		}
	}
	if err := scheduler.FindHandler(op.Name); err != nil {
		missing := &abi.Error{Code: abi.ErrNotFound.Code, Message: err.Error()}
		if p, ok := err.(*problem.Problem); ok { //nolint:errorlint // a wrapper's words would be lost
			missing.Message, missing.Remedy = p.Cause.Error(), p.Remedy
		}
		return plan{}, missing
	}
	if len(op.Hosts) == 0 {
		return plan{}, nil
	}
	return plan{local: func(context.Context) error {
		op.Handled = make([]abi.Handled, len(op.Hosts))
		for i, h := range scheduler.RunHandler(op.Name, op.Hosts) {
			if op.Handled[i] = (abi.Handled{Outcome: h.Outcome, Unknown: h.Unknown}); !op.Results {
				continue
			}
			result, size, err := wire.ToGuest(h.Result)
			if err = cmp.Or(err, c.charge(size, false)); err != nil {
				return fmt.Errorf("the result of %q: %w", op.Name, err)
			}
			op.Handled[i].Result, _ = result.(abi.Dict)
		}
		return nil
	}}, c.spendLine()
}

func (c *call) checkEachOnce(hosts []int) error {
	if len(slices.Compact(slices.Sorted(slices.Values(hosts)))) < len(hosts) {
		return c.broke(rule.Messages, "it named a host twice in one list")
	}
	return c.rollout.checkHosts(hosts)
}

func (c *call) decide(m *abi.Decide) error {
	if len(m.Kind) > maxWord || !decisionKind.MatchString(m.Kind) {
		return c.broke(rule.Messages, "it gave a decision the kind %.64q, which is not one word in lower case", m.Kind)
	}
	err := cmp.Or(c.checkEachOnce(m.Hosts), c.spendLine())
	if err == nil {
		c.rollout.scheduler.Decide(c.line(m.Kind), c.line(m.Text), m.Hosts)
	}
	return err
}

func (c *call) mark(m *abi.Mark) error {
	if len(m.As) > maxWord {
		return c.broke(rule.Limits, "it gave hosts a mark of more than %d bytes, which is the limit", maxWord)
	}
	err := cmp.Or(c.checkEachOnce(m.Hosts), c.spendLine())
	if err == nil {
		c.rollout.scheduler.Mark(m.Hosts, c.line(m.As))
	}
	return err
}

func (c *call) remember(m *abi.Remember) error {
	encoded, _ := abi.Append(nil, 0, 0, m) // it was decoded a moment ago
	if c.rollout.remembered += len(encoded); c.rollout.remembered > c.allowance*maxRemembered {
		return c.broke(rule.Limits, "it remembered more than %d MiB in one call, which is the limit", c.allowance*maxRemembered>>20)
	}
	for _, pair := range m.Values {
		if _, ok := pair.Key.(string); !ok {
			return c.broke(rule.Messages, "it remembered a value under a key that is not text")
		}
	}
	values, err := wire.DictFromGuest(m.Values, wire.NoHandles)
	if err != nil {
		return c.broke(rule.Messages, "it remembered what cannot be kept: %w", err)
	}
	c.rollout.scheduler.Remember(values)
	return nil
}

func (c *call) recall(_ context.Context, op *abi.Recall) (err error) {
	op.Values, err = c.gather(op.Keys, func(key string) (any, bool, error) {
		v := c.rollout.scheduler.Recall(key)
		return v, v != nil, nil
	})
	return err
}
