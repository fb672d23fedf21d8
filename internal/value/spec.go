package value

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A spec says how to lay out one value, in either of Python's format languages.
type spec struct {
	fill      rune
	align     byte // one of < > ^ =, or 0 for the type's own
	sign      byte // + or space, for a number that is not negative
	alternate bool
	grouping  byte // , or _
	width     int
	precision int // negative when not given
	verb      byte
}

func (s spec) text(text string) string {
	if s.precision >= 0 && s.precision < utf8.RuneCountInString(text) {
		text = string([]rune(text)[:s.precision])
	}
	return s.pad("", text, '<')
}

// pad brings prefix and body up to the width. Only = puts the fill between them.
func (s spec) pad(prefix, body string, align byte) string {
	missing := max(0, s.width-len(prefix)-utf8.RuneCountInString(body))
	fill := func(n int) string { return strings.Repeat(string(s.fill), n) }
	if s.align != 0 {
		align = s.align
	}
	switch align {
	case '<':
		return prefix + body + fill(missing)
	case '^':
		return fill(missing/2) + prefix + body + fill(missing-missing/2)
	case '=':
		return prefix + fill(missing) + body
	}
	return fill(missing) + prefix + body
}

func (s spec) integer(n *big.Int) (string, error) {
	base, prefix, group := 10, "", 4
	switch s.verb {
	case 'b':
		base, prefix = 2, "0b"
	case 'o':
		base, prefix = 8, "0o"
	case 'x', 'X':
		base, prefix = 16, "0x"
	case 'c':
		if !n.IsUint64() || n.Uint64() > unicode.MaxRune {
			return "", errors.New("%c arg not in range(0x110000)")
		}
		return s.pad("", string(rune(n.Uint64())), '>'), nil
	default:
		group = 3
	}
	digits := strings.TrimPrefix(n.Text(base), "-")
	digits = strings.Repeat("0", max(0, s.precision-len(digits))) + digits
	if !s.alternate {
		prefix = ""
	}
	if s.verb == 'X' {
		prefix, digits = strings.ToUpper(prefix), strings.ToUpper(digits)
	}
	return s.number(s.signOf(n.Sign() < 0)+prefix, digits, "", group), nil
}

func (s spec) float(f float64) string {
	sign := s.signOf(math.Signbit(f) && !math.IsNaN(f))
	f = math.Abs(f)
	if s.verb == '%' {
		f *= 100
	}
	text := floatRepr(f)
	if math.IsInf(f, 0) || math.IsNaN(f) {
		s.grouping = 0
	} else {
		text = s.digits(f)
	}
	switch s.verb {
	case 'E', 'F', 'G':
		text = strings.ToUpper(text)
	case '%':
		text += "%"
	}
	rest := strings.TrimLeft(text, "0123456789")
	return s.number(sign, text[:len(text)-len(rest)], rest, 3)
}

func (s spec) digits(f float64) string {
	precision := s.precision
	if precision < 0 {
		if s.verb == 0 {
			return floatRepr(f)
		}
		precision = 6
	}
	var text string
	general := false
	switch s.verb {
	case 'e', 'E':
		text = strconv.FormatFloat(f, 'e', precision, 64)
	case 'f', 'F', '%':
		text = strconv.FormatFloat(f, 'f', precision, 64)
	default:
		general, text = true, s.general(f, max(precision, 1))
	}
	mantissa, exponent, scientific := strings.Cut(text, "e")
	if !strings.Contains(mantissa, ".") {
		mantissa += "."
	}
	if general && !s.alternate {
		mantissa = strings.TrimRight(mantissa, "0")
	}
	if !s.alternate {
		mantissa = strings.TrimSuffix(mantissa, ".")
	}
	switch {
	case scientific:
		return mantissa + "e" + exponent
	case s.verb == 0 && !strings.Contains(mantissa, "."):
		return mantissa + ".0"
	}
	return mantissa
}

// general gives so many significant digits, with an exponent only if needed.
func (s spec) general(f float64, digits int) string {
	text := strconv.FormatFloat(f, 'e', digits-1, 64)
	exponent, _ := strconv.Atoi(text[strings.IndexByte(text, 'e')+1:])
	if exponent < -4 || exponent >= digits || s.verb == 0 && exponent == digits-1 {
		return text
	}
	return strconv.FormatFloat(f, 'f', digits-1-exponent, 64)
}

func (s spec) signOf(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.sign == '+' || s.sign == ' ':
		return string(s.sign)
	}
	return ""
}

// number groups the digits of whole, and the zeros that pad it too.
func (s spec) number(prefix, whole, rest string, group int) string {
	if s.grouping == 0 {
		return s.pad(prefix, whole+rest, '>')
	}
	n := len(whole)
	for s.fill == '0' && s.align == '=' && len(prefix)+n+(n-1)/group+len(rest) < s.width {
		n++
	}
	var grouped []byte
	for i, digit := range []byte(strings.Repeat("0", n-len(whole)) + whole) {
		if i > 0 && (n-i)%group == 0 {
			grouped = append(grouped, s.grouping)
		}
		grouped = append(grouped, digit)
	}
	return s.pad(prefix, string(grouped)+rest, '>')
}

// cutCount takes a width or a precision from the front of text, or gives -1.
func cutCount(text string) (n int, rest string, err error) {
	rest = strings.TrimLeft(text, "0123456789")
	if len(rest) == len(text) {
		return -1, text, nil
	}
	if n, err = strconv.Atoi(text[:len(text)-len(rest)]); err != nil || n > MaxText {
		return 0, "", ErrTooMuchText
	}
	return n, rest, nil
}

// cutByte takes one of set from the front of text, or gives 0.
func cutByte(text, set string) (byte, string) {
	if text != "" && strings.IndexByte(set, text[0]) >= 0 {
		return text[0], text[1:]
	}
	return 0, text
}

// converted applies the conversion s, r or a: Python's str, repr or ascii.
func converted(v any, conversion byte) (string, error) {
	switch conversion {
	case 's':
		return Str(v), nil
	case 'r':
		return Repr(v), nil
	case 'a':
		var b []byte
		for _, r := range Repr(v) {
			if r < utf8.RuneSelf {
				b = append(b, byte(r))
			} else {
				b = appendEscape(b, r)
			}
		}
		return string(b), nil
	}
	return "", fmt.Errorf("unknown conversion specifier %c", conversion)
}
