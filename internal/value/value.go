// Package value holds the data that playbooks compute with. A value is an any
// that holds one of:
//
//	nil, bool, int, [Big], float64, string, []any, [Tuple], [Dict], [Time]
//
// A [Delta] and [Escaped] text exist only inside an expression.
//
// Values are immutable and freely shared between hosts and goroutines. Never
// assign into a list and never pass one to Go's append: use [Append], which
// grows a list in constant time and leaves every older version intact.
//
// Equality, truth and string forms are Python's, because playbooks rely on them.
package value

import "time"

// A Tuple is Python's tuple: a list that prints in parentheses, never equals a
// list, and can be a dict's key.
type Tuple []any

// A Time is a YAML timestamp, or Python's date, time or datetime.
type Time struct {
	At       time.Time
	DateOnly bool
	TimeOnly bool // then At is on 1 January 1900
	Zoned    bool // false for a naive datetime, whose At is in UTC
}

// Strings returns texts as a list.
func Strings(texts []string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}
