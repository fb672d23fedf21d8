package lang

import (
	"slices"

	"github.com/drover-run/drover/internal/value"
)

// A [value.Escaped] is not [Constant], so a list or a dict that holds one is lazy, and
// plain data never hides one. Code gets a plain string in its place unless it asks:
//
//	the plain string  the value as it is
//	run.resolve       run.keep
//	run.eval          run.evalKeeping
//	site.do           site.carry
//	Call.Args         Call.Given
//
// Every result is forced, which unwraps the rest. So code that knows nothing of escaped
// text can drop the mark, but cannot take the text for something else. The same goes for
// the marked text of mark.go.

// unwrap gives the string in escaped or marked text, and any other value as it is.
func unwrap(v any) any {
	if e, ok := v.(value.Escaped); ok {
		return string(e)
	}
	return unmarkText(v)
}

func unwrapAll(values []any) {
	for i, v := range values {
		values[i] = unwrap(v)
	}
}

func isEscaped(v any) bool {
	_, ok := v.(value.Escaped)
	return ok
}

// Inherit marks made as escaped if from is. It may be a text, or a list or tuple of them.
func Inherit(from, made any) any {
	if !isEscaped(from) {
		return made
	}
	if text, ok := made.(string); ok {
		return value.Escaped(text)
	}
	return mapMembers(made, func(part any) any { return Inherit(from, part) })
}

// Restore returns v, which is what given evaluated to, as escaped or marked text if given is that.
func (c *Call) Restore(v, given any) any {
	if _, isText := v.(string); isText && !Constant(given) {
		if kept, err := c.run.keep(given); err == nil && (isEscaped(kept) || isMarkedText(kept)) {
			return kept
		}
	}
	return v
}

// Given is Args[i], but escaped or marked text if the caller passed that. A function may
// return it, or put it in a container that goes through [List] or [Dict].
func (c *Call) Given(i int) any { return c.Restore(c.Args[i], c.passed(i)) }

// GivenRest is [Call.Given] for Rest.
func (c *Call) GivenRest() []any {
	rest := slices.Clone(c.Rest)
	for i, given := range c.passedRest() {
		rest[i] = c.Restore(rest[i], given)
	}
	return rest
}

// GivenNamed is [Call.Given] for Named.
func (c *Call) GivenNamed() value.Dict {
	named := c.Named
	for i, name := range c.arguments.names {
		if v := c.Restore(named.At(name), c.arguments.values[i]); isEscaped(v) || isMarkedText(v) {
			named = named.Set(name, v)
		}
	}
	return named
}

// passed gives what the caller passed for parameter i, or nil.
func (c *Call) passed(i int) any {
	a := &c.arguments
	if i < len(a.list)-len(c.Rest) {
		return a.list[i]
	}
	if named := slices.Index(a.names, c.params[i].Name); named >= 0 {
		return a.values[named]
	}
	return nil
}

func (c *Call) passedRest() []any { return c.arguments.list[len(c.arguments.list)-len(c.Rest):] }

// Inheriting changes fn, which makes text from its input, so that escaped text gives
// escaped text.
func Inheriting(fn *Func) {
	run := fn.Run
	fn.Run = func(c *Call) (any, error) {
		input := c.Given(0)
		v, err := run(c)
		return Inherit(input, v), err
	}
}

// FillIns gives Rest and Named for a format that is escaped, with the escaped text in
// them kept at every depth. Only the methods of [value.Escaped] can take the result.
func (c *Call) FillIns() (value.Tuple, value.Dict, error) {
	rest := make(value.Tuple, len(c.Rest))
	var err error
	for i, given := range c.passedRest() {
		if rest[i], err = c.run.fillIn(given); err != nil {
			return nil, value.Dict{}, err
		}
	}
	var named value.Dict
	for i, name := range c.arguments.names {
		v, err := c.run.fillIn(c.arguments.values[i])
		if err != nil {
			return nil, value.Dict{}, err
		}
		named = named.Set(name, v)
	}
	return rest, named, nil
}

func (r *run) fillIn(v any) (any, error) { return (&forcer{r: r, keepsEscaped: true}).force(v) }

// escaping teaches one of Jinja's binary operators what it does to escaped text.
func escaping(name string, op operation) operation {
	return func(r *run, args []any) (any, error) {
		args[0], args[1] = unmarkText(args[0]), unmarkText(args[1])
		a, b := args[0], args[1]
		if !isEscaped(a) && !isEscaped(b) {
			return op(r, args)
		}
		if format, ok := a.(value.Escaped); ok && name == "%" && needed(b) == nil {
			b, err := r.fillIn(b)
			if err != nil {
				return nil, err
			}
			return format.Format(b)
		}
		if name == "+" {
			args[0], args[1] = escapeText(a), escapeText(b)
		}
		unwrapAll(args)
		v, err := op(r, args)
		if text, ok := v.(string); ok && (name == "+" || name == "*") {
			return value.Escaped(text), err
		}
		return v, err
	}
}

// escapeText escapes a plain string, and leaves any other value as it is.
func escapeText(v any) any {
	if _, ok := v.(string); ok {
		return value.Escape(v)
	}
	return v
}

// withEscaping teaches the methods of text what they do to escaped text.
func withEscaping(methods map[string]*Func) map[string]*Func {
	// These put an argument into the text, so they escape it first.
	for name, i := range map[string]int{"replace": 2, "ljust": 2, "rjust": 2, "center": 2} {
		onEscaped(methods[name], func(c *Call, _ value.Escaped, run func(*Call) (any, error)) (any, error) {
			c.Args[i] = unwrap(escapeText(Plain(c.Given(i))))
			return run(c)
		})
	}
	onEscaped(methods["join"], func(c *Call, _ value.Escaped, run func(*Call) (any, error)) (any, error) {
		given, err := c.run.fillIn(c.passed(1))
		if err != nil {
			return nil, err
		}
		items, err := value.Items(unwrap(given))
		if err != nil {
			return nil, err
		}
		c.Args[1] = mapItems(items, func(item any) any { return string(value.Escape(item)) })
		return run(c)
	})
	onEscaped(methods["format"], func(c *Call, format value.Escaped, _ func(*Call) (any, error)) (any, error) {
		rest, named, err := c.FillIns()
		if err != nil {
			return nil, err
		}
		return format.FormatBraces(rest, named)
	})
	onEscaped(methods["format_map"], func(c *Call, format value.Escaped, _ func(*Call) (any, error)) (any, error) {
		given, err := c.run.fillIn(c.passed(1))
		if err != nil {
			return nil, err
		}
		return format.FormatBraces(nil, argumentAs[value.Dict](c, given, "a dict"))
	})
	for name, fn := range methods {
		if name != "encode" && name != "maketrans" { // which give bytes and a table
			Inheriting(fn)
		}
	}
	return methods
}

// onEscaped has fn call instead if its receiver is escaped. That gets fn's own Run.
func onEscaped(fn *Func, instead func(c *Call, self value.Escaped, run func(*Call) (any, error)) (any, error)) {
	run := fn.Run
	fn.Run = func(c *Call) (any, error) {
		if self, ok := c.Given(0).(value.Escaped); ok {
			return instead(c, self, run)
		}
		return run(c)
	}
}
