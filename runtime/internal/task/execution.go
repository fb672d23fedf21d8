package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/vars"
)

// A call is a task without its loop, or one item of it. It is prepared once,
// and then performed and judged for each try.
type call struct {
	ctx     context.Context
	runner  *Runner
	work    *Work
	item    Item
	attempt int
	// written is the scope without what the connection assumes: see [assuming].
	written lang.Scope
	// eval is for what the action evaluates. Each try gets a new one.
	eval Evaluator

	// Set under delegate_to.
	delegate      string
	delegateScope *vars.Scope
	check         bool
	bridged       bool

	// What the first try evaluated, which every retry uses again.
	args value.Dict
	env  []string
}

func (r *Runner) newCall(ctx context.Context, work *Work, scope lang.Scope, item Item) *call {
	c := &call{ctx: work.Entry.Context(ctx, item.number()), runner: r, work: work, item: item, written: scope}
	c.eval = c.evaluator(assuming{c})
	return c
}

func (c *call) evaluator(scope lang.Scope) Evaluator {
	return Evaluator{Context: c.ctx, Lang: c.runner.Lang, Scope: scope, Pos: c.work.Task.Pos}
}

func (c *call) run() *result {
	policy, res := c.prepare()
	if res == nil {
		res = c.tries(policy)
	}
	return c.settle(res)
}

// prepare evaluates the condition and the keywords. It gives a result only if the
// action is not to run.
func (c *call) prepare() (Policy, *result) {
	// The condition sees the delegate, and may be there to guard against its fault.
	noDelegate := c.findDelegate()
	k, when := c.work.Keywords, c.evaluator(assuming{c})
	hold, broken := when.All(k.When)
	unclear := c.fault(When, when.Err)
	if when.Err == nil && !hold || errors.Is(unclear, ErrSkip) {
		c.delegate, c.delegateScope = "", nil
		return Policy{}, skip(broken)
	}

	e := c.evaluator(assuming{c})
	c.check = e.Bool("check_mode", k.CheckMode, c.runner.Check)
	// A fault in what settle reads is found while the action has yet to change anything.
	e.Value(k.Notify)
	e.Bool("ignore_errors", k.IgnoreErrors, false)
	e.Bool("ignore_unreachable", k.IgnoreUnreachable, false)
	e.Bool("delegate_facts", k.DelegateFacts, false)
	policy := e.Retries(c.work.Task.Retry)
	if err := c.fault(Keywords, cmp.Or(unclear, noDelegate, e.Err)); err != nil {
		return policy, failure(err)
	}
	return policy, nil
}

func (c *call) findDelegate() error {
	if c.work.Keywords.DelegateTo == nil {
		return nil
	}
	e := c.evaluator(c.early())
	name, given := e.given(c.work.Keywords.DelegateTo)
	if !given || c.work.Keywords.DelegateTo == "" && c.work.Dialect.EmptyDelegateIsSelf {
		name = c.work.Host.Name
	}
	if c.delegate = e.Text("delegate_to", name, ""); c.delegate == "" {
		e.fail(problem.New("delegate_to is empty").Fix("name a host, or give omit to stay on this one"))
		return e.Err
	}
	var err error
	if c.delegateScope, err = c.work.Place.Delegate(c.delegate); err != nil {
		e.fail(err)
	}
	return e.Err
}

// tries performs and judges the action as often as the policy asks.
func (c *call) tries(policy Policy) *result {
	for first := c.written; ; c.attempt++ {
		res, err := c.perform()
		if err != nil {
			// No failed_when may excuse a task that never ran.
			return failure(problem.Locate(c.work.Task.Pos, err))
		}
		c.judge(res, policy.Retries > 0)
		if policy.Retries == 0 || res.timedOut || res.status == event.Unreachable {
			return res
		}
		e := c.after(res)
		switch satisfied := policy.Satisfied(&e, res.failed()); {
		case c.fault(Until, e.Err) != nil:
			return failure(e.Err)
		case satisfied || e.Err != nil:
			return res
		case c.attempt == policy.Retries:
			res.values = res.values.Set("attempts", c.attempt).Set("failed", true)
			res.kind = "its retries ran out"
			res.classify()
			return res
		}
		res.values = res.values.Set("retries", policy.Retries+1)
		c.runner.tell(c.work, event.Retry{Result: c.settle(res).shown(c.work), Left: policy.Retries - c.attempt})
		if err := c.runner.wait(c.work, policy.Delay); err != nil {
			return failure(err)
		}
		c.written = c.showing(res, first)
	}
}

// perform runs the action one time, within the task's timeout.
func (c *call) perform() (*result, error) {
	c.eval = c.evaluator(assuming{c})
	limit := c.eval.Seconds("timeout", c.work.Keywords.Timeout, c.runner.Settings.TaskTimeout)
	if c.eval.Err != nil {
		return nil, c.eval.Err
	}
	if limit <= 0 {
		return c.act()
	}
	outer := c.ctx
	ctx, cancel := c.runner.World.Clock().WithTimeout(outer, limit, ErrTimedOut)
	defer func() { cancel(); c.ctx = outer }()
	c.ctx, c.eval.Context = ctx, ctx
	res, err := c.act()
	late := errors.Is(context.Cause(ctx), ErrTimedOut) && (err != nil || res.is("failed"))
	if !late && !errors.Is(err, ErrTimedOut) {
		return res, err
	}
	period := int(limit / time.Second)
	return &result{timedOut: true, kind: "it timed out", values: value.DictOf(
		"timedout", value.DictOf("period", period), "failed", true,
		"msg", fmt.Sprintf("Task failed: Timed out after %d second(s).", period))}, nil
}
