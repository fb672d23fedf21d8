package hostfuncs

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/hostfuncs/internal/wire"
	"github.com/drover-run/drover/sdk/abi"
)

// This file holds the operations that read variables and cached facts.

func init() {
	immediate(actions, (*call).variables)
	immediate(strategies, (*call).query)
}

func (c *call) variables(ctx context.Context, op *abi.Variables) error {
	answer, err := c.lookUp(ctx, c.task.Variables, op.Names, op.Facts)
	op.Values, op.FactValues = answer.Values, answer.FactValues
	return err
}

func (c *call) query(ctx context.Context, op *abi.Query) error {
	if i := slices.IndexFunc(op.Names, sensitive); i >= 0 {
		return c.failed(rule.Secrets.Errorf("it asked for the variable %q, but a strategy sees no credentials", op.Names[i]))
	}
	if err := c.rollout.checkHosts(op.Hosts); err != nil {
		return err
	}
	for _, host := range op.Hosts {
		variables, err := c.rollout.scheduler.Variables(host)
		if err != nil {
			return err
		}
		answer, err := c.lookUp(ctx, variables, op.Names, op.Facts)
		if err != nil {
			return fmt.Errorf("%s: %w", c.rollout.scheduler.Standing(host).Name, err)
		}
		op.Answers = append(op.Answers, answer)
	}
	return nil
}

func (c *call) lookUp(ctx context.Context, from Variables, names, facts []string) (answer abi.Answer, err error) {
	if err := cmp.Or(c.need(onVariables, names...), c.need(onFacts, facts...)); err != nil {
		return answer, err
	}
	answer.Values, err = c.gather(names, func(name string) (any, bool, error) { return from.Variable(ctx, name) })
	if err == nil {
		answer.FactValues, err = c.gather(facts, func(name string) (any, bool, error) {
			v, known := from.Fact(name)
			return v, known, nil
		})
	}
	return answer, err
}

func (c *call) gather(names []string, get func(name string) (any, bool, error)) (found abi.Dict, _ error) {
	for _, name := range names {
		v, defined, err := get(name)
		if err != nil {
			return nil, err
		}
		if !defined {
			continue
		}
		v, size, err := wire.ToGuest(v)
		if err = cmp.Or(err, c.charge(size, false)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		found = append(found, abi.Pair{Key: name, Value: v})
	}
	return found, nil
}
