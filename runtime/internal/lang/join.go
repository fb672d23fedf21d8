package lang

import "github.com/drover-run/drover/internal/value"

// joinLists is a + b for two lists, evaluated or not, at a cost of b's length.
func joinLists(a, b any) (any, error) {
	more, _ := Parts(b).([]any)
	if size(a)+len(more) > value.MaxItems {
		return nil, value.ErrTooManyItems
	}
	switch left, lazy := a.(*lazyList); {
	case lazy:
		return &lazyList{left.head, value.Append(left.items, more...)}, nil
	case !Evaluated(b):
		return &lazyList{a, value.Append(nil, more...)}, nil
	case Constant(a) && Constant(b):
		return joinParts(a, more), nil
	}
	plain, _ := Plain(b).([]any)
	return &holder{joinParts(Plain(a), plain), joinParts(a, more)}, nil
}

// mergeDicts lays the dict b over the dict a, evaluated or not, at a cost of b's size.
func mergeDicts(a, b any) any {
	more, _ := Parts(b).(value.Dict)
	switch left, lazy := a.(*lazyDict); {
	case lazy:
		return &lazyDict{left.base, left.entries.Merge(more)}
	case !Evaluated(b):
		return &lazyDict{a, more}
	case Constant(a) && Constant(b):
		return mergeParts(a, more)
	}
	plain, _ := Plain(b).(value.Dict)
	return &holder{mergeParts(Plain(a), plain), mergeParts(a, more)}
}

func joinParts(list any, more []any) []any {
	items, _ := Parts(list).([]any)
	return value.Append(items, more...)
}

func mergeParts(dict any, more value.Dict) value.Dict {
	entries, _ := Parts(dict).(value.Dict)
	return entries.Merge(more)
}

// withoutKey takes a key out of an evaluated dict.
func withoutKey(dict, key any) any {
	if h, ok := dict.(*holder); ok {
		return &holder{withoutKey(h.plain, key), withoutKey(h.parts, key)}
	}
	entries, _ := dict.(value.Dict)
	return entries.Delete(key)
}

// size counts a list's or a dict's members without joining a lazy one's two parts. A
// key that is in both counts twice.
func size(v any) int {
	switch v := Plain(v).(type) {
	case []any:
		return len(v)
	case value.Dict:
		return v.Len()
	case *lazyList:
		return size(v.head) + len(v.items)
	case *lazyDict:
		return size(v.base) + v.entries.Len()
	}
	return 0
}
