package lang

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	exprlib "github.com/expr-lang/expr/builtin"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
)

// builtins returns expr's functions that take no predicate. Expr's own versions
// work by reflection, and on a Dict or a lazy list they would be wrong without
// saying so. One that is not listed here is refused.
func builtins() map[string]*Func {
	v, items := required("value"), required("array")
	return map[string]*Func{
		"len":    raw(define(func(c *Call) (any, error) { return value.Len(peek(c.Args[0])) }, v)),
		"type":   raw(define(func(c *Call) (any, error) { return exprType(c.Args[0]), nil }, v)),
		"string": define(func(c *Call) (any, error) { return exprText(c.Args[0]) }, v),
		"int":    define(toInt, v),
		"float":  define(toFloat, v),

		"abs":    define(absolute, v),
		"ceil":   rounder(math.Ceil),
		"floor":  rounder(math.Floor),
		"round":  rounder(math.Round),
		"log2":   define(func(c *Call) (any, error) { return math.Log2(c.number(c.Args[0])), nil }, v),
		"max":    aggregate(func(_ *Call, numbers []any) any { return slices.MaxFunc(numbers, compareNumbers) }),
		"min":    aggregate(func(_ *Call, numbers []any) any { return slices.MinFunc(numbers, compareNumbers) }),
		"mean":   aggregate(mean),
		"median": aggregate(median),

		"bitand":  bitwise(func(a, b int) (any, error) { return a & b, nil }),
		"bitor":   bitwise(func(a, b int) (any, error) { return a | b, nil }),
		"bitxor":  bitwise(func(a, b int) (any, error) { return a ^ b, nil }),
		"bitnand": bitwise(func(a, b int) (any, error) { return a &^ b, nil }),
		"bitnot":  define(func(c *Call) (any, error) { return ^c.integer(0), nil }, v),
		"bitshl":  shifter(func(a, by int) (int, bool) { return a << by, a<<by>>by == a }),
		"bitshr":  shifter(func(a, by int) (int, bool) { return a >> by, true }),
		"bitushr": shifter(func(a, by int) (int, bool) { return int(uint(a) >> by), true }),

		"upper":       textual(strings.ToUpper),
		"lower":       textual(strings.ToLower),
		"trim":        stripper(strings.TrimFunc),
		"trimPrefix":  textPair(strings.TrimPrefix),
		"trimSuffix":  textPair(strings.TrimSuffix),
		"hasPrefix":   textPair(strings.HasPrefix),
		"hasSuffix":   textPair(strings.HasSuffix),
		"indexOf":     finder(strings.Index, false),
		"lastIndexOf": finder(strings.LastIndex, false),
		"replace":     method(replace, required("old"), required("new"), optional("count", -1)),
		"split":       goSplitter(strings.SplitN),
		"splitAfter":  goSplitter(strings.SplitAfterN),
		"repeat":      method(func(c *Call) (any, error) { return c.run.spend(value.Mul(c.text(0), c.natural(1))) }, required("count")),
		"join":        define(func(c *Call) (any, error) { return joinStrings(c.array(), c.text(1)) }, items, optional("separator", "")),

		"toJSON":     define(func(c *Call) (any, error) { return pyjson.Encode(c.Args[0], pyjson.Options{Indent: 2}) }, v),
		"fromJSON":   method(func(c *Call) (any, error) { return pyjson.Decode([]byte(c.text(0))) }),
		"toBase64":   textual(func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }),
		"fromBase64": method(fromBase64),

		"now":      define(func(c *Call) (any, error) { return zoned(c.now()), nil }),
		"date":     variadic(method(date)),
		"duration": method(duration),

		"first":   raw(define(func(c *Call) (any, error) { return c.itemOrNil(0), nil }, items)),
		"last":    raw(define(func(c *Call) (any, error) { return c.itemOrNil(-1), nil }, items)),
		"get":     raw(define(get, v, required("key"))),
		"take":    raw(define(take, items, required("count"))),
		"concat":  raw(variadic(define(concat, items))),
		"reverse": define(func(c *Call) (any, error) { return sliceOf(c.array(), bounds{step: -1}), nil }, items),
		"uniq":    define(uniq, items),
		"flatten": define(func(c *Call) (any, error) { return c.run.flatten([]any{}, c.array()) }, items),
		"sort": define(func(c *Call) (any, error) {
			return opSortBy(c.run, []any{c.array(), c.array(), c.Args[1]})
		}, items, optional("order", "asc")),

		"keys":      lister(func(key, _ any) any { return key }),
		"values":    lister(func(_, v any) any { return v }),
		"toPairs":   lister(func(key, v any) any { return List([]any{key, v}) }),
		"fromPairs": raw(define(fromPairs, items)),
		"merge":     raw(variadic(define(merge, required("map"), required("other")))),
	}
}

// number reads an int or a float. Unlike Python, expr takes no bool for one.
func (c *Call) number(v any) float64 {
	if f, ok := value.Number(v); ok && v != true && v != false {
		return f
	}
	return argumentAs[float64](c, v, "a number")
}

func compareNumbers(a, b any) int {
	order, _ := value.Compare(a, b) // aggregate has checked the types
	return order
}

func (c *Call) natural(i int) int {
	n := c.integer(i)
	if n < 0 && c.failed == nil {
		c.failed = fmt.Errorf("expected a count, got %d", n)
	}
	return max(n, 0)
}

// array gives the items of the first argument.
func (c *Call) array() []any { return c.arrayOf(c.Args[0]) }

// arrayOf gives the items of an argument. Those of a raw one may be lazy.
func (c *Call) arrayOf(v any) []any {
	if items, ok := value.List(peek(v)); ok {
		return items
	}
	return argumentAs[[]any](c, v, "an array")
}

func (c *Call) itemOrNil(i int) any {
	item, _ := itemAt(c.array(), i)
	return item
}

func toInt(c *Call) (any, error) {
	switch v := c.Args[0].(type) {
	case int, value.Big:
		return v, nil
	case string:
		return value.ParseWhole(v, 10)
	}
	return value.Truncate(c.number(c.Args[0]))
}

func toFloat(c *Call) (any, error) {
	if text, ok := c.Args[0].(string); ok {
		f, err := strconv.ParseFloat(text, 64)
		return f, errors.Unwrap(err)
	}
	return c.number(c.Args[0]), nil
}

func absolute(c *Call) (any, error) {
	if math.Signbit(c.number(c.Args[0])) {
		return value.Neg(c.Args[0])
	}
	return c.Args[0], nil
}

// rounder gives an int where expr gives a float, so that the result can be an index.
func rounder(round func(float64) float64) *Func {
	return define(func(c *Call) (any, error) {
		if value.TypeName(c.Args[0]) == "int" {
			return c.Args[0], nil
		}
		return value.Truncate(round(c.number(c.Args[0])))
	}, required("number"))
}

// aggregate makes a function of one or more numbers, in arrays or not.
func aggregate(reduce func(c *Call, numbers []any) any) *Func {
	return variadic(define(func(c *Call) (any, error) {
		numbers, err := c.run.flatten(nil, c.Rest)
		if err == nil && len(numbers) == 0 {
			err = errors.New("there are no numbers")
		}
		if err != nil {
			return nil, err
		}
		for _, n := range numbers {
			c.number(n)
		}
		return reduce(c, numbers), nil
	}))
}

func mean(c *Call, numbers []any) any {
	sum := 0.0
	for _, n := range numbers {
		sum += c.number(n)
	}
	return sum / float64(len(numbers))
}

func median(c *Call, numbers []any) any {
	slices.SortFunc(numbers, compareNumbers)
	return mean(c, numbers[(len(numbers)-1)/2:len(numbers)/2+1])
}

func bitwise(op func(a, b int) (any, error)) *Func {
	return define(func(c *Call) (any, error) { return op(c.integer(0), c.integer(1)) }, required("a"), required("b"))
}

func shifter(shift func(a, by int) (result int, fits bool)) *Func {
	return bitwise(func(a, by int) (any, error) {
		if by < 0 {
			return nil, errors.New("the shift must not be negative")
		}
		if result, fits := shift(a, by); fits {
			return result, nil
		}
		return nil, value.ErrOverflow
	})
}

func goSplitter(split func(s, separator string, n int) []string) *Func {
	return method(func(c *Call) (any, error) {
		return textList(split(c.text(0), c.text(1), withinLimit(c.integer(2))))
	}, required("separator"), optional("count", -1))
}

func fromBase64(c *Call) (any, error) {
	data, err := base64.StdEncoding.DecodeString(c.text(0))
	return string(data), err
}

func zoned(t time.Time) value.Time { return value.Time{At: t.Truncate(time.Microsecond), Zoned: true} }

// date leaves the parsing to expr, which knows its own list of layouts.
func date(c *Call) (any, error) {
	args := []any{c.text(0)}
	for _, arg := range c.Rest {
		args = append(args, argumentAs[string](c, arg, "a string"))
	}
	if len(args) > 3 {
		return nil, errors.New("it takes a text, a layout and a time zone, and no more")
	}
	parsed, err := exprlib.Builtins[exprlib.Index["date"]].Func(args...)
	t, _ := parsed.(time.Time)
	return zoned(t), err
}

func duration(c *Call) (any, error) {
	d, err := time.ParseDuration(c.text(0))
	return value.Delta(d.Microseconds()), err
}

func get(c *Call) (any, error) {
	key, err := c.run.key(c.Args[1])
	if err != nil {
		return nil, err
	}
	v, _, err := c.run.element(c.Args[0], key)
	return v, err
}

func take(c *Call) (any, error) {
	items := c.array()
	n := min(c.natural(1), len(items))
	return List(items[:n:n]), nil
}

func concat(c *Call) (joined any, err error) {
	asList := func(v any) any {
		if isList(v) {
			return unboxed(v)
		}
		return List(c.arrayOf(v))
	}
	joined = asList(c.Args[0])
	for i := 0; i < len(c.Rest) && err == nil; i++ {
		joined, err = joinLists(joined, asList(c.Rest[i]))
	}
	return joined, err
}

func uniq(c *Call) (any, error) {
	var seen value.Builder
	for _, item := range c.array() {
		seen.Set(item, nil)
	}
	return seen.Dict().Keys(), nil
}

// flatten appends to flat whatever in items is not itself a list.
func (r *run) flatten(flat, items []any) ([]any, error) {
	err := r.descend()
	if err != nil {
		return nil, err
	}
	defer r.ascend()
	for i := 0; i < len(items) && err == nil; i++ {
		if inner, ok := value.List(items[i]); ok {
			flat, err = r.flatten(flat, inner)
		} else if flat = append(flat, items[i]); len(flat) > value.MaxItems {
			err = value.ErrTooManyItems
		}
	}
	return flat, err
}

func fromPairs(c *Call) (any, error) {
	c.Rest = []any{List(c.array())}
	return dictOf(c)
}

func merge(c *Call) (any, error) {
	merged := c.Args[0]
	for _, more := range slices.Concat(c.Args[1:], c.Rest) {
		if !isDict(merged) || !isDict(more) {
			return nil, fmt.Errorf("cannot merge %s and %s", exprType(merged), exprType(more))
		}
		merged = c.Merge(merged, more)
	}
	return merged, nil
}
