package library

import (
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

var dictFilters = []definition{
	{"items", `~value`, func(c *call) any { return lang.List(pairs(c.dict(c.Args[0], "the input"))) }},
	{"dict2items", `~mydict, key_name="key", value_name="value"`, dictToItems},
	{"combine", `~value, ~*, **`, combine},
	{"items2dict", `~mylist, key_name="key", value_name="value"`, itemsToDict},
	{"rekey_on_member", `~data, key, duplicates="error"`, rekeyOnMember},
	{"subelements", `~obj, subelements, skip_missing=false`, subelements},
}

func pairs(d value.Dict) []any {
	all := make([]any, 0, d.Len())
	for key, v := range d.All() {
		all = append(all, tuple(key, v))
	}
	return all
}

func dictToItems(c *call) any {
	d := c.dict(c.Args[0], "the input")
	items := make([]any, 0, d.Len())
	for key, v := range d.All() {
		items = append(items, lang.Dict(value.DictOf(c.Args[1], key, c.Args[2], v)))
	}
	return lang.List(items)
}

// field returns what each item must have under key.
func (c *call) field(item, key any) any {
	if list, ok := value.List(c.open(item)); ok {
		if i, ok := key.(int); ok && -len(list) <= i && i < len(list) {
			return list[(i+len(list))%len(list)]
		}
	}
	v, ok := c.dict(item, "each item").Get(key)
	if !ok {
		c.failf("an item has no key %s", value.Repr(key))
	}
	return v
}

// key evaluates v as the key of a dict.
func (c *call) key(v any) any {
	v = c.force(v)
	c.fail(value.CheckKey(v))
	return v
}

func itemsToDict(c *call) any {
	items, ok := value.List(c.open(c.Args[0]))
	if !ok {
		return c.mistyped(0, "a list")
	}
	b := value.NewBuilder(len(items))
	for _, item := range items {
		b.Set(c.key(c.field(item, c.Args[1])), c.field(item, c.Args[2]))
	}
	return lang.Dict(b.Dict())
}

// records returns the items of the input, or its values if it is a dict.
func (c *call) records() []any {
	top := c.open(c.Args[0])
	if d, ok := top.(value.Dict); ok {
		return mapped(d.Keys(), d.At)
	}
	items, ok := value.List(top)
	if !ok {
		c.mistyped(0, "a list or a dict")
	}
	return items
}

func rekeyOnMember(c *call) any {
	overwrite := c.choice(2, "error", "overwrite") == "overwrite"
	var b value.Builder
	for _, item := range c.records() {
		key := c.key(c.field(item, c.Args[1]))
		if _, taken := b.Get(key); taken && !overwrite {
			return c.fail(problem.New("two items have %s as their %s", value.Repr(key), c.str(1)).
				Fix("keep the last with duplicates='overwrite'"))
		}
		b.Set(key, item)
	}
	return lang.Dict(b.Dict())
}

func subelements(c *call) any {
	path, ok := c.Args[1].([]any)
	if !ok {
		path = value.Strings(strings.Split(c.text(1), "."))
	}
	rows := []any{}
	for _, item := range c.records() {
		children := descend(c, item, path, c.flag(2))
		if !c.fitsList(float64(len(rows) + len(children))) {
			return nil
		}
		for _, child := range children {
			rows = append(rows, tuple(item, child))
		}
	}
	return lang.List(rows)
}

// descend returns the list that path leads to.
func descend(c *call, v any, path []any, skipMissing bool) []any {
	for _, key := range path {
		var ok bool
		if v, ok = c.dict(v, "what holds "+value.Repr(key)).Get(key); ok {
			continue
		}
		if !skipMissing {
			c.fail(problem.New("an item has no key %s", value.Repr(key)).Fix("pass over such items with skip_missing=true"))
		}
		return nil
	}
	v = c.open(v)
	list, ok := v.([]any)
	if !ok {
		c.failf("%s must lead to a list, not %s", value.Repr(c.Args[1]), value.TypeName(v))
	}
	return list
}
