package library

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// A call is one use of a function. Like a bufio.Scanner it keeps its first
// error, which replaces the function's result; a method that fails returns a
// zero value.
type call struct {
	*lang.Call
	lib    *library
	params []lang.Param
	err    error
}

// fail records err, if it is the first.
func (c *call) fail(err error) any {
	if c.err == nil {
		c.err = err
	}
	return nil
}

func (c *call) failf(format string, args ...any) any { return c.fail(problem.New(format, args...)) }

// check returns v and records err.
func (c *call) check(v any, err error) any {
	c.fail(err)
	return v
}

// mistyped refuses argument i. It names only its type, as it may be a secret.
func (c *call) mistyped(i int, want string) any {
	name := "the input"
	if i > 0 {
		name = c.params[i].Name
	}
	return c.failf("%s must be %s, not %s", name, want, value.TypeName(c.Args[i]))
}

// str returns argument i as Python's str() would.
func (c *call) str(i int) string {
	s := value.Str(c.Args[i])
	if !c.fitsText(float64(len(s))) {
		return ""
	}
	return s
}

// text returns argument i, which must be a string.
func (c *call) text(i int) string {
	s, ok := c.Args[i].(string)
	if !ok {
		c.mistyped(i, "a string")
	}
	return s
}

func (c *call) integer(i int) int {
	n, ok := value.Integer(c.Args[i])
	if _, huge := c.Args[i].(value.Big); huge {
		c.fail(value.ErrOverflow)
	} else if !ok {
		c.mistyped(i, "an integer")
	}
	return n
}

// exactOr returns argument i, an integer of any size, or fallback if it is none.
func (c *call) exactOr(i int, fallback int64) *big.Int {
	n, ok := value.Exact(c.Args[i])
	if ok {
		return n
	}
	if c.Args[i] != nil {
		c.mistyped(i, "an integer")
	}
	return big.NewInt(fallback)
}

// integerOr returns argument i, or fallback if it is none.
func (c *call) integerOr(i, fallback int) int {
	if c.Args[i] == nil {
		return fallback
	}
	return c.integer(i)
}

func (c *call) number(i int) float64 {
	f, ok := value.Number(c.Args[i])
	if !ok {
		c.mistyped(i, "a number")
	}
	return f
}

func (c *call) flag(i int) bool { return value.Truthy(c.Args[i]) }

// choice returns argument i, which must be one of options.
func (c *call) choice(i int, options ...string) string {
	s := c.str(i)
	if !slices.Contains(options, s) {
		c.fail(problem.New("%s cannot be %q", c.params[i].Name, s).Fix("use one of %s", strings.Join(options, ", ")))
	}
	return s
}

// keyword returns one of the further keyword arguments.
func (c *call) keyword(name string, fallback any) any {
	if v, ok := c.Named.Get(name); ok {
		return v
	}
	return fallback
}

// onlyKeywords refuses any further keyword argument but these.
func (c *call) onlyKeywords(names ...string) {
	for key := range c.Named.All() {
		if name := value.Str(key); !slices.Contains(names, name) {
			c.fail(problem.New("unsupported argument %q", name).
				Fix("use %s", strings.Join(names, ", ")).Suggest(name, slices.Values(names)))
		}
	}
}

func isUndefined(v any) bool {
	_, ok := v.(lang.Undefined)
	return ok
}

// defined returns v, and fails if it is undefined. The engine decides, because
// it lets the value of a false "a if b" pass for empty text.
func (c *call) defined(v any) any {
	if isUndefined(v) {
		return c.force(v)
	}
	return v
}

// force evaluates all of v.
func (c *call) force(v any) any { return c.check(c.Force(v)) }

// resolve evaluates v far enough to tell its type. A container stays as it is.
func (c *call) resolve(v any) any { return c.defined(c.check(c.Resolve(v))) }

// open evaluates the top of v. A list or dict that it returns may have lazy
// parts, so it must pass through lang.List or lang.Dict to become a result.
func (c *call) open(v any) any { return c.defined(c.check(c.Shallow(v))) }

// truthy is Python's bool(), without evaluating v's parts.
func (c *call) truthy(v any) bool { return value.Truthy(c.open(v)) }

// items returns what a loop over v would visit, unevaluated.
func (c *call) items(v any) []any {
	items, err := value.Items(c.open(v))
	c.fail(err)
	return items
}

// dict returns the entries of v, unevaluated.
func (c *call) dict(v any, what string) value.Dict {
	v = c.open(v)
	d, ok := v.(value.Dict)
	if !ok {
		c.failf("%s must be a dict, not %s", what, value.TypeName(v))
	}
	return d
}

// getter returns the function that follows an attribute such as "a.0.b" from an
// item. A step that finds nothing gives fallback, unless that is nil.
func (c *call) getter(attribute, fallback any) func(item any) any {
	var path []any
	if dotted, ok := attribute.(string); ok {
		for step := range strings.SplitSeq(dotted, ".") {
			if index, err := strconv.ParseUint(step, 10, 63); err == nil {
				path = append(path, int(index))
			} else {
				path = append(path, step)
			}
		}
	} else if attribute != nil {
		path = []any{attribute}
	}
	return func(item any) any {
		for _, step := range path {
			if item = c.Member(item, step); fallback != nil && isUndefined(item) {
				item = fallback
			}
		}
		return item
	}
}

// fitsList reports whether a result may hold this many items, and fails if not.
// Sizes are floats so that computing one cannot overflow.
func (c *call) fitsList(items float64) bool {
	if items > value.MaxItems {
		c.fail(value.ErrTooManyItems)
	}
	return c.err == nil
}

// fitsText is fitsList for bytes of text.
func (c *call) fitsText(size float64) bool {
	if size > value.MaxText {
		c.fail(value.ErrTooMuchText)
	}
	return c.err == nil
}

// join is strings.Join, within the limit on text.
func (c *call) join(parts []string, separator string) string {
	size := float64(len(separator)) * float64(len(parts))
	for _, part := range parts {
		size += float64(len(part))
	}
	if !c.fitsText(size) {
		return ""
	}
	return strings.Join(parts, separator)
}

// mapped returns f of each item.
func mapped[From, To any](items []From, f func(From) To) []To {
	out := make([]To, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
