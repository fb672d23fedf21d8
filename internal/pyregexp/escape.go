package pyregexp

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// escape translates what follows a backslash outside a class.
func (t *translator) escape() error {
	const word = `[0-9A-Za-z_]`
	_, octalSize := octal(t.src, false)
	switch {
	case t.take("A"):
		t.write(`\A`)
	case t.take("Z"), t.take("z"):
		t.write(`\z`)
	case t.flags&ASCII != 0 && t.take("b"):
		t.write(`(?(?<=` + word + `)(?!` + word + `)|(?=` + word + `))`)
	case t.flags&ASCII != 0 && t.take("B"):
		t.write(`(?(?<=` + word + `)(?=` + word + `)|(?!` + word + `))`)
	case t.take("b"):
		t.write(`\b`)
	case t.take("B"):
		t.write(`\B`)
	case octalSize == 0 && span(t.src, 1, isDigit) > 0:
		size := span(t.src, 2, isDigit)
		group, _ := strconv.Atoi(t.src[:size])
		t.src = t.src[size:]
		return t.backreference(group)
	default:
		if members, ok := t.category(); ok {
			t.write("[" + members + "]")
			return nil
		}
		r, err := t.character()
		t.write(literal(r))
		return err
	}
	t.atom = -1
	return nil
}

// category reads the letter of \d, \w, \s or their opposites, and returns what
// stands for it inside brackets.
func (t *translator) category() (members string, ok bool) {
	if t.src == "" || !strings.ContainsAny(t.src[:1], "dDwWsS") {
		return "", false
	}
	letter := t.read()
	if t.flags&ASCII == 0 {
		return `\` + string(letter), true
	}
	const rest = "-" + string(unicode.MaxRune)
	return map[rune]string{
		'd': `0-9`, 'D': `\x00-/:` + rest,
		'w': `0-9A-Z_a-z`, 'W': `\x00-/:-@\x5B-\x5E\x60{` + rest,
		's': `\t-\r `, 'S': `\x00-\x08\x0E-\x1F!` + rest,
	}[letter], true
}

// character reads what follows a backslash that stands for one character.
func (t *translator) character() (rune, error) {
	if t.src == "" {
		return 0, errors.New("it ends in a backslash")
	}
	if r, size := octal(t.src, true); size > 0 {
		t.src = t.src[size:]
		return r, checkOctal(r)
	}
	r := t.read()
	if i := strings.IndexRune("abfnrtv", r); i >= 0 {
		return rune("\a\b\f\n\r\t\v"[i]), nil
	}
	if i := strings.IndexRune("xuU", r); i >= 0 {
		size := 2 << i
		code, err := strconv.ParseUint(t.src[:min(size, len(t.src))], 16, 31)
		if err != nil || size > len(t.src) || code > unicode.MaxRune {
			return 0, fmt.Errorf(`\%c needs %d hexadecimal digits`, r, size)
		}
		t.src = t.src[size:]
		return rune(code), nil
	}
	if r == 'N' {
		return 0, errors.New(`\N{name} is not supported; give the character itself`)
	}
	if r <= unicode.MaxASCII && (isLetter(byte(r)) || isDigit(byte(r))) {
		return 0, fmt.Errorf(`bad escape \%c`, r)
	}
	return r, nil
}

// class translates the rest of [...].
func (t *translator) class() error {
	if t.write("["); t.take("^") {
		t.write("^")
	}
	for first := true; first || !t.take("]"); first = false {
		low, members, err := t.member()
		if err != nil {
			return err
		}
		if t.write(members); strings.HasPrefix(t.src, "-]") || !t.take("-") {
			continue
		}
		high, members, err := t.member()
		if err != nil {
			return err
		}
		if low < 0 || high < low {
			return errors.New(`bad character range; write \- for a hyphen`)
		}
		t.write("-" + members)
	}
	t.write("]")
	return nil
}

// member reads one character or category of a class. For a category, r is -1.
func (t *translator) member() (r rune, text string, err error) {
	if t.src == "" {
		return 0, "", errors.New("a [ is never closed")
	}
	if r = t.read(); r == '\\' {
		if members, ok := t.category(); ok {
			return -1, members, nil
		}
		r, err = t.character()
	}
	return r, literal(r), err
}

// octal reads an octal escape. Unless short is set, only one that starts with 0
// or has three digits counts: the others are group numbers.
func octal(s string, short bool) (r rune, size int) {
	size = span(s, 3, func(c byte) bool { return '0' <= c && c <= '7' })
	if size == 0 || !short && size < 3 && s[0] != '0' {
		return 0, 0
	}
	for _, digit := range s[:size] {
		r = r*8 + digit - '0'
	}
	return r, size
}

func checkOctal(r rune) error {
	if r > 0o377 {
		return fmt.Errorf(`octal escape \%o is above \377`, r)
	}
	return nil
}

// span counts the bytes, up to limit, that start s and pass the test.
func span(s string, limit int, test func(byte) bool) int {
	n := 0
	for n < min(limit, len(s)) && test(s[n]) {
		n++
	}
	return n
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
