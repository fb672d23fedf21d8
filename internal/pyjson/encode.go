package pyjson

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/value"
)

// Options are those of json.dumps. The zero Options write one line, with keys
// in their own order and no more escapes than JSON demands.
type Options struct {
	// Indent, if positive, puts each item on a line of its own, this many
	// spaces further in than its container.
	Indent int
	// Lines puts each item on a line of its own even when Indent is 0.
	Lines bool
	// Pad is what Indent counts, if not spaces.
	Pad string
	// Comma and Colon replace the separators, by default ", " (or "," at a
	// line's end) and ": ".
	Comma, Colon string

	SortKeys    bool // by their text, as Ansible does: 10 comes before 9
	SortNumbers bool // with SortKeys, by their value instead
	EnsureASCII bool
	RefuseNaN   bool // fail on NaN and the infinities
}

// Encode returns v as JSON. Tuples become arrays, and times ISO 8601 strings.
func Encode(v any, o Options) (string, error) {
	if o.Lines = o.Lines || o.Indent > 0; o.Lines {
		o.Comma = cmp.Or(o.Comma, ",")
	}
	o.Comma, o.Colon, o.Pad = cmp.Or(o.Comma, ", "), cmp.Or(o.Colon, ": "), cmp.Or(o.Pad, " ")
	e := encoder{Options: o}
	if err := e.value(v, 0); err != nil {
		return "", err
	}
	return e.out.String(), nil
}

type encoder struct {
	Options
	out strings.Builder
}

func (e *encoder) value(v any, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("the value nests more than %d deep", maxDepth)
	}
	if e.out.Len() > value.MaxText {
		return value.ErrTooMuchText
	}
	switch v := v.(type) {
	case string:
		e.string(v)
	case []any:
		return e.list(v, depth)
	case value.Tuple:
		return e.list(v, depth)
	case value.Dict:
		return e.object(v, depth)
	case value.Time:
		e.string(v.ISO("T"))
	default:
		text, err := e.scalar(v)
		e.out.WriteString(text)
		return err
	}
	return nil
}

func (e *encoder) scalar(v any) (string, error) {
	if f, ok := v.(float64); ok && e.RefuseNaN && (math.IsNaN(f) || math.IsInf(f, 0)) {
		return "", fmt.Errorf("strict JSON has no %s", value.Repr(f))
	}
	text, ok := value.Notation{Infinity: "Infinity", NaN: "NaN"}.Spell(v)
	if !ok {
		return "", fmt.Errorf("JSON cannot hold a %s there", value.TypeName(v))
	}
	return text, nil
}

// separate writes what comes before an item.
func (e *encoder) separate(first bool, depth int) {
	if !first {
		e.out.WriteString(e.Comma)
	}
	if e.Lines {
		e.out.WriteByte('\n')
		for i := 0; i < depth*e.Indent && e.out.Len() <= value.MaxText; i++ {
			e.out.WriteString(e.Pad)
		}
	}
}

func (e *encoder) list(items []any, depth int) error {
	e.out.WriteByte('[')
	for i, item := range items {
		e.separate(i == 0, depth+1)
		if err := e.value(item, depth+1); err != nil {
			return err
		}
	}
	if len(items) > 0 {
		e.separate(true, depth)
	}
	e.out.WriteByte(']')
	return nil
}

func (e *encoder) object(d value.Dict, depth int) error {
	names, d, err := e.named(d)
	if err != nil {
		return err
	}
	e.out.WriteByte('{')
	for i, name := range names {
		e.separate(i == 0, depth+1)
		e.string(name)
		e.out.WriteString(e.Colon)
		if err := e.value(d.At(name), depth+1); err != nil {
			return err
		}
	}
	if len(names) > 0 {
		e.separate(true, depth)
	}
	e.out.WriteByte('}')
	return nil
}

// named returns d with strings for keys, and the order in which to write them.
func (e *encoder) named(d value.Dict) (names []string, named value.Dict, err error) {
	keys := d.Keys()
	if e.SortKeys && e.SortNumbers {
		keys = slices.SortedFunc(slices.Values(keys), func(a, b any) int {
			order, unordered := value.Compare(a, b)
			err = cmp.Or(err, unordered)
			return order
		})
	}
	if slices.ContainsFunc(keys, func(key any) bool { _, ok := key.(string); return !ok }) {
		b := value.NewBuilder(len(keys))
		for _, key := range keys {
			name, ok := key.(string)
			if !ok && err == nil {
				name, err = e.scalar(key)
			}
			b.Set(name, d.At(key))
		}
		d = b.Dict()
		keys = d.Keys()
	}
	names = make([]string, len(keys))
	for i, key := range keys {
		names[i] = value.Str(key)
	}
	if e.SortKeys && !e.SortNumbers {
		slices.Sort(names)
	}
	return names, d, err
}

func (e *encoder) string(s string) {
	e.out.WriteByte('"')
	plain := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		broken := r == utf8.RuneError && size == 1
		if broken {
			r = 0xDC00 + rune(s[i]) // Python's surrogateescape, which Decode undoes
		}
		if i += size; broken || r < ' ' || r == '"' || r == '\\' || r > '~' && e.EnsureASCII {
			e.out.WriteString(s[plain : i-size])
			e.escape(r)
			plain = i
		}
	}
	e.out.WriteString(s[plain:])
	e.out.WriteByte('"')
}

func (e *encoder) escape(r rune) {
	if i := strings.IndexRune("\"\\\b\f\n\r\t", r); i >= 0 {
		e.out.Write([]byte{'\\', `"\bfnrt`[i]})
	} else if r > 0xFFFF {
		high, low := utf16.EncodeRune(r)
		fmt.Fprintf(&e.out, `\u%04x\u%04x`, high, low)
	} else {
		fmt.Fprintf(&e.out, `\u%04x`, r)
	}
}
