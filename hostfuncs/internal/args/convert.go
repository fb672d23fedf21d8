package args

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

func convert(arg *abi.Arg, v any) (any, error) {
	converted, ok := converter(arg.Type)(v)
	if !ok {
		return nil, fmt.Errorf("argument '%s' is of type %s and we were unable to convert to %s: %s", arg.Name, value.TypeName(v), arg.Type, shown(arg, v))
	}
	if arg.Type != abi.TypeList {
		return converted, nil
	}
	items := converted.([]any)
	list := make([]any, len(items))
	for i, item := range items {
		if list[i], ok = converter(arg.Elements)(item); !ok {
			return nil, fmt.Errorf("an item of argument '%s' is of type %s and we were unable to convert to %s: %s", arg.Name, value.TypeName(item), arg.Elements, shown(arg, item))
		}
	}
	return list, nil
}

// converter returns nil for a type that is unknown.
func converter(t abi.Type) func(any) (any, bool) {
	switch {
	case t == "" || t == abi.TypeRaw:
		return func(v any) (any, bool) { return v, true }
	case t == abi.TypeString || t == abi.TypePath || IsHandle(t):
		return toString
	case t == abi.TypeBool:
		return func(v any) (any, bool) { return value.Bool(v) }
	case t == abi.TypeInt:
		return toInt
	case t == abi.TypeFloat:
		return toFloat
	case t == abi.TypeMode:
		return toMode
	case t == abi.TypeList:
		return toList
	case t == abi.TypeDict:
		return toDict
	}
	return nil
}

func toString(v any) (any, bool) {
	switch v.(type) {
	case string:
		return v, true
	case nil: // an item of a list
		return "", true
	}
	text, err := value.Text(v)
	return text, err == nil
}

func toInt(v any) (any, bool) {
	if n, ok := value.Integer(v); ok {
		return n, true
	}
	return value.Int(v)
}

func toFloat(v any) (any, bool) {
	if text, ok := v.(string); ok {
		f, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		return f, err == nil
	}
	return value.Number(v)
}

func toMode(v any) (any, bool) {
	if n, ok := v.(int); ok {
		return fmt.Sprintf("0%03o", n), n >= 0
	}
	text, ok := v.(string)
	return text, ok
}

func toList(v any) (any, bool) {
	switch v := v.(type) {
	case string:
		return value.Strings(strings.Split(v, ",")), true
	case int, value.Big, float64, bool:
		return []any{value.Str(v)}, true
	}
	return value.List(v)
}

func toDict(v any) (any, bool) {
	if text, ok := v.(string); ok {
		if !strings.HasPrefix(text, "{") {
			return parsePairs(text)
		}
		v, _ = pyjson.Decode([]byte(text))
	}
	d, ok := v.(value.Dict)
	return d, ok
}

// parsePairs reads `a=1, b="two words"`.
func parsePairs(text string) (value.Dict, bool) {
	var (
		fields  []string
		field   []byte
		quote   byte
		escaped bool
	)
	for _, c := range []byte(strings.TrimSpace(text)) {
		switch {
		case escaped:
			field, escaped = append(field, c), false
		case c == '\\':
			escaped = true
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == ',' || c == ' '):
			fields, field = append(fields, string(field)), nil
		default:
			field = append(field, c)
		}
	}
	var b value.Builder
	for _, field := range append(fields, string(field)) {
		if key, item, ok := strings.Cut(field, "="); ok {
			b.Set(key, item)
		} else if field != "" {
			return value.Dict{}, false
		}
	}
	d := b.Dict()
	return d, d.Len() > 0
}
