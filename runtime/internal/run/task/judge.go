package task

import (
	"cmp"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// judge gives a result its status, with changed_when and failed_when having their say.
func (x *execution) judge(res *result, counted bool) {
	res.complete()
	if counted {
		res.values = res.values.Set("attempts", x.attempt+1)
	}
	if len(x.work.Task.ChangedWhen)+len(x.work.Task.FailedWhen) == 0 || res.status == event.Unreachable || res.raised || res.is("skipped") {
		return
	}

	var err error
	if conditions := x.work.Task.ChangedWhen; len(conditions) > 0 {
		e := x.after(res)
		if changed, _ := e.All(conditions); e.Err == nil {
			res.values = res.values.Set("changed", changed)
		} else if err = x.fault(ChangedWhen, e.Err); err != nil {
			res.values = res.values.Set("changed", res.is("changed"))
			res.blame("changed_when_result", err)
		}
	}
	if conditions := x.work.Task.FailedWhen; len(conditions) > 0 && err == nil && !res.timedOut {
		e := x.after(res)
		if failed, _ := e.All(conditions); e.Err == nil {
			res.values = res.values.Set("failed", failed).Set("failed_when_result", failed)
		} else if err = x.fault(FailedWhen, e.Err); err != nil {
			res.blame("failed_when_result", err)
		}
	}
	res.classify()
}

// blame fails r because the condition that would have set key could not be evaluated. The
// action's values stay, since it did run, and a retry may give what the condition lacks.
func (r *result) blame(key string, err error) {
	r.values = r.values.Set("failed", true).Set(key, err.Error())
	r.kind = "a condition could not be evaluated"
}

// after returns an evaluator that sees what res registers and sets.
func (x *execution) after(res *result) Evaluator { return x.evaluator(x.showing(res, acting{x})) }

// showing adds what res registers and sets to a scope.
func (x *execution) showing(res *result, scope lang.Scope) lang.Scope {
	var set vars.Layer
	if res.expose(&set); set != nil {
		scope = &overlay{set, scope}
	}
	if name := x.work.Task.Register; name != "" {
		scope = lang.Bind(scope, name, x.work.Entry.Forecast(x.item.number()).own(lang.Dict(res.values)))
	}
	if x.work.Task.SeesItself {
		scope = &registering{scope, x.work.Task, &progress{latest: res, loop: x.loop}}
	}
	return scope
}

// settle applies the keywords that say what becomes of a result.
func (x *execution) settle(res *result) *result {
	k, e := x.work.Keywords, x.evaluator(assuming{x})
	noLog, unclear := x.hidden()
	noLog = noLog || res.noLog
	if res.failed() {
		res.ignore = x.ignores(res)
	}
	res = x.foresee(res)
	// A change in any item of a loop notifies the handlers of all that ran.
	if res.status == event.Changed || res.status == event.OK && x.item.Looped() {
		res.notify = e.Texts("notify", k.Notify)
	}
	if x.delegateScope != nil && e.Bool("delegate_facts", k.DelegateFacts, false) {
		res.owner = x.delegateScope.Host
	}
	if err := cmp.Or(unclear, e.Err); err != nil && res.status != event.Skipped && !res.failed() {
		changed := res.is("changed")
		res = failure(err)
		res.values, res.ignore = res.values.Set("changed", changed), x.ignores(res)
		res = x.foresee(res)
	}
	res.item, res.check, res.noLog, res.bridged = x.item, x.check, noLog, x.bridged
	if x.delegate != x.work.Host.Name {
		res.delegate = x.delegate
	}
	if warnings, ok := value.List(res.values.At("warnings")); ok && !noLog {
		for _, warning := range warnings {
			x.runner.tell(x.work, event.Message{Level: event.Warning, Text: value.Str(warning)})
		}
	}
	return res
}

// ignores reports whether the host goes on after a failure.
func (x *execution) ignores(res *result) bool {
	k, e := x.work.Keywords, x.evaluator(assuming{x})
	if res.status == event.Unreachable {
		return e.Bool("ignore_unreachable", k.IgnoreUnreachable, false)
	}
	return !res.refused && e.Bool("ignore_errors", k.IgnoreErrors, false)
}

// conceal makes a secret of a value that an action is about to return.
func (x *execution) conceal(v any) {
	x.runner.Reader.Secrets().AddValue(v)
	secret.Touch(x.ctx)
}

// hidden reports whether the task has no_log, which makes its results secrets. If
// that can't be evaluated, hiding is the safe mistake.
func (x *execution) hidden() (bool, error) {
	if x.work.Keywords.NoLog == nil && !x.runner.Settings.NoLog {
		return false, nil
	}
	e := x.evaluator(assuming{x})
	noLog := e.Bool("no_log", x.work.Keywords.NoLog, x.runner.Settings.NoLog) || e.Err != nil
	if noLog {
		secret.Touch(x.ctx)
	}
	return noLog, e.Err
}
