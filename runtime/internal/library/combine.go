package library

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

var listMerges = []string{"replace", "keep", "append", "prepend", "append_rp", "prepend_rp"}

// A merger lays one dict over another, in time proportional to the upper one.
type merger struct {
	*call
	recursive bool
	lists     string // one of listMerges
}

func combine(c *call) any {
	c.onlyKeywords("recursive", "list_merge")
	m := merger{c, value.Truthy(c.Named.At("recursive")), value.Str(c.keyword("list_merge", "replace"))}
	if !slices.Contains(listMerges, m.lists) {
		return c.fail(problem.New("list_merge cannot be %q", m.lists).Fix("use one of %s", strings.Join(listMerges, ", ")))
	}
	terms := c.flatten(slices.Concat(c.Args, c.Rest), 1, true)
	if len(terms) == 0 {
		return value.Dict{}
	}
	// From the right, as the ways of merging lists are not associative.
	merged := m.settle(terms[len(terms)-1], 0)
	for _, term := range slices.Backward(terms[:len(terms)-1]) {
		merged = m.dicts(m.settle(term, 0), merged, 0)
	}
	return merged
}

// settle evaluates v as far as it can while keeping omit, which must be able to
// hide a lower entry. Mostly that leaves plain data, which is cheap to merge again.
func (m merger) settle(v any, depth int) any {
	if _, isView := v.(lang.View); isView || lang.Constant(v) || depth > maxNesting {
		return v
	}
	top, err := m.Shallow(v)
	if err != nil {
		return v // it fails again if it is ever read
	}
	switch top := top.(type) {
	case []any:
		return lang.List(mapped(top, func(item any) any { return m.settle(item, depth+1) }))
	case value.Dict:
		b := value.NewBuilder(top.Len())
		for key, item := range top.All() {
			b.Set(key, m.settle(item, depth+1))
		}
		return lang.Dict(b.Dict())
	}
	return top
}

func (m merger) dicts(lower, upper any, depth int) any {
	low, up := m.dict(lower, "each term"), m.dict(upper, "each term")
	allPlain := lang.Constant(lower) && lang.Constant(upper)
	switch {
	case depth > maxNesting:
		return m.failf("the dicts nest more than %d deep", maxNesting)
	case m.err != nil || low.Len() == 0 || allPlain && low.Len() == up.Len() && value.Equal(low, up):
		return upper
	}
	if m.recursive || m.lists != "replace" {
		b := value.NewBuilder(up.Len())
		for key, v := range up.All() {
			if old, ok := low.Get(key); ok {
				v = m.entries(old, v, depth)
			}
			b.Set(key, v)
		}
		up = b.Dict()
	}
	if allPlain {
		return low.Merge(up)
	}
	return lang.Dict(low.Merge(up))
}

// entries merges two values that have the same key.
func (m merger) entries(lower, upper any, depth int) any {
	switch up := m.open(upper).(type) {
	case value.Dict:
		if _, ok := m.open(lower).(value.Dict); ok && m.recursive {
			return m.dicts(lower, upper, depth+1)
		}
	case []any:
		if low, ok := m.open(lower).([]any); ok && m.lists != "replace" {
			merged := m.joinLists(low, up)
			if lang.Constant(lower) && lang.Constant(upper) {
				return merged
			}
			return lang.List(merged)
		}
	}
	return upper
}

func (m merger) joinLists(low, up []any) []any {
	if m.lists == "keep" || !m.fitsList(float64(len(low)+len(up))) {
		return low
	}
	if strings.HasSuffix(m.lists, "_rp") {
		present := setOf(mapped(up, m.force))
		low = slices.DeleteFunc(slices.Clone(low), func(item any) bool { return present.has(m.force(item)) })
	}
	if strings.HasPrefix(m.lists, "prepend") {
		return value.Append(up, low...)
	}
	return value.Append(low, up...)
}
