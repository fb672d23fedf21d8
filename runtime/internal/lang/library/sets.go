package library

import (
	"slices"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

var setFilters = []definition{
	{"unique", `~a, case_sensitive=null, attribute=null`, unique},
	{"union", `~a, ~b`, setFilter((*intSet).union, func(a, b []any) []any { return sift(slices.Concat(a, b), nil, false) })},
	{"intersect", `~a, ~b`, setFilter((*intSet).intersect, func(a, b []any) []any { return sift(a, b, true) })},
	{"difference", `~a, ~b`, setFilter((*intSet).difference, func(a, b []any) []any { return sift(a, b, false) })},
	{"symmetric_difference", `~a, ~b`, setFilter((*intSet).symmetricDifference, func(a, b []any) []any {
		return value.Append(sift(a, b, false), sift(b, a, false)...)
	})},
}

// setFilter gives integers in Ansible's order. Ansible's order for strings
// changes from run to run, so other items come as they first appear.
func setFilter(onInts func(a, b *intSet) *intSet, onItems func(a, b []any) []any) func(*call) any {
	return func(c *call) any {
		left, right := c.force(c.Args[0]), c.force(c.Args[1])
		a, b := c.items(left), c.items(right)
		var result []any
		if x, y := intSetOf(a), intSetOf(b); x != nil && y != nil {
			result = mapped(onInts(x, y).members(), func(n int) any { return n })
		} else {
			result = onItems(a, b)
		}
		c.fitsList(float64(len(result)))
		if lang.Constant(c.Args[0]) && lang.Constant(c.Args[1]) {
			return result
		}
		return asGiven(c, result, slices.Concat(c.items(c.Args[0]), c.items(c.Args[1])))
	}
}

// asGiven replaces each of the plain values with the first of given that it equals, so
// that escaped text stays escaped, and a list that a template may change is still itself.
func asGiven(c *call, plain, given []any) any {
	var first value.Builder
	for _, item := range slices.Backward(given) {
		first.Set(c.force(item), item)
	}
	return lang.List(mapped(plain, func(v any) any {
		if item, ok := first.Get(v); ok {
			return item
		}
		return v
	}))
}

// A set holds any plain values, lists and dicts too.
type set struct{ members value.Builder }

// add reports whether v was new.
func (s *set) add(v any) bool {
	if _, has := s.members.Get(v); has {
		return false
	}
	s.members.Set(v, nil)
	return true
}

// sift returns, once each, the items of a that are in b, or those that are not.
func sift(a, b []any, inB bool) []any {
	kept := []any{}
	var seen set
	for _, item := range a {
		if (value.Index(b, item) >= 0) == inB && seen.add(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func unique(c *call) any {
	items := c.items(c.Args[0])
	keys := mapped(items, c.keyer(c.Args[2], nil, c.flag(1)))
	// Among lists or dicts, Ansible's default is to tell the cases of strings apart.
	if c.Args[1] == nil && slices.ContainsFunc(keys, func(key any) bool { return value.CheckKey(key) != nil }) {
		keys = mapped(items, c.keyer(c.Args[2], nil, true))
	}
	kept := []any{}
	var seen set
	for i, key := range keys {
		if seen.add(key) {
			kept = append(kept, items[i])
		}
	}
	return lang.List(kept)
}
