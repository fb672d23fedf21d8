package task

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
)

// Inherit returns the keywords in force inside outer, where own are written.
func Inherit(outer, own *playbook.Keywords) playbook.Keywords {
	return playbook.Keywords{
		When:           join(outer.When, own.When),
		Tags:           join(outer.Tags, own.Tags),
		Environment:    join(outer.Environment, own.Environment),
		ModuleDefaults: join(outer.ModuleDefaults, own.ModuleDefaults),
		Collections:    join(own.Collections, outer.Collections),

		Become:            over(outer.Become, own.Become),
		BecomeUser:        over(outer.BecomeUser, own.BecomeUser),
		BecomeMethod:      over(outer.BecomeMethod, own.BecomeMethod),
		BecomeFlags:       over(outer.BecomeFlags, own.BecomeFlags),
		BecomeExe:         over(outer.BecomeExe, own.BecomeExe),
		Connection:        over(outer.Connection, own.Connection),
		RemoteUser:        over(outer.RemoteUser, own.RemoteUser),
		Port:              over(outer.Port, own.Port),
		CheckMode:         over(outer.CheckMode, own.CheckMode),
		Diff:              over(outer.Diff, own.Diff),
		NoLog:             over(outer.NoLog, own.NoLog),
		IgnoreErrors:      over(outer.IgnoreErrors, own.IgnoreErrors),
		IgnoreUnreachable: over(outer.IgnoreUnreachable, own.IgnoreUnreachable),
		AnyErrorsFatal:    over(outer.AnyErrorsFatal, own.AnyErrorsFatal),
		DelegateTo:        over(outer.DelegateTo, own.DelegateTo),
		DelegateFacts:     over(outer.DelegateFacts, own.DelegateFacts),
		RunOnce:           over(outer.RunOnce, own.RunOnce),
		Throttle:          over(outer.Throttle, own.Throttle),
		Timeout:           over(outer.Timeout, own.Timeout),
		Notify:            over(outer.Notify, own.Notify),
	}
}

func join[T any](a, b []T) []T {
	switch {
	case len(a) == 0:
		return b
	case len(b) == 0:
		return a
	}
	return slices.Concat(a, b)
}

// An override is a templated keyword and the one that holds if it gives omit.
type override struct{ own, outer any }

func over(outer, own any) any {
	switch {
	case own == nil:
		return outer
	case outer == nil || lang.Constant(own):
		return own
	}
	return override{own, outer}
}

// An Evaluator gives keywords their values and types. After a failure it keeps
// the first error in Err, and goes on giving defaults.
type Evaluator struct {
	Context context.Context
	Lang    *lang.Engine
	Scope   lang.Scope
	Pos     problem.Pos
	Err     error
}

// Anew returns an evaluator like e that has met no error yet.
func (e *Evaluator) Anew() Evaluator {
	return Evaluator{Context: e.Context, Lang: e.Lang, Scope: e.Scope, Pos: e.Pos}
}

func (e *Evaluator) fail(err error) {
	if e.Err == nil {
		e.Err = problem.Locate(e.Pos, err)
	}
}

func (e *Evaluator) mistyped(keyword, want string, got any) {
	e.fail(problem.New("%s must be %s, but is the %s %.60s", keyword, want, value.TypeName(got), value.Repr(got)))
}

// Value evaluates v. It is nil when v is unset or omitted.
func (e *Evaluator) Value(v any) any {
	v, _ = e.given(v)
	return v
}

// marked is Value for what is to be a variable: see [lang.Engine.EvalMarked].
func (e *Evaluator) marked(v any) any {
	v, err := e.Lang.EvalMarked(e.Context, v, e.Scope)
	if err != nil {
		e.fail(err)
	}
	if err != nil || v == lang.Omit {
		return nil
	}
	return v
}

// given is Value, and tells a template that gave null from one that gave omit.
func (e *Evaluator) given(v any) (any, bool) {
	switch v := v.(type) {
	case nil:
		return nil, false
	case override:
		if own, ok := e.given(v.own); ok {
			return own, true
		}
		return e.given(v.outer)
	}
	v, err := e.Lang.Eval(e.Context, v, e.Scope)
	if err != nil {
		e.fail(err)
	}
	if err != nil || v == lang.Omit {
		return nil, false
	}
	return v, true
}

// Bool evaluates a yes-or-no keyword.
func (e *Evaluator) Bool(keyword string, v any, unset bool) bool {
	if v = e.Value(v); v == nil {
		return unset
	}
	b, ok := value.Bool(v)
	if !ok {
		e.mistyped(keyword, "true or false", v)
		return unset
	}
	return b
}

// Int evaluates a keyword that is a whole number.
func (e *Evaluator) Int(keyword string, v any, unset int) int {
	if v = e.Value(v); v == nil {
		return unset
	}
	n, ok := value.Int(v)
	if !ok {
		e.mistyped(keyword, "a whole number", v)
		return unset
	}
	return n
}

// Float evaluates a keyword that is any number, or text that spells one.
func (e *Evaluator) Float(keyword string, v any, unset float64) float64 {
	if v = e.Value(v); v == nil {
		return unset
	}
	f, err := strconv.ParseFloat(strings.TrimSpace(value.Str(v)), 64)
	if err != nil {
		e.mistyped(keyword, "a number", v)
		return unset
	}
	return f
}

// Seconds evaluates a keyword that is a length of time.
func (e *Evaluator) Seconds(keyword string, v any, unset time.Duration) time.Duration {
	const century = 100 * 365 * 24 * 3600 // as good as for ever, and no overflow
	return time.Duration(min(e.Float(keyword, v, unset.Seconds()), century) * float64(time.Second))
}

// Text evaluates a keyword that is one name or phrase.
func (e *Evaluator) Text(keyword string, v any, unset string) string {
	switch v := e.Value(v).(type) {
	case nil:
		return unset
	case []any, value.Tuple, value.Dict:
		e.mistyped(keyword, "text", v)
		return unset
	default:
		return value.Str(v)
	}
}

// Texts evaluates a keyword that is one name, or lists of them.
func (e *Evaluator) Texts(keyword string, v any) []string {
	v = e.Value(v)
	if v == nil {
		return nil
	}
	list, ok := value.List(v)
	if !ok {
		return []string{e.Text(keyword, v, "")}
	}
	texts := make([]string, 0, len(list))
	for _, item := range list {
		texts = append(texts, e.Texts(keyword, item)...)
	}
	return texts
}

// Dict evaluates a keyword that is a mapping.
func (e *Evaluator) Dict(keyword string, v any) value.Dict {
	v = e.Value(v)
	d, ok := v.(value.Dict)
	if !ok && v != nil {
		e.mistyped(keyword, "a mapping", v)
	}
	return d
}

// All reports whether every condition holds, and otherwise the first that does
// not, as it was written.
func (e *Evaluator) All(conditions []any) (hold bool, broken any) {
	for _, condition := range conditions {
		holds, err := e.Lang.Test(e.Context, condition, e.Scope)
		if err != nil {
			e.fail(err)
		}
		if err == nil && holds {
			continue
		}
		if t, ok := condition.(*lang.Template); ok {
			return false, t.Source()
		}
		return false, lang.Plain(condition)
	}
	return true, nil
}
