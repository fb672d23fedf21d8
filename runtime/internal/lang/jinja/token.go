package jinja

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/value"
)

// token reads one token of an expression, or reports false after one space.
func (l *lexer) token(rawStrings bool) bool {
	start := l.pos
	r, size := utf8.DecodeRuneInString(l.src[start:])
	switch {
	case unicode.IsSpace(r):
		l.pos += size
		return false
	case r >= '0' && r <= '9':
		l.emit(literal, start, l.number())
	case r == '\'' || r == '"':
		l.emit(literal, start, l.quoted(rawStrings))
	case inName(r):
		l.pos = len(l.src) - len(strings.TrimLeftFunc(l.src[start:], inName))
		l.emit(name, start, nil)
	case l.skip("//") || l.skip("**") || l.skip("==") || l.skip("!=") || l.skip("<=") || l.skip(">="):
		l.emit(operator, start, nil)
	case strings.ContainsRune("+-*/%~[](){}<>=.:|,", r):
		l.pos++
		l.emit(operator, start, nil)
	default:
		fail(Span{start, start + size}, "unexpected character %q", r)
	}
	return true
}

func inName(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

const (
	decimal     = "0123456789"
	hexadecimal = "0123456789abcdefABCDEF"
)

// digits steps over prefix and the digits after it, or stays put if there are none.
func (l *lexer) digits(prefix, set string) bool {
	isDigit := func(i int) bool { return i < len(l.src) && strings.IndexByte(set, l.src[i]) >= 0 }
	i := l.pos + len(prefix)
	if !isDigit(i) || !strings.EqualFold(l.src[l.pos:i], prefix) {
		return false
	}
	for isDigit(i) || isDigit(i+1) && l.src[i] == '_' {
		i++
	}
	l.pos = i
	return true
}

func (l *lexer) number() any {
	start := l.pos
	if !l.digits("0x", hexadecimal) && !l.digits("0o", "01234567") && !l.digits("0b", "01") {
		l.digits("", decimal)
		whole := l.pos
		if start == 0 || l.src[start-1] != '.' { // a.0.1 is two indexes
			l.digits(".", decimal)
			_ = l.digits("e", decimal) || l.digits("e+", decimal) || l.digits("e-", decimal)
		}
		digits := strings.ReplaceAll(l.src[start:l.pos], "_", "")
		if l.pos > whole {
			f, _ := strconv.ParseFloat(digits, 64) // out of range gives infinity, as in Python
			return f
		}
		if digits[0] == '0' && strings.Trim(digits, "0") != "" {
			fail(Span{start, l.pos}, "an integer cannot start with 0: quote it, or write 0o%s for octal", digits[1:])
		}
	}
	n, err := value.ParseWhole(l.src[start:l.pos], 0)
	if err != nil {
		fail(Span{start, l.pos}, "%v", err)
	}
	return n
}

func (l *lexer) quoted(raw bool) string {
	start := l.pos
	for l.pos++; l.pos < len(l.src) && l.src[l.pos] != l.src[start]; l.pos++ {
		if l.src[l.pos] == '\\' {
			l.pos++
		}
	}
	if l.pos >= len(l.src) {
		fail(Span{start, start + 1}, "this string has no closing quote")
	}
	l.pos++
	content := strings.ReplaceAll(l.src[start+1:l.pos-1], "\n", l.Newline)
	if raw {
		return content
	}
	content, err := unescape(content)
	if err != nil {
		fail(Span{start, l.pos}, "%v", err)
	}
	return content
}

// unescape reads Python's escapes, and keeps a backslash that begins none.
func unescape(s string) (string, error) {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(s, `\`)
		b.WriteString(before)
		if !found {
			return b.String(), nil
		}
		c := rest[0]
		s = rest[1:]
		simple, sized := strings.IndexByte(`\'"abfnrtv`, c), strings.IndexByte("xuU", c)
		switch {
		case c == '\n':
		case simple >= 0:
			b.WriteByte("\\'\"\a\b\f\n\r\t\v"[simple])
		case sized >= 0:
			width := 2 << sized
			code, err := strconv.ParseUint(s[:min(width, len(s))], 16, 32)
			if err != nil || len(s) < width || !utf8.ValidRune(rune(code)) {
				return "", errors.New(`the string has a bad \` + string(c) + ` escape: write \\ for a backslash`)
			}
			b.WriteRune(rune(code))
			s = s[width:]
		case c >= '0' && c <= '7':
			width := min(3, len(rest)-len(strings.TrimLeft(rest, "01234567")))
			code, _ := strconv.ParseUint(rest[:width], 8, 32)
			b.WriteRune(rune(code))
			s = rest[width:]
		case c == 'N':
			return "", errors.New(`the \N escape is not supported: use \u and the character's number`)
		default:
			b.WriteByte('\\')
			s = rest
		}
	}
}
