package journal

import (
	"encoding/base64"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
)

// A value is stored as JSON. What JSON would change is an object with one key
// that begins with "$", so that a replay gets exactly what the run got.

// encodeValue returns v as JSON, and reports whether all of it is plain data.
func encodeValue(v any) (_ []byte, ok bool) {
	if value.Walkable(v) != nil {
		return []byte("null"), false
	}
	return appendWalkable(nil, v)
}

func appendWalkable(b []byte, v any) (_ []byte, ok bool) {
	switch v := v.(type) {
	case nil:
		return append(b, "null"...), true
	case bool:
		return strconv.AppendBool(b, v), true
	case int:
		return strconv.AppendInt(b, int64(v), 10), true
	case value.Big:
		return append(b, v.String()...), true
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			return appendTagged(b, "$float", strconv.FormatFloat(v, 'g', -1, 64))
		}
		return strconv.AppendFloat(b, v, 'e', -1, 64), true
	case string:
		if !utf8.ValidString(v) {
			return appendTagged(b, "$bytes", base64.StdEncoding.EncodeToString([]byte(v)))
		}
		return appendText(b, v), true
	case []any:
		return appendList(b, v)
	case value.Tuple:
		return appendTagged(b, "$tuple", []any(v))
	case value.Time:
		if v.TimeOnly {
			return appendTagged(b, "$clock", []any{v.At.Format(time.RFC3339Nano), false, v.Zoned})
		}
		return appendTagged(b, "$time", []any{v.At.Format(time.RFC3339Nano), v.DateOnly, v.Zoned})
	case value.Dict:
		return appendDict(b, v)
	}
	return append(b, "null"...), false
}

func appendTagged(b []byte, tag string, v any) ([]byte, bool) {
	b, ok := appendWalkable(append(appendText(append(b, '{'), tag), ':'), v)
	return append(b, '}'), ok
}

func appendList(b []byte, list []any) ([]byte, bool) {
	b, all := append(b, '['), true
	for i, item := range list {
		if i > 0 {
			b = append(b, ',')
		}
		var ok bool
		b, ok = appendWalkable(b, item)
		all = all && ok
	}
	return append(b, ']'), all
}

func appendDict(b []byte, d value.Dict) ([]byte, bool) {
	for key := range d.All() {
		if name, ok := key.(string); !ok || strings.HasPrefix(name, "$") || !utf8.ValidString(name) {
			var pairs []any
			for key, v := range d.All() {
				pairs = append(pairs, key, v)
			}
			return appendTagged(b, "$pairs", pairs)
		}
	}
	b, all, first := append(b, '{'), true, true
	for key, v := range d.All() {
		if !first {
			b = append(b, ',')
		}
		var ok bool
		b, _ = appendWalkable(b, key)
		b, ok = appendWalkable(append(b, ':'), v)
		all, first = all && ok, false
	}
	return append(b, '}'), all
}

// appendText appends text as a JSON string.
func appendText(b []byte, text string) []byte {
	const digits = "0123456789abcdef"
	b = append(slices.Grow(b, len(text)+len(text)/16+2), '"') // with room for some escapes, so that a large text is copied once
	from := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' && c != 0x7f {
			continue
		}
		b, from = append(b, text[from:i]...), i+1
		switch c {
		case '"', '\\':
			b = append(b, '\\', c)
		case '\n':
			b = append(b, `\n`...)
		default:
			b = append(b, '\\', 'u', '0', '0', digits[c>>4], digits[c&15])
		}
	}
	return append(append(b, text[from:]...), '"')
}

// decodeValue undoes [encodeValue]. No data gives nil.
func decodeValue(data []byte) (any, error) {
	if len(data) == 0 {
		return nil, nil
	}
	v, err := pyjson.Decode(data)
	return untag(v), err
}

func untag(v any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = untag(item)
		}
		return list
	case value.Dict:
		b := value.NewBuilder(v.Len())
		for key, item := range v.All() {
			if tag, _ := key.(string); strings.HasPrefix(tag, "$") {
				return tagged(tag, untag(item))
			}
			b.Set(key, untag(item))
		}
		return b.Dict()
	}
	return v
}

// tagged returns what a tag stands for, or nil if drover did not write it.
func tagged(tag string, v any) any {
	text, _ := v.(string)
	list, _ := v.([]any)
	switch {
	case tag == "$float":
		f, _ := strconv.ParseFloat(text, 64)
		return f
	case tag == "$bytes":
		data, _ := base64.StdEncoding.DecodeString(text)
		return string(data)
	case tag == "$tuple":
		return value.Tuple(list)
	case tag == "$pairs" && len(list)%2 == 0:
		return value.DictOf(list...)
	case (tag == "$time" || tag == "$clock") && len(list) == 3:
		at, _ := time.Parse(time.RFC3339Nano, value.Str(list[0]))
		return value.Time{At: at, DateOnly: list[1] == true, TimeOnly: tag == "$clock", Zoned: list[2] == true}
	}
	return nil
}
