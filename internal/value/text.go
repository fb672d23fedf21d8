package value

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Str is Python's str().
func Str(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case Escaped:
		return string(v)
	case int:
		return strconv.Itoa(v)
	case Time:
		return v.ISO(" ")
	case Delta:
		return v.String()
	}
	return Repr(v)
}

// Repr is Python's repr(). Shared lists can describe more text than memory
// holds, so it gives up once its result is longer than [MaxText]: see [Text].
func Repr(v any) string { return string(appendRepr(nil, v)) }

// A Notation is what a data format, such as JSON or YAML, calls the floats that have
// no digits.
type Notation struct{ Infinity, NaN string }

// Spell returns the text of null, a boolean or a number, and false for anything else.
func (n Notation) Spell(v any) (string, bool) {
	switch v := v.(type) {
	case nil:
		return "null", true
	case bool:
		return strconv.FormatBool(v), true
	case int, Big:
		return Str(v), true
	case float64:
		return n.float(v), true
	}
	return "", false
}

// An opened container is one that is being printed.
type opened struct {
	members []any // a dict's keys and values, in turn
	next    int
	end     string
}

// appendRepr keeps a stack of its own, so that no depth is too much.
func appendRepr(b []byte, v any) []byte {
	open := make([]opened, 0, 8)
	for len(b) <= MaxText {
		switch v := v.(type) {
		case []any:
			b, open = append(b, '['), append(open, opened{members: v, end: "]"})
		case Tuple:
			end := ")"
			if len(v) == 1 {
				end = ",)"
			}
			b, open = append(b, '('), append(open, opened{members: v, end: end})
		case Dict:
			members := make([]any, 0, 2*v.Len())
			for key, val := range v.All() {
				members = append(members, key, val)
			}
			b, open = append(b, '{'), append(open, opened{members: members, end: "}"})
		default:
			b = appendLeaf(b, v)
		}
		for len(open) > 0 && open[len(open)-1].next == len(open[len(open)-1].members) {
			b, open = append(b, open[len(open)-1].end...), open[:len(open)-1]
		}
		if len(open) == 0 {
			return b
		}
		top := &open[len(open)-1]
		if top.end == "}" && top.next%2 == 1 {
			b = append(b, ": "...)
		} else if top.next > 0 {
			b = append(b, ", "...)
		}
		v = top.members[top.next]
		top.next++
	}
	return append(b, "..."...)
}

func appendLeaf(b []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return append(b, "None"...)
	case bool:
		if v {
			return append(b, "True"...)
		}
		return append(b, "False"...)
	case int:
		return strconv.AppendInt(b, int64(v), 10)
	case float64:
		return append(b, floatRepr(v)...)
	case string:
		return appendQuoted(b, v)
	case Escaped:
		return appendQuoted(b, string(v))
	case Time:
		return append(b, v.repr()...)
	case Delta:
		return append(b, v.repr()...)
	}
	return fmt.Append(b, v)
}

func appendQuoted(b []byte, s string) []byte {
	quote := '\''
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		quote = '"'
	}
	b = append(b, byte(quote))
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			b = fmt.Appendf(b, `\udc%02x`, s[0]) // as Python holds a byte that is not UTF-8
		case r == quote || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case r == '\r':
			b = append(b, `\r`...)
		case r == '\t':
			b = append(b, `\t`...)
		case unicode.IsPrint(r):
			b = append(b, s[:size]...)
		default:
			b = appendEscape(b, r)
		}
		s = s[size:]
	}
	return append(b, byte(quote))
}

func appendEscape(b []byte, r rune) []byte {
	switch {
	case r < 0x100:
		return fmt.Appendf(b, `\x%02x`, r)
	case r < 0x10000:
		return fmt.Appendf(b, `\u%04x`, r)
	}
	return fmt.Appendf(b, `\U%08x`, r)
}

func floatRepr(f float64) string { return Notation{Infinity: "inf", NaN: "nan"}.float(f) }

func (n Notation) float(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return n.NaN
	case math.IsInf(f, 1):
		return n.Infinity
	case math.IsInf(f, -1):
		return "-" + n.Infinity
	case size >= 1e16 || size != 0 && size < 1e-4:
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// TypeName is the name of v's type in Python. A type from another package
// gives its own by a TypeName method.
func TypeName(v any) string {
	switch v := v.(type) {
	case nil:
		return "NoneType"
	case bool:
		return "bool"
	case int:
		return "int"
	case float64:
		return "float"
	case string:
		return "str"
	case []any:
		return "list"
	case Tuple:
		return "tuple"
	case Dict:
		return "dict"
	case Time:
		if v.DateOnly {
			return "date"
		} else if v.TimeOnly {
			return "time"
		}
		return "datetime"
	case Delta:
		return "timedelta"
	case interface{ TypeName() string }:
		return v.TypeName()
	}
	return fmt.Sprintf("%T", v)
}
