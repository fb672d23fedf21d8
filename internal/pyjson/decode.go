// Package pyjson reads and writes JSON as Python's json module does, to and
// from the types of package value. Objects keep their order, integers stay
// integers, and NaN and Infinity are numbers.
package pyjson

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/value"
)

// maxDepth is the deepest that lists and objects may nest.
const maxDepth = 1000

// A SyntaxError says where text stops being JSON. It quotes none of the text,
// which may be a secret.
type SyntaxError struct {
	Line, Column int // from 1
	Cause        string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("invalid JSON at line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

// Decode returns the one value in data. An error is a [*SyntaxError].
func Decode(data []byte) (any, error) {
	d := decoder{text: string(data)}
	v, err := d.value(0)
	if err != nil {
		return nil, err
	}
	if d.skipSpace(); d.at < len(d.text) {
		return nil, d.fail("more text follows the value")
	}
	return v, nil
}

type decoder struct {
	text string
	at   int
}

func (d *decoder) fail(cause string) error {
	before := d.text[:d.at]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return &SyntaxError{strings.Count(before, "\n") + 1, utf8.RuneCountInString(line) + 1, cause}
}

func (d *decoder) skipSpace() { d.skip(" \t\r\n") }

// skip passes any run of the bytes in set, and reports whether there was one.
func (d *decoder) skip(set string) bool {
	start := d.at
	for d.at < len(d.text) && strings.IndexByte(set, d.text[d.at]) >= 0 {
		d.at++
	}
	return d.at > start
}

func (d *decoder) take(token string) bool {
	found := strings.HasPrefix(d.text[d.at:], token)
	if found {
		d.at += len(token)
	}
	return found
}

func (d *decoder) punctuation(token string) bool {
	d.skipSpace()
	return d.take(token)
}

func (d *decoder) value(depth int) (any, error) {
	switch d.skipSpace(); {
	case depth > maxDepth:
		return nil, d.fail(fmt.Sprintf("it nests more than %d deep", maxDepth))
	case d.take(`"`):
		return d.string()
	case d.take("{"):
		return d.object(depth + 1)
	case d.take("["):
		return d.list(depth + 1)
	case d.take("true"):
		return true, nil
	case d.take("false"):
		return false, nil
	case d.take("null"):
		return nil, nil
	case d.take("NaN"):
		return math.NaN(), nil
	case d.take("Infinity"):
		return math.Inf(1), nil
	case d.take("-Infinity"):
		return math.Inf(-1), nil
	}
	return d.number()
}

func (d *decoder) list(depth int) (any, error) {
	items := []any{}
	for !d.punctuation("]") {
		if len(items) > 0 && !d.take(",") {
			return nil, d.fail("expected , or ]")
		}
		item, err := d.value(depth)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func (d *decoder) object(depth int) (any, error) {
	var b value.Builder
	for first := true; !d.punctuation("}"); first = false {
		if !first && !d.take(",") {
			return nil, d.fail("expected , or }")
		}
		if !d.punctuation(`"`) {
			return nil, d.fail("expected a key in double quotes")
		}
		key, err := d.string()
		if err != nil {
			return nil, err
		}
		if !d.punctuation(":") {
			return nil, d.fail("expected :")
		}
		v, err := d.value(depth)
		if err != nil {
			return nil, err
		}
		b.Set(key, v)
	}
	return b.Dict(), nil
}

func (d *decoder) number() (any, error) {
	const digits = "0123456789"
	start := d.at
	if d.take("-"); !d.take("0") && !d.skip(digits) {
		return nil, d.fail("expected a value")
	}
	whole := d.at
	if d.take(".") && !d.skip(digits) {
		return nil, d.fail("expected a digit")
	}
	if d.take("e") || d.take("E") {
		if _ = d.take("+") || d.take("-"); !d.skip(digits) {
			return nil, d.fail("expected a digit")
		}
	}
	if d.at > whole {
		f, _ := strconv.ParseFloat(d.text[start:d.at], 64) // too large is infinite, in Python too
		return f, nil
	}
	if n, err := strconv.Atoi(d.text[start:d.at]); err == nil {
		return n, nil
	}
	n, err := value.ParseWhole(d.text[start:d.at], 10)
	if err != nil {
		d.at = start
		return nil, d.fail(err.Error())
	}
	return n, nil
}

func (d *decoder) string() (string, error) {
	var unescaped []byte
	for start := d.at; d.at < len(d.text); {
		switch c := d.text[d.at]; {
		case c == '"':
			last := d.text[start:d.at]
			if d.at++; unescaped == nil {
				return last, nil
			}
			return string(append(unescaped, last...)), nil
		case c < ' ':
			return "", d.fail("a control character in a string must be escaped")
		case c == '\\':
			unescaped = append(unescaped, d.text[start:d.at]...)
			r, ok := d.escape()
			switch {
			case !ok:
				return "", d.fail("invalid escape")
			case 0xDC80 <= r && r <= 0xDCFF: // how Python writes a byte that is not UTF-8
				unescaped = append(unescaped, byte(r))
			default:
				unescaped = utf8.AppendRune(unescaped, r)
			}
			start = d.at
		default:
			d.at++
		}
	}
	return "", d.fail("a string is never closed")
}

func (d *decoder) escape() (rune, bool) {
	rest := d.text[d.at:]
	if r, ok := codeUnit(rest); ok {
		d.at += 6
		low, _ := codeUnit(rest[6:])
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			d.at += 6
			return pair, true
		}
		return r, true
	}
	if len(rest) > 1 {
		if i := strings.IndexByte(`"\/bfnrt`, rest[1]); i >= 0 {
			d.at += 2
			return rune("\"\\/\b\f\n\r\t"[i]), true
		}
	}
	return 0, false
}

func codeUnit(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(n), err == nil
}
