package task

import (
	"errors"
	"fmt"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

func debug(x *execution, args value.Dict) (*result, error) {
	if args.Has("msg") && args.Has("var") {
		return nil, problem.New("debug takes msg or var, not both").Fix("use two tasks")
	}
	if x.eval.Int("verbosity", args.At("verbosity"), 0) > x.runner.Settings.Verbosity {
		return &result{values: value.DictOf("skipped_reason", "Verbosity threshold not met.", "skipped", true)}, nil
	}
	if args.At("var") == nil {
		msg, given := args.Get("msg")
		if !given {
			msg = "Hello world!"
		}
		return &result{show: true, values: value.DictOf("msg", msg)}, nil
	}
	expression, err := x.shownExpression(args.At("var"))
	if err != nil {
		return nil, err
	}
	// Showing that a variable is undefined is what debug is for.
	faults := 0
	stopgap := func(err error) any {
		faults++
		return fmt.Sprintf("<< error %d - %v >>", faults, innermost(err))
	}
	v, err := x.runner.Lang.EvalPartly(x.ctx, expression, x.eval.Scope, stopgap)
	switch {
	case lang.IsUndefined(err):
		v = stopgap(err)
	case err != nil:
		return nil, err
	case v == lang.Omit:
		v = "<< omitted >>"
	}
	return &result{show: true, values: value.DictOf(expression.Source(), v)}, nil
}

// shownExpression returns the expression that debug's var is, or that it gives as text.
func (x *execution) shownExpression(v any) (*lang.Template, error) {
	written, ok := v.(*lang.Template)
	if ok && !written.Bare() {
		if v = x.eval.marked(written); x.eval.Err != nil {
			return nil, x.eval.Err
		}
	}
	if _, isText := lang.Plain(v).(string); isText {
		return x.runner.Lang.AsExpression(v)
	} else if !ok {
		return nil, problem.New("debug's var must be an expression written in the playbook").Fix("use msg to show a value")
	}
	return written, nil
}

func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

func assert(x *execution, args value.Dict) (*result, error) {
	that, given := args.Get("that")
	if !given {
		return nil, problem.New("missing required arguments: that").Fix("give one condition, or a list of them")
	}
	if template, ok := that.(*lang.Template); ok {
		that = x.eval.marked(template) // it may give a list of conditions
	}
	conditions, ok := value.List(lang.Parts(that))
	if !ok {
		conditions = []any{that}
	}
	res := &result{show: !x.eval.Bool("quiet", args.At("quiet"), false)}
	if hold, broken := x.eval.All(conditions); !hold {
		res.values = value.DictOf("failed", true, "evaluated_to", false, "assertion", broken,
			"msg", orElse(first(args, "fail_msg", "msg"), "Assertion failed"))
		return res, nil
	}
	res.values = value.DictOf("changed", false, "msg", orElse(args.At("success_msg"), "All assertions passed"))
	return res, nil
}

func fail(_ *execution, args value.Dict) (*result, error) {
	msg, given := args.Get("msg")
	if !given {
		msg = "Failed as requested from task"
	}
	return &result{values: value.DictOf("failed", true, "msg", msg)}, nil
}

func orElse(v, unset any) any {
	if v == nil {
		return unset
	}
	return v
}
