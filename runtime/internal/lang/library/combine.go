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
	merged := c.Copy(terms[len(terms)-1])
	for _, term := range slices.Backward(terms[:len(terms)-1]) {
		merged = m.dicts(term, merged, 0)
	}
	return merged
}

func (m merger) dicts(lower, upper any, depth int) any {
	switch low, up := value.TypeName(lower), value.TypeName(upper); {
	case low != "dict" || up != "dict":
		return m.failf("only dicts can be combined, not %s and %s", low, up)
	case depth > maxNesting:
		return m.failf("the dicts nest more than %d deep", maxNesting)
	case m.err != nil || m.same(lower, upper):
		return upper
	case !m.recursive && m.lists == "replace":
		return m.Merge(lower, upper)
	}
	low, up := m.dict(lower, "a term"), m.dict(upper, "a term")
	b := value.NewBuilder(up.Len())
	for key, v := range up.All() {
		if old, ok := low.Get(key); ok {
			v = m.Restore(m.entries(m.check(m.Resolve(old)), m.check(m.Resolve(v)), depth), v)
		}
		b.Set(key, v)
	}
	return m.Merge(lower, lang.Dict(b.Dict()))
}

// same reports whether two dicts are equal, in which case Ansible merges nothing,
// not even their lists. It evaluates them only if that could matter.
func (m merger) same(lower, upper any) bool {
	if m.lists != "replace" && m.dict(lower, "a term").Len() == m.dict(upper, "a term").Len() {
		low, lowErr := m.Force(lower)
		up, upErr := m.Force(upper)
		return lowErr == nil && upErr == nil && value.Equal(low, up)
	}
	return lang.Evaluated(lower) && lang.Evaluated(upper) && value.Equal(lang.Plain(lower), lang.Plain(upper))
}

// entries merges two values that have the same key.
func (m merger) entries(lower, upper any, depth int) any {
	switch kind := value.TypeName(upper); {
	case kind != value.TypeName(lower):
	case kind == "dict" && m.recursive:
		return m.dicts(lower, upper, depth+1)
	case kind == "list" && m.lists != "replace":
		merged := m.joinLists(m.items(lower), m.items(upper))
		if lang.Constant(lower) && lang.Constant(upper) {
			return merged
		}
		return lang.List(merged)
	}
	return upper
}

func (m merger) joinLists(low, up []any) []any {
	if m.lists == "keep" || !m.fitsList(float64(len(low)+len(up))) {
		return low
	}
	if strings.HasSuffix(m.lists, "_rp") {
		present := mapped(up, m.force)
		low = slices.DeleteFunc(slices.Clone(low), func(item any) bool { return value.Index(present, m.force(item)) >= 0 })
	}
	if strings.HasPrefix(m.lists, "prepend") {
		return value.Append(up, low...)
	}
	return value.Append(low, up...)
}
