package task

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// A Forecast says what is doubtful in a result, while a plan is made. The variables that
// are made of the result carry that doubt to whatever reads them.
type Forecast struct {
	Whole outside.Doubt
	// Keys has the doubts of single keys, at any depth of the result and among its facts.
	Keys map[string]outside.Doubt
}

// join returns the forecast of a loop's summary, given that of one more item.
func (f *Forecast) join(item *Forecast) *Forecast {
	if item == nil {
		return f
	}
	if f == nil {
		f = &Forecast{Keys: map[string]outside.Doubt{}}
	}
	f.Whole = f.Whole.Or(item.Whole)
	for key, d := range item.Keys {
		f.Keys[key] = f.Keys[key].Or(d)
	}
	return f
}

// veil returns a part of the result as a variable is to hold it.
func (f *Forecast) veil(v any) any {
	if f == nil {
		return v
	}
	if len(f.Keys) > 0 {
		v = f.veilKeys(v)
	}
	return f.doubted(v)
}

// own is veil for the task's own conditions, to which a guess is nothing new.
func (f *Forecast) own(v any) any {
	if f != nil && f.Whole.Grade < outside.Unknown {
		f = &Forecast{Keys: f.Keys}
	}
	return f.veil(v)
}

func (f *Forecast) doubted(v any) any {
	if f == nil || f.Whole.Grade == outside.Firm {
		return v
	}
	return lang.Doubted(v, f.Whole)
}

func (f *Forecast) layer(l vars.Layer) vars.Layer {
	if f == nil {
		return l
	}
	l = maps.Clone(l)
	for name, v := range l {
		v.Value = f.doubted(v.Value)
		l[name] = v
	}
	return l
}

func (f *Forecast) veilKeys(v any) any {
	switch parts := lang.Parts(v).(type) {
	case []any:
		parts = slices.Clone(parts)
		for i := range parts {
			parts[i] = f.veilKeys(parts[i])
		}
		return lang.List(parts)
	case value.Dict:
		b := value.NewBuilder(parts.Len())
		for key, member := range parts.All() {
			name, _ := key.(string)
			if d, ok := f.Keys[name]; ok {
				b.Set(key, lang.Doubted(member, d))
			} else {
				b.Set(key, f.veilKeys(member))
			}
		}
		return lang.Dict(b.Dict())
	}
	return v
}

// doubtFacts notes in u which of some facts are doubtful.
func (f *Forecast) doubtFacts(facts value.Dict, u *vars.Update) {
	if f == nil {
		return
	}
	for key := range facts.All() {
		name := value.Str(key)
		if d := f.Whole.Or(f.Keys[name]); d.Grade > outside.Firm {
			u.Doubt(name, d)
		}
	}
}

// foresee gives a result the world's forecast. Where the task is doubtful, so is its failure:
// the world is told, and the host goes on.
func (x *execution) foresee(res *result) *result {
	f := x.work.Entry.Forecast(x.item.number())
	if f == nil || f.Whole.Grade == outside.Firm {
		res.forecast = f
		return res
	}
	traits := x.work.Info.Traits
	if res.failed() && (!res.ignore || f.Whole.Grade == outside.Unknown) && x.fault(Ending, errors.New(value.Str(res.values.At("msg")))) == nil {
		changes := x.work.Task.Action != nil && !traits.Has(trait.ChangesNothing) && !slices.Contains(x.work.Task.ChangedWhen, false)
		res = &result{values: value.DictOf("changed", changes)}
		res.complete()
		f = x.work.Entry.Forecast(x.item.number())
	}
	if res.forecast = f; traits.Has(trait.SetsArguments) && res.set.Len() == 0 {
		res.set = x.unset()
	}
	return res
}

// unlessUnknown returns err, unless that comes of reading something which is known only at apply.
func unlessUnknown(err error) error {
	if _, unknown := errors.AsType[outside.Doubt](err); unknown {
		return nil
	}
	return err
}

// surelyBroken returns a condition of the task that is false although another is doubtful.
// Then the doubt does not matter, and when's error is cleared.
func (x *execution) surelyBroken(when *Evaluator) any {
	for _, condition := range x.work.Keywords.When {
		e := when.Anew()
		if hold, broken := e.All([]any{condition}); !hold && e.Err == nil {
			*when = e
			return broken
		}
	}
	return nil
}

// unset returns the variables that a set_fact which has not run leaves as they are.
func (x *execution) unset() (kept value.Dict) {
	for _, layer := range x.work.Task.Action.Args {
		written, _ := lang.Parts(layer).(value.Dict)
		for key := range written.Delete("cacheable").All() {
			if vars.CheckName(key) != nil {
				continue
			}
			v, ok := x.written.Lookup(value.Str(key))
			if !ok {
				v = lang.Undef("%s is undefined", value.Repr(key))
			}
			kept = kept.Set(key, v)
		}
	}
	return kept
}

// knownArguments returns those of the action's arguments that can be evaluated.
func (x *execution) knownArguments() (known value.Dict) {
	if x.work.Task.Action == nil {
		return known
	}
	for _, layer := range x.work.Task.Action.Args {
		written, _ := lang.Parts(layer).(value.Dict)
		for name, v := range written.All() {
			if v, err := x.runner.Lang.Eval(x.ctx, v, assuming{x}); err == nil && v != lang.Omit {
				known = known.Set(name, v)
			}
		}
	}
	return known
}

// anyTarget is [execution.target] although something else could not be evaluated.
func (x *execution) anyTarget() (hostfuncs.Target, error) {
	anew := *x
	anew.eval = x.evaluator(assuming{x})
	return anew.target()
}

// readsSecret evaluates one argument again, and reports whether it is made from a secret.
func (x *execution) readsSecret(name string) bool {
	ctx := secret.Watch(x.ctx)
	for _, layer := range x.work.Task.Action.Args {
		if written, ok := lang.Parts(layer).(value.Dict); ok {
			layer = written.At(name)
		}
		if _, err := x.runner.Lang.Eval(ctx, layer, assuming{x}); err != nil {
			return true
		}
	}
	return secret.Touched(ctx)
}

// A Confidant is told of each variable that a task looks up, with the task's context. It
// reports whether that counts as a secret.
type Confidant func(ctx context.Context, name string, in *vars.Scope) bool

type confiding struct {
	*vars.Scope
	ctx  context.Context
	tell Confidant
}

func (s confiding) Lookup(name string) (any, bool) {
	v, ok := s.Scope.Lookup(name)
	if s.tell(s.ctx, name, s.Scope) {
		v = lang.Secret(v)
	}
	return v, ok
}
