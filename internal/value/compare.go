package value

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

// Equal is Python's ==. A type from another package may have an Equal method.
func Equal(a, b any) bool {
	var e equality
	for e.equal(a, b, 0) {
		last := len(e.later) - 1
		if last < 0 {
			return true
		}
		a, b, e.later = e.later[last][0], e.later[last][1], e.later[:last]
	}
	return false
}

// An equality leaves the pairs that lie too deep for later, to keep the stack small.
type equality struct{ later [][2]any }

func (e *equality) equal(a, b any, depth int) bool {
	if depth > MaxDepth {
		e.later = append(e.later, [2]any{a, b})
		return true
	}
	switch a := a.(type) {
	case nil:
		return b == nil
	case string:
		b, ok := b.(string)
		return ok && a == b
	case int:
		if b, ok := b.(int); ok {
			return a == b
		}
	case []any:
		b, ok := b.([]any)
		return ok && e.lists(a, b, depth)
	case Tuple:
		b, ok := b.(Tuple)
		return ok && e.lists(a, b, depth)
	case Dict:
		b, ok := b.(Dict)
		return ok && e.dicts(a, b, depth)
	case Time:
		b, ok := b.(Time)
		return ok && a.DateOnly == b.DateOnly && a.TimeOnly == b.TimeOnly && a.Zoned == b.Zoned && a.At.Equal(b.At)
	case Delta:
		return a == b
	case interface{ Equal(any) bool }:
		return a.Equal(b)
	}
	if b, ok := b.(Big); ok {
		return b.Equal(a)
	}
	x, ok := Number(a)
	y, both := Number(b)
	return ok && both && x == y && compareNumbers(a, b) == 0
}

func (e *equality) lists(a, b []any, depth int) bool {
	if len(a) != len(b) {
		return false
	}
	if len(a) == 0 || &a[0] == &b[0] {
		return true
	}
	for i := range a {
		if !e.equal(a[i], b[i], depth+1) {
			return false
		}
	}
	return true
}

func (e *equality) dicts(a, b Dict, depth int) bool {
	if a.Len() != b.Len() {
		return false
	}
	if a.d == b.d {
		return true
	}
	for key, val := range a.All() {
		if other, ok := b.Get(key); !ok || !e.equal(val, other, depth+1) {
			return false
		}
	}
	return true
}

// Truthy is Python's bool().
func Truthy(v any) bool {
	switch v := v.(type) {
	case nil:
		return false
	case bool:
		return v
	case string:
		return v != ""
	case []any:
		return len(v) > 0
	case Tuple:
		return len(v) > 0
	case Dict:
		return v.Len() > 0
	case Delta:
		return v != 0
	}
	f, isNumber := Number(v)
	return !isNumber || f != 0
}

// Compare orders a and b as Python's < does, or says why they have no order.
func Compare(a, b any) (int, error) { return compare(a, b, 0) }

func compare(a, b any, depth int) (int, error) {
	switch a := a.(type) {
	case Big:
		if order, ok := a.compare(b); ok {
			return order, nil
		}
	case bool, int, float64:
		if b, ok := b.(Big); ok {
			order, _ := b.compare(a)
			return -order, nil
		}
		if _, ok := Number(b); ok {
			return compareNumbers(a, b), nil
		}
	case string:
		if b, ok := b.(string); ok {
			return strings.Compare(a, b), nil
		}
	case []any:
		if b, ok := b.([]any); ok {
			return compareLists(a, b, depth)
		}
	case Tuple:
		if b, ok := b.(Tuple); ok {
			return compareLists(a, b, depth)
		}
	case Delta:
		if b, ok := b.(Delta); ok {
			return cmp.Compare(a, b), nil
		}
	case Time:
		if b, ok := b.(Time); ok {
			return a.At.Compare(b.At), a.sameKind(b)
		}
	}
	return 0, fmt.Errorf("'<' not supported between instances of '%s' and '%s'", TypeName(a), TypeName(b))
}

// compareNumbers is exact even for integers that no float can hold.
func compareNumbers(a, b any) int {
	i, aWhole := Integer(a)
	j, bWhole := Integer(b)
	x, _ := Number(a)
	y, _ := Number(b)
	switch {
	case aWhole && bWhole:
		return cmp.Compare(i, j)
	case x != y || aWhole == bWhole:
		return cmp.Compare(x, y)
	case bWhole:
		return -compareNumbers(b, a)
	case y >= math.MaxInt64:
		return -1
	}
	return cmp.Compare(i, int(y))
}

func compareLists(a, b []any, depth int) (int, error) {
	if depth > MaxDepth {
		return 0, ErrTooDeep
	}
	for i := range min(len(a), len(b)) {
		// Asking first whether inner lists are equal would walk them once for each level.
		if _, inner := List(a[i]); !inner && Equal(a[i], b[i]) {
			continue
		} else if order, err := compare(a[i], b[i], depth+1); order != 0 || err != nil || !inner {
			return order, err
		}
	}
	return cmp.Compare(len(a), len(b)), nil
}

// Contains is Python's "item in container".
func Contains(container, item any) (bool, error) {
	switch c := container.(type) {
	case string:
		part, ok := item.(string)
		if !ok {
			return false, fmt.Errorf("'in <string>' requires string as left operand, not %s", TypeName(item))
		}
		return strings.Contains(c, part), nil
	case Dict:
		return c.Has(item), CheckKey(item)
	}
	items, ok := List(container)
	if !ok {
		return false, fmt.Errorf("argument of type '%s' is not iterable", TypeName(container))
	}
	return Index(items, item) >= 0, nil
}
