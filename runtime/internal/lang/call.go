package lang

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/secret"
)

// Engine returns the engine that made the call.
func (c *Call) Engine() *Engine { return c.run.engine }

func (c *Call) now() time.Time { return outside.Time(c.Context, c.run.engine.options.Now) }

// Warn shows the user a warning.
func (c *Call) Warn(text string) { c.run.warn(text) }

// warn shows a warning that may quote values.
func (r *run) warn(text string) {
	if secret.Hidden(r.ctx) {
		text = "a lookup or a filter gave a warning, which no_log hides"
	}
	r.tell(text)
}

// tell shows a warning, unless the evaluation is no part of the run.
func (r *run) tell(text string) {
	if !outside.Dry(r.ctx) {
		r.engine.options.Warn(text)
	}
}

// Force evaluates all of v and drops its omitted members. It fails with an
// [Undefined] if any part of v is one. Plain data costs nothing.
func (c *Call) Force(v any) (any, error) { return c.run.force(v, forArgument) }

// ForceMarked is [Call.Force], but marked text keeps its mark: see [Engine.EvalMarked].
func (c *Call) ForceMarked(v any) (any, error) {
	return (&forcer{r: c.run, keepsMarks: true}).force(v)
}

// Resolve evaluates v far enough to tell what it is, which may be [Undefined].
// A container stays as it is.
func (c *Call) Resolve(v any) (any, error) { return c.run.resolve(v) }

// Shallow is [Call.Resolve], but gives a container as a slice, a Tuple or a Dict.
// Its members may be lazy, so pass it through [List] or [Dict] to return it.
// Like Force, it gives "" for an inline if that was false and has no else.
func (c *Call) Shallow(v any) (any, error) {
	v, err := c.run.resolve(v)
	if isBlank(v) {
		return "", err
	}
	return c.run.contents(v), err
}

// PlainList gives the items of the resolved value v, if it is a list with nothing left to evaluate.
func PlainList(v any) ([]any, bool) {
	items, ok := Plain(unboxed(v)).([]any)
	return items, ok
}

// Copy is Python's v.copy() for a resolved list or dict, lazy or not. Outside a
// template that changes lists or dicts, it costs nothing.
func (c *Call) Copy(v any) any {
	if b, ok := v.(*box); ok {
		b.adopt()
		return b.clone()
	}
	return v
}

// Merge lays the resolved dict b over the resolved dict a, at a cost of b's size
// and without evaluating either's values.
func (c *Call) Merge(a, b any) any {
	lazily := func(d any) any {
		if view, ok := d.(View); ok {
			return Dict(view.entries())
		}
		return c.Copy(d)
	}
	a, b = lazily(a), lazily(b)
	if merged, ok := a.(*box); ok {
		merged.v = mergeDicts(merged.v, merged.incoming(b))
		return merged
	}
	return mergeDicts(a, unboxed(b))
}

// Member is v[key], which may be [Undefined] or escaped text: resolve or force it before
// reading it. If evaluating it fails, Member gives an [Undefined] and the call fails when
// Run returns.
func (c *Call) Member(v, key any) any {
	v, err := c.run.resolve(v)
	if err == nil {
		v, err = c.run.index(v, key)
	}
	if v, err = orUndefined(v, err); err != nil {
		c.failed = err
		return Undef("%v", err)
	}
	return v
}

// Variable gives one of the playbook's variables, resolved: [Undefined] if there is none.
func (c *Call) Variable(name string) (any, error) {
	v, ok := c.Scope.Lookup(name)
	if !ok {
		return Undefined{&miss{key: name, scope: c.Scope}}, nil
	}
	return c.run.resolve(v)
}

// Apply calls another function. The arguments may be raw, and a filter's or a
// test's input is the first. The result is resolved, and may be [Undefined].
func (c *Call) Apply(kind Kind, name string, args []any, named value.Dict) (any, error) {
	v, err := c.run.apply(kind, name, argumentsOf(args, named))
	return unwrap(v), err
}

// ApplyEach is [Call.Apply] with each of inputs in front of args. Pass the results
// through [List] to return them.
func (c *Call) ApplyEach(kind Kind, name string, inputs, args []any, named value.Dict) ([]any, error) {
	r := c.run
	fn, err := r.engine.find(kind, name)
	if err != nil {
		return nil, err
	}
	a := argumentsOf(append([]any{nil}, args...), named)
	if fn.RunEach != nil {
		return r.invokeOnce(callee{kind, name, fn}, inputs, a)
	}
	results := make([]any, len(inputs))
	for i, input := range inputs {
		a.list[0] = input
		if results[i], err = r.invoke(callee{kind, name, fn}, a); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// Callable reports whether v is a macro, a method or another function.
func Callable(v any) bool {
	_, ok := v.(callable)
	return ok
}

// arguments are those of one call, as the caller wrote them.
type arguments struct {
	list   []any
	names  []string
	values []any // one for each of names
}

func argumentsOf(list []any, named value.Dict) arguments {
	a := arguments{list: list}
	for name, v := range named.All() {
		a.names, a.values = append(a.names, value.Str(name)), append(a.values, v)
	}
	return a
}

// A callee is a Func and what to call it in messages.
type callee struct {
	kind Kind
	name string
	*Func
}

// An Absent is the error of using a function that drover lacks, and Ansible may have.
type Absent struct{ Err error }

func (a Absent) Error() string { return a.Err.Error() }
func (a Absent) Unwrap() error { return a.Err }

func (e *Engine) find(kind Kind, name string) (*Func, error) {
	if fn, ok := e.options.Library.Find(kind, name); ok {
		return fn, nil
	}
	if err := e.options.Missing(kind, name); err != nil {
		return nil, Absent{err}
	}
	return nil, Absent{problem.New("there is no %s named '%s'", kind, name).Suggest(name, e.options.Library.Names(kind))}
}

func (r *run) apply(kind Kind, name string, a arguments) (any, error) {
	fn, err := r.engine.find(kind, name)
	if err != nil {
		return nil, err
	}
	return r.invoke(callee{kind, name, fn}, a)
}

// invoke calls fn. If that needs an undefined value, so is the result.
func (r *run) invoke(fn callee, a arguments) (any, error) {
	if err := r.descend(); err != nil {
		return nil, err
	}
	c := r.calls.push()
	f := forcer{r: r, keepsMarks: fn.HandsOn}
	var v any
	err := f.prepare(c, fn, a)
	if err == nil {
		v, err = fn.Run(c)
	}
	if text, ok := unwrap(v).(string); ok && len(text) > value.MaxText {
		err = value.ErrTooMuchText // and value.Str may have cut it short
	}
	err = c.end(fn, err)
	r.ascend()
	switch {
	case err != nil:
		return orUndefined(nil, err)
	case f.unstorable || len(f.origins) > 0:
		return r.relink(v, f.origins)
	}
	if items, ok := v.([]any); ok && len(items) > 0 && !Constant(items[0]) {
		return List(items), nil // a list of tuples
	}
	return r.keep(v)
}

// invokeOnce hands RunEach all the inputs that are defined.
func (r *run) invokeOnce(fn callee, inputs []any, a arguments) ([]any, error) {
	results := make([]any, len(inputs))
	var defined []any
	for i, input := range inputs {
		v, err := orUndefined(r.force(input, forArgument))
		if err != nil {
			return nil, err
		}
		if results[i] = v; needed(v) == nil {
			defined = append(defined, v)
		}
	}
	if defined == nil {
		return results, nil
	}
	c := r.calls.push()
	var computed []any
	err := (&forcer{r: r}).prepare(c, fn, a)
	if err == nil {
		computed, err = fn.RunEach(c, defined)
	}
	if err == nil && len(computed) != len(defined) {
		err = fmt.Errorf("it gave %d results for %d inputs", len(computed), len(defined))
	}
	if err = c.end(fn, err); err != nil {
		return nil, err
	}
	for i, v := range results {
		if needed(v) == nil {
			results[i], computed = computed[0], computed[1:]
		}
	}
	return results, nil
}

// end gives c back, and says which function an error came from.
func (c *Call) end(fn callee, err error) error {
	c.run.calls.pop()
	if err == nil || c.failed != nil {
		return c.failed
	}
	switch _, named := errors.AsType[*problem.Failure](err); {
	case named || IsUndefined(err) || blamed(err):
		return err
	case fn.kind == builtin:
		return fmt.Errorf("%s(): %w", fn.name, err)
	}
	return &problem.Failure{Of: fmt.Sprintf("the %s %s", fn.kind, fn.name), Err: err}
}

// prepare fills c with the arguments a, matched to fn's parameters.
func (f *forcer) prepare(c *Call, fn callee, a arguments) (err error) {
	r := f.r
	*c = Call{Context: r.ctx, Scope: r.scope, Args: c.Args[:0], run: r, params: fn.Params, arguments: a}
	if fn.kind == Lookup {
		c.Context = context.WithValue(r.ctx, depthKey{}, r.depth+1)
	}
	if r.mutable && fn.kind == Filter && !fn.Raw {
		f.origins = origins{}
	}
	positional := min(len(a.list), len(fn.Params))
	if fn.kind == Lookup {
		positional = 0
	} else if len(a.list) > positional && !fn.Rest {
		return fmt.Errorf("too many arguments: it takes %s", parameterList(fn))
	}
	for i, param := range fn.Params {
		v := param.Default
		named := slices.Index(a.names, param.Name)
		switch {
		case i < positional && named >= 0 && fn.Named && i == 0:
			v, err = f.argument(fn, a.list[i]) // the input's name is not the caller's concern
		case i < positional && named >= 0:
			err = fmt.Errorf("the argument %s is given twice", param.Name)
		case i < positional:
			v, err = f.argument(fn, a.list[i])
		case named >= 0:
			v, err = f.argument(fn, a.values[named])
		case param.Required:
			err = fmt.Errorf("the argument %s is missing", param.Name)
		}
		if err != nil {
			return err
		}
		c.Args = append(c.Args, v)
	}
	if c.Rest, err = f.arguments(fn, a.list[positional:]); err != nil {
		return err
	}
	c.Named, err = f.named(fn, a, fn.Params[positional:])
	return err
}

func (f *forcer) arguments(fn callee, given []any) (rest []any, err error) {
	if len(given) == 0 {
		return nil, nil
	}
	rest = make([]any, len(given))
	for i := 0; i < len(given) && err == nil; i++ {
		rest[i], err = f.argument(fn, given[i])
	}
	return rest, err
}

// named collects the keyword arguments that none of params took.
func (f *forcer) named(fn callee, a arguments, params []Param) (value.Dict, error) {
	var others value.Dict
	for i, name := range a.names {
		if slices.ContainsFunc(params, func(p Param) bool { return p.Name == name }) {
			continue
		}
		if !fn.Named {
			return others, problem.New("it has no argument named %s: it takes %s", name, parameterList(fn)).
				Suggest(name, slices.Values(parameterNames(fn)))
		}
		v, err := f.argument(fn, a.values[i])
		if err != nil {
			return others, err
		}
		others = others.Set(name, v)
	}
	return others, nil
}

func (f *forcer) argument(fn callee, v any) (any, error) {
	if Constant(v) {
		return v, nil
	}
	resolve := f.r.resolve
	if fn.HandsOn {
		resolve = f.r.keep
	}
	v, err := resolve(v)
	if _, isObject := v.(object); err != nil || fn.Raw || isObject && fn.kind == Test {
		return v, err
	}
	f.unstorable = f.unstorable || v == Omit
	return f.force(v)
}

func parameterNames(fn callee) (names []string) {
	for i, param := range fn.Params {
		if isInput := i == 0 && fn.kind < Lookup || param.Name == receiver.Name; !isInput {
			names = append(names, param.Name)
		}
	}
	return names
}

func parameterList(fn callee) string {
	if names := parameterNames(fn); names != nil {
		return strings.Join(names, ", ")
	}
	return "none"
}
