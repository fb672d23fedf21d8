// Package jmespath runs JMESPath queries, as the json_query filter does. Call
// [Search]. The Go libraries for it work on maps and floats, and so lose the
// order of keys and the difference between 1 and 1.0, which playbooks see.
package jmespath

import (
	"fmt"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
)

// maxVisits bounds the items that one search handles: a short query can double
// its list at each step.
const maxVisits = 4 * value.MaxItems

// Data evaluates the parts of a value as a search reaches them.
type Data interface {
	// Open returns v as a scalar, a list or a dict, whose parts may be unevaluated.
	Open(v any) any
	// Force returns v wholly evaluated.
	Force(v any) any
	// List and Dict make a value of parts that may be unevaluated.
	List(items []any) any
	Dict(entries value.Dict) any
}

// Search returns what query finds in v.
func Search(query string, v any, data Data) (any, error) {
	root, err := parse(query)
	if err != nil {
		return nil, problem.New("invalid query %q: %w", query, err)
	}
	s := &search{Data: data}
	found := root(s, v)
	return found, s.err
}

// A search is one run of a query. It keeps its first error.
type search struct {
	Data
	visits int
	err    error
}

// A step is a compiled part of a query: it maps the current value to another.
type step func(s *search, v any) any

func (s *search) fail(format string, args ...any) any {
	if s.err == nil {
		s.err = fmt.Errorf(format, args...)
	}
	return nil
}

func (s *search) items(v any) ([]any, bool) {
	items, ok := value.List(s.Open(v))
	if s.visits += len(items); s.visits > maxVisits {
		s.fail("the query visits more than %d items, which is the limit", maxVisits)
	}
	if s.err != nil {
		return nil, false
	}
	return items, ok
}

func (s *search) each(steps []step, v any) []any {
	results := make([]any, len(steps))
	for i, step := range steps {
		results[i] = step(s, v)
	}
	return results
}

// truthy differs from Python's in that 0 is true.
func (s *search) truthy(v any) bool {
	v = s.Open(v)
	return typeOf(v) == "number" || value.Truthy(v)
}

func current(_ *search, v any) any { return v }

func pipe(first, second step) step {
	return func(s *search, v any) any { return second(s, first(s, v)) }
}

func unlessNull(then step) step {
	return func(s *search, v any) any {
		if s.Open(v) == nil {
			return nil
		}
		return then(s, v)
	}
}

func field(name any) step {
	return func(s *search, v any) any {
		d, _ := s.Open(v).(value.Dict)
		return d.At(name)
	}
}

func index(i int) step {
	return func(s *search, v any) any {
		items, _ := value.List(s.Open(v))
		if i < -len(items) || i >= len(items) {
			return nil
		}
		return items[(i+len(items))%len(items)]
	}
}

// onList makes a step that changes a list, and gives null for anything else.
func onList(change func(s *search, items []any) []any) step {
	return func(s *search, v any) any {
		if items, ok := s.items(v); ok {
			return s.List(change(s, items))
		}
		return nil
	}
}

func values(s *search, v any) any {
	d, ok := s.Open(v).(value.Dict)
	if !ok {
		return nil
	}
	all := make([]any, 0, d.Len())
	for _, item := range d.All() {
		all = append(all, item)
	}
	return s.List(all)
}

// project applies each to the items that source gives, and drops the nulls.
func project(source, each step) step {
	return pipe(source, onList(func(s *search, items []any) []any {
		results := []any{}
		for _, item := range items {
			if result := each(s, item); s.Open(result) != nil {
				results = append(results, result)
			}
		}
		return results
	}))
}

func filter(condition step) step {
	return onList(func(s *search, items []any) []any {
		kept := []any{}
		for _, item := range items {
			if s.truthy(condition(s, item)) {
				kept = append(kept, item)
			}
		}
		return kept
	})
}

var flatten = onList(func(s *search, items []any) []any {
	flat := []any{}
	for _, item := range items {
		if inner, ok := s.items(item); ok {
			flat = append(flat, inner...)
		} else {
			flat = append(flat, item)
		}
	}
	return flat
})

// slice is Python's [start:stop:stride]. Each of them is an int or nil.
func slice(start, stop, stride any) step {
	return onList(func(s *search, items []any) []any {
		by, ok := stride.(int)
		if !ok {
			by = 1
		} else if by == 0 {
			s.fail("a slice's step cannot be 0")
			return nil
		}
		n := len(items)
		by = min(max(by, -n-1), n+1)
		first, last := 0, n
		if by < 0 {
			first, last = n-1, -1
		}
		bound := func(given any, fallback int) int {
			i, ok := given.(int)
			if !ok {
				return fallback
			} else if i < 0 {
				i += n
			}
			return min(max(i, min(first, last)), max(first, last))
		}
		part := []any{}
		for i, end := bound(start, first), bound(stop, last); (end-i)*by > 0; i += by {
			part = append(part, items[i])
		}
		return part
	})
}

// either gives the left value if its truth is decisive, and else the right.
func either(left, right step, decisive bool) step {
	return func(s *search, v any) any {
		if first := left(s, v); s.truthy(first) == decisive {
			return first
		}
		return right(s, v)
	}
}

func compare(operator string, left, right step) step {
	return func(s *search, v any) any {
		a, b := s.Force(left(s, v)), s.Force(right(s, v))
		if operator == "==" || operator == "!=" {
			return (typeOf(a) == typeOf(b) && value.Equal(a, b)) == (operator == "==")
		}
		if !is(a, "number|string") || !is(b, "number|string") {
			return nil
		}
		return strings.Contains(operator, []string{"<", "=", ">"}[s.order(a, b)+1])
	}
}

// order returns -1, 0 or +1.
func (s *search) order(a, b any) int {
	order, err := value.Compare(a, b)
	if err != nil {
		s.fail("%w", err)
	}
	return min(max(order, -1), 1)
}
