package task

import (
	"context"
	"errors"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/transport"
)

// A result is what one run of an action gave. Each item of a loop makes one, so its
// small fields lie side by side.
type result struct {
	values value.Dict
	marked value.Dict // those of values that have marks, which only a register keeps
	diff   any
	cause  error  // of a failure that is not the action's own
	kind   string // of a failure, in words that hold no value
	// invocation is what a plugin was called with, for an item of a registered loop.
	invocation value.Dict
	forecast   *Forecast
	status     event.Status
	show       bool
	timedOut   bool
	refused    bool // by the world
	raised     bool // by an action plugin, so that no condition judges it

	// What the action asks for.
	directs     bool
	mergesDicts bool       // of included, into those included before
	args        value.Dict // of a directive
	set         value.Dict
	included    vars.Layer
	disclosed   value.Dict // what output says instead of those
	facts       value.Dict
	added       string // a host

	// What the task's keywords came to.
	item     Item
	label    any
	delegate string
	owner    *vars.Host // who gets the variables, if not the task's host
	notify   []string
	ignore   bool
	check    bool
	noLog    bool
	bridged  bool
	stop     bool // no further item is to begin
}

// failure is the result of an action that could not run, or not to its end.
func failure(err error) *result {
	if _, ok := errors.AsType[*transport.UnreachableError](err); ok {
		return &result{
			values: value.DictOf("unreachable", true, "msg", err.Error(), "changed", false),
			status: event.Unreachable,
			kind:   "the host could not be reached",
		}
	}
	if errors.Is(err, context.Canceled) {
		const killed = "the task was killed, and may have done part of its work"
		return &result{values: value.DictOf("failed", true, "msg", killed, "changed", false), status: event.Failed, kind: killed}
	}
	_, refused := errors.AsType[Refusal](err)
	return &result{
		refused: refused,
		values:  value.DictOf("failed", true, "msg", err.Error(), "changed", false).Merge(refusal(err)),
		status:  event.Failed,
		cause:   err,
		kind:    "the task's arguments or conditions could not be used",
	}
}

// refusal gives the cause, place and remedy of bad arguments a key each.
func refusal(err error) (parts value.Dict) {
	bad, ok := errors.AsType[*problem.BadArguments](err)
	if !ok {
		return parts
	}
	parts = parts.Set("msg", bad.Error())
	if p, ok := bad.Err.(*problem.Problem); ok && p.Remedy != "" { //nolint:errorlint // a wrapper's words belong to the cause
		parts = value.DictOf("msg", p.Cause.Error(), "fix", p.Remedy)
	}
	if located, ok := errors.AsType[*problem.Problem](err); ok && located.Pos != (problem.Pos{}) {
		parts = parts.Set("at", located.Pos.String())
	}
	return parts
}

// skip shares its values among all who meet a condition, since each host may register them.
func (r *Runner) skip(condition any) *result {
	_, shared := condition.(string)
	if shared {
		if known, ok := r.skips.Load(condition); ok {
			values, _ := known.(value.Dict)
			return &result{status: event.Skipped, values: values}
		}
	}
	values := value.DictOf("changed", false, "skipped", true, "skip_reason", "Conditional result was False", "false_condition", condition)
	if shared {
		r.skips.Store(condition, values)
	}
	return &result{status: event.Skipped, values: values}
}

// registered returns r as a variable holds it.
func (r *result) registered() any { return r.forecast.veil(r.whole()) }

// whole returns r with its marks, and what output leaves out.
func (r *result) whole() any {
	values := r.values.Merge(r.marked)
	if r.invocation.Len() > 0 { // which output leaves out
		values = values.Set("invocation", r.invocation)
	}
	return lang.Dict(values)
}

func (r *result) failed() bool { return r.status == event.Failed || r.status == event.Unreachable }

// is takes its key as a value, so that a constant one is not boxed at each call.
func (r *result) is(key any) bool { return value.Truthy(r.values.At(key)) }

// complete gives an action's values the keys that every result has.
func (r *result) complete() {
	if !r.values.Has("failed") {
		rc, _ := value.Int(r.values.At("rc"))
		r.values = r.values.Set("failed", rc != 0)
	}
	if !r.values.Has("changed") {
		r.values = r.values.Set("changed", false)
	}
	r.classify()
}

// classify derives the status from the values.
func (r *result) classify() {
	switch {
	case r.is("unreachable"):
		r.status = event.Unreachable
	case r.is("failed") && r.values.At("failed_when_result") != false:
		// As in Ansible, failed_when has the last word even when retries ran out.
		r.status = event.Failed
	case r.is("skipped"):
		r.status = event.Skipped
	case r.is("changed"):
		r.status = event.Changed
	default:
		r.status = event.OK
	}
}

const censored = "the output has been hidden due to the fact that 'no_log: true' was specified for this result"

// shown returns r as events may carry it.
func (r *result) shown(work *Work) event.Result {
	shown := event.Result{
		Task: work.Info, Host: work.Host.Name, Delegate: r.delegate,
		Status: r.status, Values: r.values, Diff: r.diff, Show: r.show, Check: r.check, NoLog: r.noLog,
	}
	if r.bridged && !work.Info.Bridged {
		shown.Task = new(*work.Info)
		shown.Task.Bridged = true
	}
	switch {
	case r.noLog:
		shown.Values, shown.Diff, shown.Show = r.censor(), nil, false
	case r.included != nil:
		// Variables from a file are not evaluated yet, and may be secrets.
		shown.Values = r.values.Delete("ansible_facts").Merge(r.disclosed)
	}
	return shown
}

func (r *result) censor() value.Dict {
	values := value.DictOf("censored", censored, "changed", r.is("changed"))
	for _, key := range []string{"attempts", "retries", "rc"} {
		if n, ok := r.values.At(key).(int); ok && (key != "rc" || r.failed()) {
			values = values.Set(key, n)
		}
	}
	if r.failed() && r.kind != "" {
		return values.Set("failure", r.kind)
	}
	if r.failed() {
		return values.Set("failure", "the action failed")
	}
	return values
}

func (o *Outcome) notify(names []string) {
	for _, name := range names {
		if !slices.Contains(o.Notify, name) {
			o.Notify = append(o.Notify, name)
		}
	}
}
