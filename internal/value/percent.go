package value

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Format is Python's format % args. A [Tuple] is several arguments, a [Dict]
// serves %(name)s, and anything else is one argument.
func Format(format string, args any) (string, error) {
	return (&percent{rest: format, given: args}).expand()
}

func (p *percent) expand() (string, error) {
	var several bool
	if p.unused, several = p.given.(Tuple); !several {
		p.unused = Tuple{p.given}
	}
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(p.rest, "%")
		b.WriteString(before)
		if !found {
			break
		}
		p.rest = rest
		text, err := p.directive()
		if err != nil {
			return "", err
		}
		if b.Len()+len(text) > MaxText {
			return "", ErrTooMuchText
		}
		b.WriteString(text)
	}
	switch p.given.(type) {
	case Dict, []any: // Python takes either for a mapping, whose entries may go unused
	default:
		if len(p.unused) > 0 {
			return "", errors.New("not all arguments converted during string formatting")
		}
	}
	return b.String(), nil
}

type percent struct {
	rest    string
	given   any
	unused  Tuple
	escapes bool // see [Escaped.Format]
}

func (p *percent) take(set string) (c byte) {
	c, p.rest = cutByte(p.rest, set)
	return c
}

func (p *percent) next() (any, error) {
	if len(p.unused) == 0 {
		return nil, errors.New("not enough arguments for format string")
	}
	v := p.unused[0]
	p.unused = p.unused[1:]
	return v, nil
}

func (p *percent) directive() (string, error) {
	if p.take("%") != 0 {
		return "%", nil
	}
	if p.take("(") != 0 {
		if err := p.named(); err != nil {
			return "", err
		}
	}
	s, err := p.spec()
	if err != nil {
		return "", err
	}
	v, err := p.next()
	if err != nil {
		return "", err
	}
	if p.escapes && strings.IndexByte("sra", s.verb) >= 0 {
		if s.verb != 's' {
			v, err = converted(v, s.verb)
		}
		return s.text(string(Escape(v))), err
	}
	if p.escapes && s.verb == 'c' {
		return "", errors.New("%c cannot be used in a format that is escaped: use %s")
	}
	return s.percent(v)
}

func (p *percent) named() error {
	key, rest, closed := strings.Cut(p.rest, ")")
	mapping, ok := p.given.(Dict)
	switch {
	case !ok:
		return errors.New("format requires a mapping")
	case !closed:
		return errors.New("incomplete format key")
	case !mapping.Has(key):
		return fmt.Errorf("the format names %s, which was not given", Repr(key))
	}
	p.rest, p.unused = rest, Tuple{mapping.At(key)}
	return nil
}

func (p *percent) spec() (s spec, err error) {
	rest := strings.TrimLeft(p.rest, "-+ #0")
	flags := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	s = spec{fill: ' ', align: '>', precision: -1, alternate: strings.Contains(flags, "#")}
	if s.width, err = p.count(); err != nil {
		return s, err
	}
	if p.take(".") != 0 {
		if s.precision, err = p.count(); err != nil {
			return s, err
		}
		s.precision = max(s.precision, 0)
	}
	p.take("hlL")
	if p.rest == "" {
		return s, errors.New("incomplete format")
	}
	s.verb, p.rest = p.rest[0], p.rest[1:]
	if strings.Contains(flags, "-") || s.width < 0 {
		s.align, s.width = '<', max(s.width, -s.width)
	} else if strings.Contains(flags, "0") && strings.IndexByte("srac", s.verb) < 0 {
		s.fill, s.align = '0', '='
	}
	if strings.Contains(flags, "+") {
		s.sign = '+'
	} else if strings.Contains(flags, " ") {
		s.sign = ' '
	}
	return s, nil
}

func (p *percent) count() (n int, err error) {
	if p.take("*") == 0 {
		n, p.rest, err = cutCount(p.rest)
		return max(n, 0), err
	}
	v, err := p.next()
	n, ok := Integer(v)
	switch {
	case err != nil:
		return 0, err
	case !ok:
		return 0, errors.New("* wants int")
	case n > MaxText || n < -MaxText:
		return 0, ErrTooMuchText
	}
	return n, nil
}

func (s spec) percent(v any) (string, error) {
	n, whole := Exact(v)
	f, number := Number(v)
	wanted := "a real number"
	switch s.verb {
	case 's', 'r', 'a':
		text, err := converted(v, s.verb)
		return s.text(text), err
	case 'd', 'i', 'u':
		if number && !whole {
			truncated, err := Truncate(f)
			if n, whole = Exact(truncated); err != nil {
				return "", err
			}
		}
		if whole {
			return s.integer(n)
		}
	case 'o', 'x', 'X', 'c':
		if text, ok := v.(string); ok && s.verb == 'c' && utf8.RuneCountInString(text) == 1 {
			return s.text(text), nil
		}
		if wanted = "an integer"; whole {
			return s.integer(n)
		}
	case 'e', 'E', 'f', 'F', 'g', 'G':
		if number {
			return s.float(f), nil
		}
	default:
		return "", fmt.Errorf("unsupported format character %q", s.verb)
	}
	return "", fmt.Errorf("%%%c format: %s is required, not %s", s.verb, wanted, TypeName(v))
}
