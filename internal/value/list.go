package value

import "sync"

// unclaimed fills a list's spare capacity. Nil can't, being a legal element.
type unclaimed struct{}

// claims guards the spare capacity of all lists. Hosts share lists, and only
// the first to append to one may have the slots behind it.
var claims sync.Mutex

// Append returns list followed by items, in amortised time proportional to
// len(items). The list itself is unchanged, and may be appended to again.
func Append(list []any, items ...any) []any {
	if len(items) == 0 {
		return list
	}
	n := len(list) + len(items)
	if n <= cap(list) && claim(list[len(list):n], items) {
		return list[:n]
	}
	grown := make([]any, n+n/2)
	copy(grown[copy(grown, list):], items)
	for i := n; i < len(grown); i++ {
		grown[i] = unclaimed{}
	}
	return grown[:n]
}

// claim copies items into spare if nobody has yet. Slots are claimed from the
// front, so the first speaks for the rest.
func claim(spare, items []any) bool {
	claims.Lock()
	defer claims.Unlock()
	if _, free := spare[0].(unclaimed); !free {
		return false
	}
	copy(spare, items)
	return true
}
