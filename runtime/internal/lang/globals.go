package lang

import (
	"context"
	"errors"
	"fmt"

	"github.com/drover-run/drover/internal/value"
)

// globals returns the names that every Jinja template has, unless a variable hides them.
func globals() map[string]any {
	all := map[string]any{"omit": Omit}
	query := lookupFunc(true)
	for name, fn := range map[string]*Func{
		"range":     define(rangeOf, required("start"), optional("stop", nil), optional("step", 1)),
		"dict":      raw(open(define(dictOf))),
		"namespace": raw(open(define(newNamespace))),
		"lookup":    lookupFunc(false),
		"query":     query,
		"q":         query,
		"now":       define(now, optional("utc", false), optional("fmt", nil)),
		"undef":     define(undef, optional("hint", nil)),
		"cycler":    raw(variadic(define(newCycler))),
		"joiner":    define(newJoiner, optional("sep", ", ")),
		"lipsum":    open(define(func(*Call) (any, error) { return nil, errors.New("it is not supported") })),
	} {
		all[name] = &function{name: name, Func: fn}
	}
	return all
}

func rangeOf(c *Call) (any, error) {
	if c.Args[1] == nil {
		c.Args[0], c.Args[1] = 0, c.Args[0]
	}
	start, stop, step := c.integer(0), c.integer(1), c.integer(2)
	if step == 0 {
		return nil, errors.New("the step must not be zero")
	}
	return c.run.spend(count(start, rangeLength(start, stop, step), step))
}

// count lists n integers.
func count(start, n, step int) (any, error) {
	if n > value.MaxItems {
		return nil, value.ErrTooManyItems
	}
	items := make([]any, n)
	for i := range items {
		items[i] = start + i*step
	}
	return items, nil
}

// dictOf is Python's dict(): a dict or pairs, and then named entries.
func dictOf(c *Call) (any, error) {
	for _, v := range c.Named.All() {
		if isMissing(v) {
			return nil, needed(v)
		}
	}
	switch {
	case len(c.Rest) > 1:
		return nil, fmt.Errorf("expected at most 1 argument, got %d", len(c.Rest))
	case len(c.Rest) == 0:
		return Dict(c.GivenNamed()), nil
	case isDict(c.Rest[0]):
		return c.Merge(c.Rest[0], Dict(c.GivenNamed())), nil
	}
	r := c.run
	pairs, err := r.items(c.Rest[0])
	if err != nil {
		return nil, err
	}
	b := value.NewBuilder(len(pairs))
	for i, pair := range pairs {
		if pair, err = r.resolve(pair); err != nil {
			return nil, err
		}
		both, err := r.items(pair)
		if err != nil {
			return nil, err
		}
		if len(both) != 2 {
			return nil, fmt.Errorf("dictionary update sequence element #%d has length %d; 2 is required", i, len(both))
		}
		key, err := r.key(both[0])
		if err != nil {
			return nil, err
		}
		b.Set(key, both[1])
	}
	b.SetAll(c.GivenNamed())
	return Dict(b.Dict()), nil
}

// A namespace holds attributes that set can change from within a loop.
type namespace struct{ locals }

func newNamespace(c *Call) (any, error) {
	d, err := dictOf(c)
	entries, _ := peek(d).(value.Dict)
	ns := &namespace{}
	for key, v := range entries.All() {
		ns.put(value.Str(key), c.run.identify(v))
	}
	return ns, err
}

func (*namespace) TypeName() string { return "namespace" }

func (ns *namespace) attribute(r *run, name string) (any, bool, error) {
	v, ok, _ := ns.find(name)
	v, err := r.keep(v)
	return v, ok, err
}

func now(c *Call) (any, error) {
	at := c.now().Local()
	if value.Truthy(c.Args[0]) {
		at = at.UTC()
	}
	if value.Truthy(c.Args[1]) {
		return naive(at).Strftime(c.text(1)), nil
	}
	return naive(at), nil
}

func undef(c *Call) (any, error) {
	if !value.Truthy(c.Args[0]) {
		return Undef("Mandatory variable has not been overridden"), nil
	}
	return Undef("%s", value.Str(c.Args[0])), nil
}

type cycler struct {
	items []any
	index int
}

func newCycler(c *Call) (any, error) {
	if c.Rest == nil {
		return nil, errors.New("there is nothing to cycle through")
	}
	return &cycler{items: c.GivenRest()}, nil
}

func (*cycler) TypeName() string { return "cycler" }

func (y *cycler) attribute(_ *run, name string) (any, bool, error) {
	var method func(*Call) (any, error)
	switch name {
	case "current":
		return y.items[y.index], true, nil
	case "next":
		method = func(*Call) (any, error) {
			current := y.items[y.index]
			y.index = (y.index + 1) % len(y.items)
			return current, nil
		}
	case "reset":
		method = func(*Call) (any, error) {
			y.index = 0
			return nil, nil
		}
	}
	return &function{name: name, Func: define(method)}, method != nil, nil
}

// newJoiner returns a function that gives nothing at first, and then the separator.
func newJoiner(c *Call) (any, error) {
	next, separator := any(""), c.Given(0)
	return &function{name: "joiner", Func: define(func(*Call) (any, error) {
		current := next
		next = separator
		return current, nil
	})}, nil
}

// lookupFunc returns lookup, or query if the result is always to be a list.
func lookupFunc(alwaysList bool) *Func {
	return raw(open(define(func(c *Call) (any, error) {
		name := c.text(0)
		if c.failed != nil {
			return nil, nil
		}
		fn, err := c.run.engine.find(Lookup, name)
		if err != nil {
			return nil, err
		}
		return c.run.lookup(callee{Lookup, name, fn}, c.Rest, c.Named, alwaysList)
	}, required("lookup name"))))
}

func (r *run) lookup(fn callee, terms []any, options value.Dict, wantList bool) (any, error) {
	if !wantList {
		var err error
		if wantList, err = r.truthy(options.At("wantlist")); err != nil {
			return nil, err
		}
	}
	onError, err := r.operand(options.At("errors"))
	if err != nil {
		return nil, err
	}
	if onError != nil && onError != "strict" && onError != "warn" && onError != "ignore" {
		return nil, fmt.Errorf("errors must be strict, warn or ignore, not %s", value.Repr(onError))
	}
	// allow_unsafe has no effect in Ansible either: what a lookup gives is never evaluated.
	found, err := r.invoke(fn, argumentsOf(terms, options.Delete("wantlist", "errors", "allow_unsafe")))
	switch {
	case err == nil && wantList:
		return found, nil
	case err == nil:
		return r.joinTerms(found)
	case onError == nil || onError == "strict" || isFatal(err):
		return nil, err
	case onError == "warn":
		r.warn(err.Error())
	}
	if wantList {
		return []any{}, nil
	}
	return nil, nil
}

// A Refusal is the error of a safeguard. A lookup's option errors does not excuse it,
// since the lookup would then give nothing where it otherwise has an answer.
type Refusal struct{ Err error }

func (r Refusal) Error() string { return r.Err.Error() }
func (r Refusal) Unwrap() error { return r.Err }

func isFatal(err error) bool {
	_, limit := errors.AsType[limitError](err)
	_, refused := errors.AsType[Refusal](err)
	return limit || refused || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// joinTerms gives a lookup's one result, or its strings with commas between them.
func (r *run) joinTerms(found any) (any, error) {
	items, ok := r.contents(found).([]any)
	if !ok || len(items) == 0 {
		return found, nil
	}
	if len(items) == 1 {
		return items[0], nil
	}
	texts := make([]string, len(items))
	for i, item := range items {
		item, err := r.resolve(item)
		if texts[i], ok = item.(string); !ok {
			return found, err
		}
	}
	return joinTexts(texts, ",")
}
