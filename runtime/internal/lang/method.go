package lang

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/drover-run/drover/internal/value"
)

// mutators are the methods that change their receiver.
var mutators = []string{"append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse", "update", "setdefault", "popitem"}

// methodTables hold Python's methods for each type.
type methodTables struct{ text, list, tuple, dict, date, clock, datetime, delta map[string]*Func }

func methods() methodTables {
	list := listMethods()
	date, clock, datetime := timeMethods()
	return methodTables{
		text: withEscaping(textMethods()), list: list, dict: dictMethods(), date: date, clock: clock, datetime: datetime, delta: deltaMethods(),
		tuple: map[string]*Func{"index": list["index"], "count": list["count"]},
	}
}

// of returns the methods of the resolved value v.
func (m *methodTables) of(v any) map[string]*Func {
	switch v := v.(type) {
	case string, value.Escaped, *vaulted, *written:
		return m.text
	case value.Tuple:
		return m.tuple
	case value.Time:
		if v.DateOnly {
			return m.date
		} else if v.TimeOnly {
			return m.clock
		}
		return m.datetime
	case value.Delta:
		return m.delta
	}
	switch {
	case isList(v):
		return m.list
	case isDict(v):
		return m.dict
	}
	return nil
}

func (m *methodTables) has(name string) bool {
	return m.text[name] != nil || m.list[name] != nil || m.dict[name] != nil || m.datetime[name] != nil || m.delta[name] != nil
}

func method(run func(c *Call) (any, error), params ...Param) *Func {
	return define(run, append([]Param{receiver}, params...)...)
}

// mutator returns a method that changes the box which is its receiver.
func mutator(change func(c *Call, b *box) (any, error), params ...Param) *Func {
	return raw(method(func(c *Call) (any, error) {
		b, ok := c.Args[0].(*box)
		if !ok {
			return nil, errors.New("this value cannot be changed")
		}
		return change(c, b)
	}, params...))
}

// rearranger returns a method that replaces a list's items, working on a copy.
func rearranger(change func(c *Call, items []any) ([]any, error), params ...Param) *Func {
	return mutator(func(c *Call, b *box) (any, error) {
		items, _ := c.run.contents(b).([]any)
		items, err := change(c, append([]any{}, items...))
		if err == nil {
			b.v = List(items)
		}
		return nil, err
	}, params...)
}

func copyMethod() *Func {
	return raw(method(func(c *Call) (any, error) {
		switch v := c.Args[0].(type) {
		case View:
			return Dict(v.entries()), nil
		case *box:
			return v.clone(), nil
		}
		return c.Args[0], nil
	}))
}

func listMethods() map[string]*Func {
	return map[string]*Func{
		"append": mutator(func(c *Call, b *box) (any, error) {
			return nil, b.extend(List([]any{c.Given(1)}))
		}, required("object")),
		"extend": mutator(listExtend, required("iterable")),
		"pop":    mutator(listPop, optional("index", -1)),
		"insert": rearranger(func(c *Call, items []any) ([]any, error) {
			i := c.integer(1)
			at, _ := bounds{start: &i, step: 1}.over(len(items))
			return slices.Insert(items, at, c.Given(2)), nil
		}, required("index"), required("object")),
		"remove": rearranger(func(c *Call, items []any) ([]any, error) {
			i, err := c.run.find(items, c.Args[1])
			if i < 0 || err != nil {
				return nil, cmp.Or(err, errNotInList)
			}
			return slices.Delete(items, i, i+1), nil
		}, required("value")),
		"clear": rearranger(func(*Call, []any) ([]any, error) { return []any{}, nil }),
		"reverse": rearranger(func(_ *Call, items []any) ([]any, error) {
			slices.Reverse(items)
			return items, nil
		}),
		"sort": rearranger(func(c *Call, items []any) ([]any, error) {
			descending, err := c.run.truthy(c.Args[1])
			if err != nil {
				return nil, err
			}
			return c.run.sorted(items, items, descending)
		}, optional("reverse", false)),
		"copy":  copyMethod(),
		"index": raw(method(listIndex, required("value"), optional("start", nil), optional("stop", nil))),
		"count": raw(method(listCount, required("value"))),
	}
}

// extend adds the items of the resolved list more.
func (b *box) extend(more any) error {
	joined, err := joinLists(b.v, b.incoming(more))
	if err == nil {
		b.v = joined
	}
	return err
}

func listExtend(c *Call, b *box) (any, error) {
	items, err := c.run.items(c.Args[1])
	if err != nil {
		return nil, err
	}
	return nil, b.extend(List(items))
}

func listPop(c *Call, b *box) (any, error) {
	items, _ := c.run.contents(b).([]any)
	i := c.integer(1)
	item, ok := itemAt(items, i)
	if !ok {
		return nil, errors.New("pop index out of range")
	}
	switch i = (i + len(items)) % len(items); i {
	case 0:
		items = items[1:]
	case len(items) - 1:
		items = items[:i]
	default:
		items = slices.Concat(items[:i], items[i+1:])
	}
	if Constant(b.v) {
		b.v = items
	} else {
		b.v = &lazyList{items: items}
	}
	return item, nil
}

var errNotInList = errors.New("the value is not in the list")

func listIndex(c *Call) (any, error) {
	items, _ := value.List(peek(c.Args[0]))
	b, err := boundsOf(c.Args[2], c.Args[3], nil)
	if err != nil {
		return nil, err
	}
	first, _ := b.over(len(items))
	i, err := c.run.findIn(c.Args[0], sliceOf(items, b), c.Args[1])
	if i < 0 || err != nil {
		return nil, cmp.Or(err, errNotInList)
	}
	return first + i, nil
}

func listCount(c *Call) (any, error) {
	items, _ := value.List(peek(c.Args[0]))
	for n := 0; ; n++ {
		i, err := c.run.find(items, c.Args[1])
		if i < 0 || err != nil {
			return n, err
		}
		items = items[i+1:]
	}
}

// sorted returns items in the order of their keys. Equal ones keep theirs.
func (r *run) sorted(items, keys []any, descending bool) (_ []any, err error) {
	type keyed struct{ item, key any }
	pairs := make([]keyed, len(items))
	for i := range pairs {
		pairs[i].item = items[i]
		if pairs[i].key, err = r.operand(keys[i]); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(pairs, func(a, b keyed) int {
		if descending {
			a, b = b, a
		}
		order, unordered := value.Compare(a.key, b.key)
		if unordered != nil {
			err = unordered
		}
		return order
	})
	sorted := make([]any, len(pairs))
	for i, pair := range pairs {
		sorted[i] = pair.item
	}
	return sorted, err
}

// lister returns a method that lists what pick makes of each entry of a dict.
func lister(pick func(key, v any) any) *Func {
	return raw(method(func(c *Call) (any, error) {
		d := argumentAs[value.Dict](c, c.run.contents(c.Args[0]), "a dict")
		items := make([]any, 0, d.Len())
		for key, v := range d.All() {
			items = append(items, pick(key, v))
		}
		return List(items), nil
	}))
}

// noDefault stands for an argument that was left out, where None would mean something.
type noDefault struct{}

func dictMethods() map[string]*Func {
	return map[string]*Func{
		"keys":       lister(func(key, _ any) any { return key }),
		"values":     lister(func(_, v any) any { return v }),
		"items":      lister(func(key, v any) any { return value.Tuple{key, v} }),
		"get":        raw(method(dictGet, required("key"), optional("default", nil))),
		"copy":       copyMethod(),
		"fromkeys":   raw(method(dictFromKeys, required("iterable"), optional("value", nil))),
		"update":     open(mutator(dictUpdate)),
		"setdefault": mutator(dictSetDefault, required("key"), optional("default", nil)),
		"pop":        mutator(dictPop, required("key"), optional("default", noDefault{})),
		"popitem":    mutator(dictPopItem),
		"clear": mutator(func(_ *Call, b *box) (any, error) {
			b.v = value.Dict{}
			return nil, nil
		}),
	}
}

// entry finds the call's first argument in the dict that is its receiver.
func (c *Call) entry() (key, v any, ok bool, err error) {
	if key, err = c.run.key(c.Args[1]); err == nil {
		v, ok, err = c.run.element(c.Args[0], key)
	}
	return key, v, ok, err
}

func dictGet(c *Call) (any, error) {
	_, v, ok, err := c.entry()
	if !ok {
		v = c.Given(2)
	}
	return v, err
}

func dictFromKeys(c *Call) (any, error) {
	keys, err := c.run.items(c.Args[1])
	if err != nil {
		return nil, err
	}
	b := value.NewBuilder(len(keys))
	for _, key := range keys {
		if key, err = c.run.key(key); err != nil {
			return nil, err
		}
		b.Set(key, c.Given(2))
	}
	return Dict(b.Dict()), nil
}

func dictUpdate(c *Call, b *box) (any, error) {
	more, err := dictOf(c)
	if err == nil {
		b.v = mergeDicts(b.v, b.incoming(more))
	}
	return nil, err
}

func dictSetDefault(c *Call, b *box) (any, error) {
	key, v, ok, err := c.entry()
	if !ok && err == nil {
		v = c.Given(2)
		b.v = mergeDicts(b.v, Dict(value.DictOf(key, v)))
	}
	return v, err
}

func dictPop(c *Call, b *box) (any, error) {
	key, v, ok, err := c.entry()
	switch {
	case err != nil:
		return nil, err
	case ok:
		d, _ := Parts(b.v).(value.Dict)
		b.v = Dict(d.Delete(key))
		return v, nil
	case c.Args[2] == noDefault{}:
		return nil, fmt.Errorf("the dict has no key %s", value.Repr(key))
	}
	return c.Given(2), nil
}

func dictPopItem(c *Call, b *box) (any, error) {
	d, _ := c.run.contents(b).(value.Dict)
	if d.Len() == 0 {
		return nil, errors.New("the dict is empty")
	}
	key := d.Keys()[d.Len()-1]
	b.v = Dict(d.Delete(key))
	return value.Tuple{key, d.At(key)}, nil
}
