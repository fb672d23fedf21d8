package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// An execution is a task without its loop, or one item of it. It is prepared once,
// and then performed and judged for each try.
type execution struct {
	ctx     context.Context
	runner  *Runner
	work    *Work
	item    Item
	loop    *looping // of which it is an item, unless items run side by side
	attempt int
	// written is the scope without what the connection assumes: see [assuming].
	written lang.Scope
	// eval is for what the action evaluates. Each try gets a new one.
	eval Evaluator

	// Set under delegate_to.
	delegate      string
	delegateScope *vars.Scope
	check         bool
	insists       bool // it has check_mode: false
	bridged       bool

	// What the first try evaluated, which every retry uses again.
	args   value.Dict
	marked value.Dict // args with their marks, if they become variables
	env    []string
}

func (r *Runner) newExecution(ctx context.Context, work *Work, scope lang.Scope, item Item) *execution {
	x := &execution{ctx: work.Entry.Context(ctx, item.number()), runner: r, work: work, item: item, written: scope}
	x.eval = x.evaluator(assuming{x})
	return x
}

func (x *execution) evaluator(scope lang.Scope) Evaluator {
	return Evaluator{Context: x.ctx, Lang: x.runner.Lang, Scope: scope, Pos: x.work.Task.Pos}
}

func (x *execution) run() *result {
	policy, res := x.prepare()
	if res == nil {
		res = x.tries(policy)
	}
	return x.settle(res)
}

// prepare evaluates the condition and the keywords. It gives a result only if the
// action is not to run.
func (x *execution) prepare() (Policy, *result) {
	// The condition sees the delegate, and may be there to guard against its fault.
	noDelegate := x.findDelegate()
	k, when := x.work.Keywords, x.evaluator(assuming{x})
	hold, broken := when.All(k.When)
	if when.Err != nil && x.work.Entry.Forecast(x.item.number()) != nil {
		hold, broken = false, x.surelyBroken(&when)
	}
	unclear := x.fault(When, when.Err)
	if when.Err == nil && !hold || errors.Is(unclear, ErrSkip) {
		x.delegate, x.delegateScope = "", nil
		return Policy{}, x.runner.skip(broken)
	}

	e := x.evaluator(assuming{x})
	check := e.Value(k.CheckMode)
	x.check = e.Bool("check_mode", check, x.runner.Check)
	x.insists = check != nil && !x.check
	// A fault in what settle reads is found while the action has yet to change anything.
	e.Value(k.Notify)
	e.Bool("ignore_errors", k.IgnoreErrors, false)
	e.Bool("ignore_unreachable", k.IgnoreUnreachable, false)
	e.Bool("delegate_facts", k.DelegateFacts, false)
	policy := e.Retries(x.work.Task.Retry)
	if err := x.fault(Keywords, cmp.Or(unclear, noDelegate, e.Err)); err != nil {
		return policy, failure(err)
	}
	return policy, nil
}

func (x *execution) findDelegate() error {
	if x.work.Keywords.DelegateTo == nil {
		return nil
	}
	e := x.evaluator(x.early())
	name, given := e.given(x.work.Keywords.DelegateTo)
	if !given || x.work.Keywords.DelegateTo == "" && x.work.Dialect.EmptyDelegateIsSelf {
		name = x.work.Host.Name
	}
	if x.delegate = e.Text("delegate_to", name, ""); x.delegate == "" {
		e.fail(problem.New("delegate_to is empty").Fix("name a host, or give omit to stay on this one"))
		return e.Err
	}
	var err error
	if x.delegateScope, err = x.work.Place.Delegate(x.delegate); err != nil {
		e.fail(err)
	}
	return e.Err
}

// tries performs and judges the action as often as the policy asks.
func (x *execution) tries(policy Policy) *result {
	for first := x.written; ; x.attempt++ {
		res, err := x.perform()
		if err != nil {
			// No failed_when may excuse a task that never ran.
			return failure(problem.Locate(x.work.Task.Pos, err))
		}
		x.judge(res, policy.Retries > 0)
		if policy.Retries == 0 || res.timedOut || res.raised || res.status == event.Unreachable {
			return res
		}
		e := x.after(res)
		switch satisfied := policy.Satisfied(&e, res.failed()); {
		case x.fault(Until, e.Err) != nil:
			return failure(e.Err)
		case satisfied || e.Err != nil:
			return res
		case x.attempt == policy.Retries:
			res.values = res.values.Set("attempts", x.attempt).Set("failed", true)
			res.kind = "its retries ran out"
			res.classify()
			return res
		}
		res.values = res.values.Set("retries", policy.Retries+1)
		x.runner.tell(x.work, event.Retry{Result: x.settle(res).shown(x.work), Left: policy.Retries - x.attempt, Secret: secret.Touched(x.ctx)})
		if err := x.runner.wait(x.work, policy.Delay); err != nil {
			return failure(err)
		}
		x.written, x.eval = x.showing(res, first), x.evaluator(assuming{x})
	}
}

// perform runs the action one time, within the task's timeout.
func (x *execution) perform() (*result, error) {
	limit := x.eval.Seconds("timeout", x.work.Keywords.Timeout, x.runner.Settings.TaskTimeout)
	if x.eval.Err != nil {
		return nil, x.eval.Err
	}
	if limit <= 0 {
		return x.act()
	}
	outer := x.ctx
	ctx, cancel := x.runner.World.Clock().WithTimeout(outer, limit, ErrTimedOut)
	defer func() { cancel(); x.ctx = outer }()
	x.ctx, x.eval.Context = ctx, ctx
	res, err := x.act()
	late := errors.Is(context.Cause(ctx), ErrTimedOut) && (err != nil || res.is("failed"))
	if !late && !errors.Is(err, ErrTimedOut) {
		return res, err
	}
	period := int(limit / time.Second)
	return &result{timedOut: true, kind: "it timed out", values: value.DictOf(
		"timedout", value.DictOf("period", period), "failed", true,
		"msg", fmt.Sprintf("Task failed: Timed out after %d second(s).", period))}, nil
}
