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

// A call is a task without its loop, or one item of it.
type call struct {
	Evaluator
	runner  *Runner
	work    *Work
	item    Item
	attempt int
	// written is the scope without what the connection assumes. The call itself
	// is the whole scope.
	written lang.Scope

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
	c := &call{runner: r, work: work, item: item, written: scope}
	c.Evaluator = Evaluator{Context: work.Entry.Context(ctx, item.number()), Lang: r.Lang, Scope: c, Pos: work.Task.Pos}
	return c
}

func (c *call) run() *result {
	// The condition sees the delegate, and may be there to guard against its fault.
	c.findDelegate()
	noDelegate := c.Err
	c.Err = nil
	hold, broken := c.All(c.work.Keywords.When)
	known := c.Err == nil
	if c.Err = c.fault(When, c.Err); known && !hold || errors.Is(c.Err, ErrSkip) {
		c.delegate, c.delegateScope = "", nil
		return c.settle(skip(broken))
	}
	c.Err = cmp.Or(c.Err, noDelegate)
	c.check = c.Bool("check_mode", c.work.Keywords.CheckMode, c.runner.Check)
	c.vet()
	policy := c.Retries(c.work.Task.Retry)
	if c.Err = c.fault(Keywords, c.Err); c.Err != nil {
		return c.settle(failure(c.Err))
	}

	for first := c.written; ; c.attempt++ {
		res := c.once(policy.Retries > 0)
		if policy.Retries == 0 || c.Err != nil || res.status == event.Unreachable {
			return c.settle(res)
		}
		e := c.after(res)
		switch {
		case policy.Satisfied(&e, res.failed()), e.Err != nil && c.fault(Until, e.Err) == nil:
			return c.settle(res)
		case e.Err != nil:
			return c.settle(failure(e.Err))
		case c.attempt == policy.Retries:
			res.values = res.values.Set("attempts", c.attempt).Set("failed", true)
			res.kind = "its retries ran out"
			res.classify()
			return c.settle(res)
		}
		res.values = res.values.Set("retries", policy.Retries+1)
		c.runner.tell(c.work, event.Retry{Result: c.settle(res).shown(c.work), Left: policy.Retries - c.attempt})
		if err := c.runner.wait(c.work, policy.Delay); err != nil {
			return c.settle(failure(err))
		}
		c.written = c.showing(res, first)
	}
}

// vet finds a fault in the keywords that settle reads while the action has yet to
// change anything.
func (c *call) vet() {
	k := c.work.Keywords
	c.Value(k.Notify)
	c.Bool("ignore_errors", k.IgnoreErrors, false)
	c.Bool("ignore_unreachable", k.IgnoreUnreachable, false)
	c.Bool("delegate_facts", k.DelegateFacts, false)
}

func (c *call) findDelegate() {
	if c.work.Keywords.DelegateTo == nil {
		return
	}
	c.Scope = c.early()
	name, given := c.given(c.work.Keywords.DelegateTo)
	c.Scope = c
	if !given || c.work.Keywords.DelegateTo == "" && !c.work.Native {
		name = c.work.Host.Name
	}
	if c.delegate = c.Text("delegate_to", name, ""); c.delegate == "" {
		c.fail(problem.New("delegate_to is empty").Fix("name a host, or give omit to stay on this one"))
		return
	}
	var err error
	if c.delegateScope, err = c.work.Place.Delegate(c.delegate); err != nil {
		c.fail(err)
	}
}

// once runs the action one time, and judges its result.
func (c *call) once(counted bool) *result {
	res, err := c.actInTime()
	if err != nil {
		// No failed_when may excuse a task that never ran.
		res = failure(problem.Locate(c.Pos, err))
		c.fail(err)
		return res
	}
	res.complete()
	if counted {
		res.values = res.values.Set("attempts", c.attempt+1)
	}
	if res.status == event.Unreachable || res.is("skipped") {
		return res
	}

	if conditions := c.work.Task.ChangedWhen; len(conditions) > 0 {
		e := c.after(res)
		changed, _ := e.All(conditions)
		if err = c.fault(ChangedWhen, e.Err); e.Err == nil || err != nil {
			res.values = res.values.Set("changed", changed || e.Err != nil && res.is("changed"))
			res.blame("changed_when_result", e.Err)
		}
	}
	if conditions := c.work.Task.FailedWhen; len(conditions) > 0 && err == nil && c.Err == nil {
		e := c.after(res)
		failed, _ := e.All(conditions)
		if e.Err == nil || c.fault(FailedWhen, e.Err) != nil {
			res.values = res.values.Set("failed", failed).Set("failed_when_result", failed)
			res.blame("failed_when_result", e.Err)
		}
	}
	res.classify()
	return res
}

// blame fails r if the condition that would have set key could not be evaluated. The
// action's values stay, since it did run, and a retry may give what the condition lacks.
func (r *result) blame(key string, err error) {
	if err != nil {
		r.values = r.values.Set("failed", true).Set(key, err.Error())
		r.kind = "a condition could not be evaluated"
	}
}

func (c *call) actInTime() (*result, error) {
	limit := c.Seconds("timeout", c.work.Keywords.Timeout, c.runner.Settings.TaskTimeout)
	if c.Err != nil {
		return nil, c.Err
	}
	if limit <= 0 {
		return c.act()
	}
	outer := c.Context
	ctx, cancel := c.runner.World.Clock().WithTimeout(outer, limit, ErrTimedOut)
	defer func() { cancel(); c.Context = outer }()
	c.Context = ctx
	res, err := c.act()
	late := errors.Is(context.Cause(ctx), ErrTimedOut) && (err != nil || res.is("failed"))
	if !late && !errors.Is(err, ErrTimedOut) {
		return res, err
	}
	period := int(limit / time.Second)
	c.fail(ErrTimedOut)
	return &result{kind: "it timed out", values: value.DictOf(
		"timedout", value.DictOf("period", period), "failed", true,
		"msg", fmt.Sprintf("Task failed: Timed out after %d second(s).", period))}, nil
}

// after returns an evaluator that sees what res registers and sets.
func (c *call) after(res *result) Evaluator {
	e := c.Evaluator
	e.Scope, e.Err = c.showing(res, acting{c}), nil
	return e
}

// showing adds what res registers and sets to a scope.
func (c *call) showing(res *result, scope lang.Scope) lang.Scope {
	var set vars.Layer
	if res.expose(&set); set != nil {
		scope = &overlay{set, scope}
	}
	if name := c.work.Task.Register; name != "" {
		scope = lang.Bind(scope, name, lang.Dict(res.values))
	}
	return scope
}

// settle applies the keywords that say what becomes of a result.
func (c *call) settle(res *result) *result {
	k, e := c.work.Keywords, c.Evaluator
	var noLog bool
	noLog, e.Err = c.hidden()
	// A change in any item of a loop notifies the handlers of all that ran.
	if res.status == event.Changed || res.status == event.OK && c.item.Looped() {
		res.notify = e.Texts("notify", k.Notify)
	}
	if c.delegateScope != nil && e.Bool("delegate_facts", k.DelegateFacts, false) {
		res.owner = c.delegateScope.Host
	}
	if e.Err != nil && res.status != event.Skipped && !res.failed() {
		changed := res.is("changed")
		res = failure(e.Err)
		res.values = res.values.Set("changed", changed)
	}
	switch res.status {
	case event.Failed:
		res.ignore = e.Bool("ignore_errors", k.IgnoreErrors, false)
	case event.Unreachable:
		res.ignore = e.Bool("ignore_unreachable", k.IgnoreUnreachable, false)
	}
	res.item, res.check, res.noLog, res.bridged = c.item, c.check, noLog, c.bridged
	if c.delegate != c.work.Host.Name {
		res.delegate = c.delegate
	}
	if warnings, ok := value.List(res.values.At("warnings")); ok && !noLog {
		for _, warning := range warnings {
			c.runner.tell(c.work, event.Message{Level: event.Warning, Text: value.Str(warning)})
		}
	}
	return res
}
