package jmespath

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
)

// A function's params give the types that each argument may have, such as
// "array|string". The last may end in "..." to stand for one argument or more.
type function struct {
	params string
	run    func(s *search, args []any) any
}

var functions = sync.OnceValue(func() map[string]function {
	return map[string]function{
		"abs":         {"number", absolute},
		"avg":         {"array", average},
		"ceil":        {"number", whole(math.Ceil)},
		"contains":    {"array|string any", contains},
		"ends_with":   {"string string", onStrings(strings.HasSuffix)},
		"floor":       {"number", whole(math.Floor)},
		"join":        {"string array", join},
		"keys":        {"object", func(s *search, a []any) any { return s.Open(a[0]).(value.Dict).Keys() }},
		"length":      {"string|array|object", func(s *search, a []any) any { n, _ := value.Len(s.Open(a[0])); return n }},
		"map":         {"expression array", mapItems},
		"max":         {"array", extreme(+1)},
		"max_by":      {"array expression", extreme(+1)},
		"merge":       {"object...", merge},
		"min":         {"array", extreme(-1)},
		"min_by":      {"array expression", extreme(-1)},
		"not_null":    {"any...", notNull},
		"reverse":     {"array|string", reverse},
		"sort":        {"array", sorted},
		"sort_by":     {"array expression", sorted},
		"starts_with": {"string string", onStrings(strings.HasPrefix)},
		"sum":         {"array", sum},
		"to_array":    {"any", toArray},
		"to_number":   {"any", toNumber},
		"to_string":   {"any", toString},
		"type":        {"any", func(s *search, a []any) any { return typeOf(s.Open(a[0])) }},
		"values":      {"object", func(s *search, a []any) any { return values(s, a[0]) }},
	}
})

func typeOf(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case int, value.Big, float64:
		return "number"
	case string:
		return "string"
	case []any, value.Tuple:
		return "array"
	case value.Dict:
		return "object"
	case step:
		return "expression"
	}
	return value.TypeName(v)
}

func is(v any, types string) bool {
	return types == "any" && typeOf(v) != "expression" || slices.Contains(strings.Split(types, "|"), typeOf(v))
}

// bind returns the step that calls a function, once it has checked the arguments.
func bind(name string, args []step) (step, error) {
	f, ok := functions()[name]
	if !ok {
		return nil, problem.New("there is no function %s", name).Suggest(name, maps.Keys(functions()))
	}
	list, variadic := strings.CutSuffix(f.params, "...")
	params := strings.Fields(list)
	if len(args) < len(params) || len(args) > len(params) && !variadic {
		return nil, fmt.Errorf("%s takes (%s), not %d arguments", name, strings.Join(strings.Fields(f.params), ", "), len(args))
	}
	return func(s *search, v any) any {
		given := s.each(args, v)
		for i, arg := range given {
			if _, isStep := arg.(step); !isStep {
				arg = s.Open(arg)
			}
			if want := params[min(i, len(params)-1)]; !is(arg, want) {
				return s.fail("argument %d of %s must be %s, not %s", i+1, name, want, typeOf(arg))
			}
		}
		return f.run(s, given)
	}, nil
}

// alike evaluates items, which must all have the same one of types.
func (s *search) alike(items []any, types string) []any {
	all := make([]any, len(items))
	for i, item := range items {
		if all[i] = s.Force(item); !is(all[i], types) {
			s.fail("expected an array of %s, found %s in it", types, typeOf(all[i]))
			return nil
		}
		types = typeOf(all[i])
	}
	return all
}

func absolute(s *search, a []any) any {
	if n, ok := value.Exact(s.Open(a[0])); ok {
		size, _ := value.Whole(new(big.Int).Abs(n)) // no larger than n
		return size
	}
	return math.Abs(s.Open(a[0]).(float64))
}

func whole(round func(float64) float64) func(*search, []any) any {
	return func(s *search, a []any) any {
		f, ok := s.Open(a[0]).(float64)
		if !ok {
			return a[0]
		}
		n, err := value.Truncate(round(f))
		if err != nil {
			return s.fail("%w", err)
		}
		return n
	}
}

func sum(s *search, a []any) any {
	items, _ := s.items(a[0])
	total, err := value.Sum(0, s.alike(items, "number"))
	if err != nil {
		return s.fail("%w", err)
	}
	return total
}

func average(s *search, a []any) any {
	items, _ := s.items(a[0])
	if len(items) == 0 {
		return nil
	}
	total, _ := value.Number(sum(s, a))
	return total / float64(len(items))
}

func contains(s *search, a []any) any {
	found, err := value.Contains(s.Force(a[0]), s.Force(a[1]))
	if err != nil {
		return s.fail("%w", err)
	}
	return found
}

func onStrings(test func(text, part string) bool) func(*search, []any) any {
	return func(s *search, a []any) any { return test(value.Str(s.Open(a[0])), value.Str(s.Open(a[1]))) }
}

func join(s *search, a []any) any {
	items, _ := s.items(a[1])
	separator := value.Str(s.Open(a[0]))
	var b strings.Builder
	for i, item := range s.alike(items, "string") {
		if i > 0 {
			b.WriteString(separator)
		}
		if b.WriteString(value.Str(item)); b.Len() > value.MaxText {
			return s.fail("%w", value.ErrTooMuchText)
		}
	}
	return b.String()
}

func (s *search) apply(each step, items []any) []any {
	results := make([]any, len(items))
	for i, item := range items {
		results[i] = each(s, item)
	}
	return results
}

func mapItems(s *search, a []any) any {
	items, _ := s.items(a[1])
	return s.List(s.apply(a[0].(step), items))
}

// ranked returns the items of the first argument, sorted by the second if there
// is one. They ascend if sign is +1; equal ones keep their order either way.
func (s *search) ranked(a []any, sign int) []any {
	items, _ := s.items(a[0])
	keys := items
	if len(a) > 1 {
		keys = s.apply(a[1].(step), items)
	}
	keys = s.alike(keys, "number|string")
	order := make([]int, len(keys))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return sign * s.order(keys[i], keys[j]) })
	ranked := make([]any, len(order))
	for place, i := range order {
		ranked[place] = items[i]
	}
	return ranked
}

func sorted(s *search, a []any) any { return s.List(s.ranked(a, +1)) }

func extreme(sign int) func(*search, []any) any {
	return func(s *search, a []any) any {
		if ranked := s.ranked(a, -sign); len(ranked) > 0 {
			return ranked[0]
		}
		return nil
	}
}

func merge(s *search, a []any) any {
	var merged value.Dict
	for _, d := range a {
		merged = merged.Merge(s.Open(d).(value.Dict))
	}
	return s.Dict(merged)
}

func notNull(s *search, a []any) any {
	for _, v := range a {
		if s.Open(v) != nil {
			return v
		}
	}
	return nil
}

func reverse(s *search, a []any) any {
	if text, ok := s.Open(a[0]).(string); ok {
		runes := []rune(text)
		slices.Reverse(runes)
		return string(runes)
	}
	items, _ := s.items(a[0])
	items = slices.Clone(items)
	slices.Reverse(items)
	return s.List(items)
}

func toArray(s *search, a []any) any {
	if is(s.Open(a[0]), "array") {
		return a[0]
	}
	return s.List(a)
}

func toNumber(s *search, a []any) any {
	switch v := s.Open(a[0]).(type) {
	case int, value.Big, float64:
		return v
	case string:
		if n, err := value.ParseWhole(strings.TrimSpace(v), 10); err == nil {
			return n
		}
		if f, err := strconv.ParseFloat(strings.TrimSpace(v), 64); err == nil {
			return f
		}
	}
	return nil
}

func toString(s *search, a []any) any {
	v := s.Force(a[0])
	if is(v, "string") {
		return v
	}
	text, err := pyjson.Encode(v, pyjson.Options{Comma: ",", Colon: ":", EnsureASCII: true})
	if err != nil {
		return s.fail("%w", err)
	}
	return text
}
