package library

import (
	"math"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// maxNesting is how deep flatten and combine follow containers.
const maxNesting = 1000

var listFilters = []definition{
	{"list", `~value`, toList},
	{"length count", `~obj`, length},
	{"first", `~seq`, func(c *call) any { return end(c, 0) }},
	{"last", `~seq`, func(c *call) any { return end(c, 1) }},
	{"reverse", `~value`, reverse},
	{"join", `~value, d="", attribute=null`, join},
	{"sum", `~iterable, attribute=null, ~start=0`, sum},
	{"flatten", `~mylist, levels=null, skip_nulls=true`, flatten},
	{"batch", `~value, linecount, ~fill_with=null`, batch},
	{"slice", `~value, slices, ~fill_with=null`, slice},
}

func length(c *call) any {
	if view, ok := c.Args[0].(lang.View); ok {
		if counted, ok := view.Scope.(lang.Counted); ok {
			return counted.Len()
		}
	}
	return c.check(value.Len(c.open(c.Args[0])))
}

func toList(c *call) any {
	v := c.Args[0]
	if value.TypeName(v) == "list" {
		return c.Copy(v)
	}
	if lang.Constant(v) {
		return c.items(v)
	}
	return lang.List(c.items(v))
}

// end returns the first item if which is 0, and the last if it is 1.
func end(c *call, which int) any {
	items := c.items(c.Args[0])
	if len(items) == 0 {
		return lang.Undef("there is no %s item, as the sequence was empty", [...]string{"first", "last"}[which])
	}
	return items[which*(len(items)-1)]
}

func reverse(c *call) any {
	if s, ok := c.Args[0].(string); ok {
		runes := []rune(s)
		slices.Reverse(runes)
		return string(runes)
	}
	items := slices.Clone(c.items(c.Args[0]))
	slices.Reverse(items)
	return lang.List(items)
}

func join(c *call) any {
	get, size := c.getter(c.Args[2], nil), 0
	return c.join(mapped(c.items(c.Args[0]), func(item any) string {
		if !c.fitsText(float64(size)) {
			return ""
		}
		text := value.Str(c.force(get(item)))
		size += len(text)
		return text
	}), c.str(1))
}

func sum(c *call) any {
	terms := mapped(c.items(c.Args[0]), c.getter(c.Args[1], nil))
	switch start := c.open(c.Args[2]).(type) {
	case string:
		return c.fail(problem.New("strings cannot be summed").Fix("use the join filter"))
	case []any:
		return concatenate(c, start, terms)
	}
	return c.check(value.Sum(c.force(c.Args[2]), mapped(terms, c.force)))
}

func concatenate(c *call, total, lists []any) any {
	for _, term := range lists {
		term = c.open(term)
		list, ok := term.([]any)
		if !ok {
			return c.failf("only a list can be added to a list, not %s", value.TypeName(term))
		}
		if !c.fitsList(float64(len(total) + len(list))) {
			return nil
		}
		total = value.Append(total, list...)
	}
	return lang.List(total)
}

func flatten(c *call) any {
	levels := math.MaxInt
	if c.Args[1] != nil {
		var ok bool
		if levels, ok = value.Int(c.Args[1]); !ok {
			return c.mistyped(1, "an integer")
		}
	}
	return lang.List(c.flatten(c.items(c.Args[0]), levels, c.flag(2)))
}

func (c *call) flatten(items []any, levels int, skipNulls bool) []any {
	flat := make([]any, 0, len(items))
	visited := 0 // bounds the work even when shared lists hold nothing
	var walk func(items []any, depth int)
	walk = func(items []any, depth int) {
		if depth > maxNesting {
			c.failf("the lists nest more than %d deep", maxNesting)
		}
		for _, given := range items {
			if visited++; !c.fitsList(float64(max(len(flat), visited/2))) {
				return
			}
			item := c.resolve(given)
			if kind := value.TypeName(item); (kind == "list" || kind == "tuple") && depth < levels {
				walk(c.items(item), depth+1)
			} else if !skipNulls || item != nil && item != "None" && item != "null" {
				flat = append(flat, c.Restore(item, given))
			}
		}
	}
	walk(items, 0)
	return flat
}

func batch(c *call) any {
	items, size, filler := c.items(c.Args[0]), c.integer(1), c.Given(2)
	if size < 1 {
		return c.failf("linecount must be at least 1")
	}
	batches := []any{}
	for part := range slices.Chunk(items, size) {
		if filler != nil && len(part) < size && c.fitsList(float64(size)) {
			part = slices.Concat(part, slices.Repeat([]any{filler}, size-len(part)))
		}
		batches = append(batches, lang.List(part))
	}
	return lang.List(batches)
}

// slice deals the items into columns, of which the first take what is left over.
func slice(c *call) any {
	items, count, filler := c.items(c.Args[0]), c.integer(1), c.Given(2)
	if count < 1 || !c.fitsList(float64(count)) {
		return c.failf("slices must be at least 1")
	}
	each, longer := len(items)/count, len(items)%count
	columns := make([]any, count)
	for i := range columns {
		size := each
		if i < longer {
			size++
		}
		column := items[:size:size]
		if items = items[size:]; filler != nil && i >= longer {
			column = value.Append(column, filler)
		}
		columns[i] = lang.List(column)
	}
	return lang.List(columns)
}
