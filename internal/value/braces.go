package value

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// FormatBraces is Python's format.format(*args, **named).
func FormatBraces(format string, args []any, named Dict) (string, error) {
	return (&braces{args: args, named: named}).expand(format, 0)
}

type braces struct {
	args     []any
	named    Dict
	next     int  // the argument that {} means
	numbered bool // {0} was used, which rules {} out
	escapes  bool // see [Escaped.FormatBraces]
}

func (f *braces) expand(format string, depth int) (string, error) {
	var b strings.Builder
	for {
		i := strings.IndexAny(format, "{}")
		if i < 0 {
			return b.String() + format, nil
		}
		b.WriteString(format[:i])
		format = format[i:]
		if len(format) > 1 && format[1] == format[0] {
			b.WriteByte(format[0])
			format = format[2:]
			continue
		}
		end := closingBrace(format)
		if end < 0 {
			return "", fmt.Errorf("single '%c' encountered in format string", format[0])
		}
		if depth > 1 {
			return "", errors.New("the format's fields are nested too deeply")
		}
		text, err := f.field(format[1:end], depth)
		if err != nil {
			return "", err
		}
		if b.Len()+len(text) > MaxText {
			return "", ErrTooMuchText
		}
		b.WriteString(text)
		format = format[end+1:]
	}
}

func closingBrace(text string) int {
	for i, open := 0, 0; i < len(text) && open >= 0; i++ {
		switch text[i] {
		case '{':
			open++
		case '}':
			if open--; open == 0 {
				return i
			}
		}
	}
	return -1
}

func (f *braces) field(field string, depth int) (string, error) {
	name, layout, _ := strings.Cut(field, ":")
	name, conversion, convert := strings.Cut(name, "!")
	v, err := f.argument(name)
	if err != nil {
		return "", err
	}
	if convert {
		if len(conversion) != 1 {
			return "", errors.New("expected ':' after conversion specifier")
		}
		if v, err = converted(v, conversion[0]); err != nil {
			return "", err
		}
	}
	if layout, err = f.expand(layout, depth+1); err != nil {
		return "", err
	}
	if e, ok := v.(Escaped); ok {
		return formatOne(string(e), layout)
	}
	text, err := formatOne(v, layout)
	if f.escapes {
		text = string(Escape(text))
	}
	return text, err
}

// argument finds what a field such as 0, name or 0[key][1] stands for.
func (f *braces) argument(field string) (any, error) {
	name, path, indexed := strings.Cut(field, "[")
	v, err := f.root(name)
	for indexed && err == nil {
		key, rest, closed := strings.Cut(path, "]")
		if path, indexed = strings.CutPrefix(rest, "["); !closed || !indexed && rest != "" {
			return nil, fmt.Errorf("the format field {%s} is not supported: only [key] may follow its name", field)
		}
		v, err = element(v, key)
	}
	return v, err
}

func (f *braces) root(name string) (any, error) {
	n, err := strconv.Atoi(name)
	switch {
	case name == "":
		n = f.next
		f.next++
	case err == nil:
		f.numbered = true
	case strings.Contains(name, "."):
		return nil, fmt.Errorf("the format field {%s} is not supported: write [key] for .key", name)
	default:
		return element(f.named, name)
	}
	switch {
	case f.numbered && f.next > 0:
		return nil, errors.New("a format cannot mix {} with numbered fields")
	case n < 0 || n >= len(f.args):
		return nil, fmt.Errorf("replacement index %d out of range for positional args tuple", n)
	}
	return f.args[n], nil
}

func element(container any, name string) (any, error) {
	if e, ok := container.(Escaped); ok {
		char, err := element(string(e), name)
		return Escaped(Str(char)), err
	}
	var key any = name
	if n, err := strconv.Atoi(name); err == nil && n >= 0 {
		if items, err := Items(container); err == nil && TypeName(container) != "dict" && n < len(items) {
			return items[n], nil
		}
		key = n
	}
	if d, ok := container.(Dict); ok && d.Has(key) {
		return d.At(key), nil
	}
	return nil, fmt.Errorf("the format names %s, which was not given", Repr(key))
}

// formatOne is Python's format(v, layout).
func formatOne(v any, layout string) (string, error) {
	if layout == "" {
		return Str(v), nil
	}
	if t, ok := v.(Time); ok {
		return t.Strftime(layout), nil
	}
	text, isText := v.(string)
	s, err := parseSpec(layout, isText)
	if err != nil {
		return "", err
	}
	n, whole := Exact(v)
	f, number := Number(v)
	verbIn := func(set string) bool { return strings.IndexByte(set, s.verb) >= 0 }
	switch {
	case isText && verbIn("\x00s") && s.sign == 0 && s.grouping == 0 && !s.alternate && s.align != '=':
		return s.text(text), nil
	case whole && verbIn("\x00bcdnoxX"):
		if s.precision < 0 && (s.grouping != ',' || verbIn("\x00d")) {
			return s.integer(n)
		}
	case number && verbIn("\x00eEfFgGn%"):
		return s.float(f), nil
	}
	return "", fmt.Errorf("invalid format specifier '%s' for object of type '%s'", layout, TypeName(v))
}

func parseSpec(layout string, forText bool) (s spec, err error) {
	rest := layout
	fill, size := utf8.DecodeRuneInString(rest)
	if s.align, rest = cutByte(layout[size:], "<>^="); s.align == 0 {
		fill = 0
		s.align, rest = cutByte(layout, "<>^=")
	}
	var alternate, zero, point byte
	s.sign, rest = cutByte(rest, "+- ")
	alternate, rest = cutByte(rest, "#")
	zero, rest = cutByte(rest, "0")
	s.alternate, s.fill, s.precision = alternate != 0, fill, -1
	if fill == 0 {
		if s.fill = ' '; zero != 0 {
			s.fill = '0'
		}
	}
	if zero != 0 && s.align == 0 && !forText {
		s.align = '='
	}
	if s.width, rest, err = cutCount(rest); err != nil {
		return s, err
	}
	s.grouping, rest = cutByte(rest, ",_")
	if point, rest = cutByte(rest, "."); point != 0 {
		if s.precision, rest, err = cutCount(rest); err != nil {
			return s, err
		}
	}
	if s.verb, rest = cutByte(rest, "bcdeEfFgGnosxX%"); rest != "" || point != 0 && s.precision < 0 {
		return s, fmt.Errorf("invalid format specifier '%s'", layout)
	}
	return s, nil
}
