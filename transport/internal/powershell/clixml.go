package powershell

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"unicode/utf16"
	"unicode/utf8"
)

// Arguments travel as CLIXML, [MS-PSRP] 2.2.5, because ConvertFrom-Json is not
// faithful: it makes dates of some strings, and refuses some keys.

// Args are a function's named parameters. A value is nil, a bool, an integer, a
// string, or what package json decodes with UseNumber.
type Args = map[string]any

const (
	documentStart = `<Objs Version="1.1.0.1" xmlns="http://schemas.microsoft.com/powershell/2004/04"><Obj><LST>`
	documentEnd   = `</LST></Obj></Objs>`
)

// appendValue appends v as an element that has the given attributes.
func appendValue(xml []byte, attributes string, v any) (_ []byte, err error) {
	element := func(name string, content any) ([]byte, error) {
		return fmt.Appendf(xml, "<%s%s>%v</%s>", name, attributes, content, name), nil
	}
	switch v := v.(type) {
	case nil:
		return fmt.Appendf(xml, "<Nil%s/>", attributes), nil
	case bool:
		return element("B", v)
	case int:
		return appendValue(xml, attributes, int64(v))
	case int64:
		if math.MinInt32 <= v && v <= math.MaxInt32 {
			return element("I32", v)
		}
		return element("I64", v)
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return appendValue(xml, attributes, n)
		}
		return element("Db", v)
	case string:
		if !utf8.ValidString(v) {
			return nil, errNotText
		}
		return element("S", escape(v))
	case []any:
		xml = fmt.Appendf(xml, "<Obj%s><LST>", attributes)
		for _, item := range v {
			if xml, err = appendValue(xml, "", item); err != nil {
				return nil, err
			}
		}
		return append(xml, "</LST></Obj>"...), nil
	case Args:
		xml = fmt.Appendf(xml, "<Obj%s><DCT>", attributes)
		for key, item := range v {
			if xml, err = appendValue(append(xml, "<En>"...), ` N="Key"`, key); err == nil {
				xml, err = appendValue(xml, ` N="Value"`, item)
			}
			if err != nil {
				return nil, err
			}
			xml = append(xml, "</En>"...)
		}
		return append(xml, "</DCT></Obj>"...), nil
	}
	return nil, fmt.Errorf("a %T can't be sent to PowerShell", v)
}

var errNotText = errors.New("PowerShell takes only UTF-8 text as a path, argument or variable")

// escape writes as _xHHHH_ what XML would refuse, change or drop, such as a string
// of spaces, and the start of anything that looks like such an escape.
func escape(text string) string {
	escaped := make([]byte, 0, len(text))
	for i, r := range text {
		switch {
		case r < ' ', r >= 0xfffe, r == '<', r == '>', r == '&', r == ' ' && i == 0,
			r == '_' && i+1 < len(text) && text[i+1]|0x20 == 'x':
			for _, unit := range utf16.AppendRune(nil, r) {
				escaped = fmt.Appendf(escaped, "_x%04X_", unit)
			}
		default:
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return string(escaped)
}
