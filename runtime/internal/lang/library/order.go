package library

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/pystr"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

var orderFilters = []definition{
	{"sort", `~value, reverse=false, case_sensitive=false, attribute=null`, sortList},
	{"dictsort", `~value, case_sensitive=false, by="key", reverse=false`, dictsort},
	{"groupby", `~value, attribute, default=null, case_sensitive=false`, groupby},
	{"min", `~value, case_sensitive=false, attribute=null`, func(c *call) any { return extreme(c, -1) }},
	{"max", `~value, case_sensitive=false, attribute=null`, func(c *call) any { return extreme(c, +1) }},
}

// keyer returns the function that gives what an item is compared by.
func (c *call) keyer(attribute, fallback any, caseSensitive bool) func(item any) any {
	get := c.getter(attribute, fallback)
	return func(item any) any {
		key := c.force(get(item))
		if s, ok := key.(string); ok && !caseSensitive {
			return pystr.Lower(s)
		}
		return key
	}
}

func (c *call) compare(a, b any) int {
	order, err := value.Compare(a, b)
	if err != nil && !value.Equal(a, b) {
		c.fail(err)
	}
	return order
}

type keyed struct{ key, item any }

// sorted orders items by key. Equal ones keep their order, in reverse too.
func (c *call) sorted(items []any, key func(any) any, reverse bool) []keyed {
	all := mapped(items, func(item any) keyed { return keyed{key(item), item} })
	slices.SortStableFunc(all, func(a, b keyed) int {
		switch {
		case c.err != nil:
			return 0
		case reverse:
			return c.compare(b.key, a.key)
		}
		return c.compare(a.key, b.key)
	})
	return all
}

func unkeyed(all []keyed) any { return lang.List(mapped(all, func(k keyed) any { return k.item })) }

func sortList(c *call) any {
	key := c.keyer(c.Args[3], nil, c.flag(2))
	if names, ok := c.Args[3].(string); ok && strings.Contains(names, ",") {
		keys := mapped(strings.Split(names, ","), func(name string) func(any) any { return c.keyer(name, nil, c.flag(2)) })
		key = func(item any) any { return mapped(keys, func(key func(any) any) any { return key(item) }) }
	}
	return unkeyed(c.sorted(c.items(c.Args[0]), key, c.flag(1)))
}

func dictsort(c *call) any {
	position := 0
	if c.choice(2, "key", "value") == "value" {
		position = 1
	}
	return unkeyed(c.sorted(pairs(c.dict(c.Args[0], "the input")), c.keyer(position, nil, c.flag(1)), c.flag(3)))
}

// groupby names each group by its first member's attribute, in its own case.
func groupby(c *call) any {
	name := c.getter(c.Args[1], c.Given(2))
	rest := c.sorted(c.items(c.Args[0]), c.keyer(c.Args[1], c.Args[2], c.flag(3)), false)
	groups := []any{}
	for len(rest) > 0 {
		size := 1
		for size < len(rest) && value.Equal(rest[size].key, rest[0].key) {
			size++
		}
		groups = append(groups, tuple(name(rest[0].item), unkeyed(rest[:size])))
		rest = rest[size:]
	}
	return lang.List(groups)
}

// extreme returns the first least item if sign is -1, and the first greatest if +1.
func extreme(c *call, sign int) any {
	items, key := c.items(c.Args[0]), c.keyer(c.Args[2], nil, c.flag(1))
	if len(items) == 0 {
		return lang.Undef("there is no least or greatest item, as the sequence was empty")
	}
	best := keyed{key(items[0]), items[0]}
	for _, item := range items[1:] {
		if k := key(item); c.compare(k, best.key)*sign > 0 {
			best = keyed{k, item}
		}
	}
	return best.item
}
