package lang

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/pystr"
	"github.com/drover-run/drover/internal/value"
)

// An object is a value that exists only inside a template: a macro, a loop, a
// namespace. Every object is a pointer.
type object interface {
	TypeName() string
	attribute(r *run, name string) (v any, ok bool, err error)
}

// Objects travel as any, so nothing else would notice one that fell short.
var (
	_ = []object{&namespace{}, &cycler{}, &module{}, &document{}, &zone{}}
	_ = []callable{&function{}, &macro{}, &loop{}, &blockCall{}}
)

// element finds the key or index in the resolved value v.
func (r *run) element(v, key any) (_ any, ok bool, _ error) {
	if view, ok := v.(View); ok {
		name, _ := key.(string)
		if v, ok = view.Scope.Lookup(name); !ok {
			return nil, false, nil
		}
		v, err := r.within(view.Scope, v)
		return v, true, err
	}
	switch c := r.contents(v).(type) {
	case value.Dict:
		v, ok = c.Get(key)
	case []any:
		v, ok = itemAt(c, key)
	case value.Tuple:
		v, ok = itemAt(c, key)
	case string:
		if i, isIndex := value.Integer(key); isIndex {
			char := sliceText(c, bounds{start: &i, step: 1}.single())
			return Inherit(v, char), char != "", nil
		}
	}
	if !ok {
		return nil, false, nil
	}
	v, err := r.keep(v)
	return v, true, err
}

func itemAt(items []any, key any) (any, bool) {
	i, ok := value.Integer(key)
	if i < 0 {
		i += len(items)
	}
	if !ok || i < 0 || i >= len(items) {
		return nil, false
	}
	return items[i], true
}

// tupleFields name the items of Python's named tuples, by their length: those of
// groupby, isocalendar and timetuple.
var tupleFields = map[int][]string{
	2: {"grouper", "list"},
	3: {"year", "week", "weekday"},
	9: {"tm_year", "tm_mon", "tm_mday", "tm_hour", "tm_min", "tm_sec", "tm_wday", "tm_yday", "tm_isdst"},
}

// attribute finds what Python's getattr would: a method or a property.
func (r *run) attribute(v any, name string) (any, bool, error) {
	if o, ok := v.(object); ok {
		return o.attribute(r, name)
	}
	if fn, ok := r.engine.methods.of(v)[name]; ok {
		return &function{name: name, Func: fn, self: v}, true, nil
	}
	if tuple, ok := v.(value.Tuple); ok {
		if i := slices.Index(tupleFields[len(tuple)], name); i >= 0 {
			return r.element(tuple, i)
		}
	}
	v, ok := timeProperty(v, name)
	return v, ok, nil
}

// index is v[key]: an element, or else an attribute, or else undefined.
func (r *run) index(v, key any) (any, error) {
	if _, ok := v.(Undefined); ok {
		return orUndefined(nil, needed(v))
	}
	key, err := r.operand(key)
	if err != nil {
		return nil, err
	}
	found, ok, err := r.element(v, key)
	if name, isName := key.(string); isName && !ok {
		found, ok, err = r.attribute(v, name)
	}
	if !ok {
		return noMember(v, key), nil
	}
	return found, err
}

// dot is v.name, which tries the attribute first.
func (r *run) dot(v any, name string) (any, error) {
	if found, ok, err := r.attribute(v, name); ok {
		return found, err
	}
	return r.index(v, name)
}

// bounds are a slice's start, stop and step. A nil start or stop was left out.
type bounds struct {
	start, stop *int
	step        int
}

// single makes b select only the item at its start, if there is one.
func (b bounds) single() bounds {
	if stop := *b.start + 1; stop != 0 {
		b.stop = &stop
	}
	return b
}

// over gives the first index and the count that b selects from n items.
func (b bounds) over(n int) (first, count int) {
	low, high := 0, n
	if b.step < 0 {
		low, high = -1, n-1
	}
	clamp := func(i *int, otherwise int) int {
		switch {
		case i == nil:
			return otherwise
		case *i < 0:
			return max(*i+n, low)
		}
		return min(*i, high)
	}
	if b.step < 0 {
		first = clamp(b.start, high)
		return first, rangeLength(first, clamp(b.stop, low), b.step)
	}
	first = clamp(b.start, low)
	return first, rangeLength(first, clamp(b.stop, high), b.step)
}

// rangeLength is len(range(start, stop, step)), or just over the limit on lists.
func rangeLength(start, stop, step int) int {
	if step < 0 {
		start, stop, step = stop, start, -step
	}
	if start >= stop {
		return 0
	}
	return int(min((uint(stop-start)-1)/uint(step), 1<<62)) + 1
}

func boundsOf(start, stop, step any) (bounds, error) {
	var given [3]*int
	for i, v := range []any{start, stop, step} {
		if err := needed(v); err != nil {
			return bounds{}, err
		}
		if n, ok := value.Integer(v); ok {
			given[i] = &n
		} else if v != nil {
			return bounds{}, fmt.Errorf("slice indices must be integers or None, not %s", value.TypeName(v))
		}
	}
	b := bounds{given[0], given[1], 1}
	if given[2] != nil {
		b.step = *given[2]
	}
	if b.step == 0 {
		return b, errors.New("slice step cannot be zero")
	}
	return b, nil
}

func sliceOf[T any](items []T, b bounds) []T {
	first, count := b.over(len(items))
	if b.step == 1 {
		return items[first : first+count : first+count]
	}
	picked := make([]T, count)
	for i := range picked {
		picked[i] = items[first+i*b.step]
	}
	return picked
}

func sliceText(text string, b bounds) string {
	if b.step == 1 && pystr.IsASCII(text) {
		first, count := b.over(len(text))
		return text[first : first+count]
	}
	// Splitting keeps bytes that are not UTF-8, which a []rune would replace.
	return strings.Join(sliceOf(strings.Split(text, ""), b), "")
}

// opSlice is v[start:stop:step].
func opSlice(r *run, args []any) (any, error) {
	v := args[0]
	if err := needed(v); err != nil {
		return orUndefined(nil, err)
	}
	b, err := boundsOf(args[1], args[2], args[3])
	if err != nil {
		return nil, err
	}
	switch c := r.contents(v).(type) {
	case string:
		return Inherit(v, sliceText(c, b)), nil
	case value.Tuple:
		return value.Tuple(sliceOf(c, b)), nil
	case []any:
		if Constant(v) {
			return sliceOf(c, b), nil
		}
		return List(sliceOf(c, b)), nil
	}
	return nil, fmt.Errorf("'%s' object cannot be sliced", value.TypeName(v))
}
