package value

import "slices"

// Equal is Python's ==.
func Equal(a, b any) bool {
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
		return ok && slices.EqualFunc(a, b, Equal)
	case Tuple:
		b, ok := b.(Tuple)
		return ok && slices.EqualFunc(a, b, Equal)
	case Dict:
		b, ok := b.(Dict)
		return ok && equalDicts(a, b)
	case Time:
		b, ok := b.(Time)
		return ok && a.DateOnly == b.DateOnly && a.Zoned == b.Zoned && a.At.Equal(b.At)
	}
	x, ok := number(a)
	y, both := number(b)
	return ok && both && x == y
}

func equalDicts(a, b Dict) bool {
	if a.Len() != b.Len() {
		return false
	}
	for key, val := range a.All() {
		if other, ok := b.Get(key); !ok || !Equal(val, other) {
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
	case string:
		return v != ""
	case []any:
		return len(v) > 0
	case Tuple:
		return len(v) > 0
	case Dict:
		return v.Len() > 0
	}
	f, isNumber := number(v)
	return !isNumber || f != 0
}

func number(v any) (float64, bool) {
	switch v := v.(type) {
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	case int:
		return float64(v), true
	case float64:
		return v, true
	}
	return 0, false
}
