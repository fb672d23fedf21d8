package pyregexp

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
)

// Replace is re.subn: it replaces the first count matches in s, or all if count
// is 0, and says how many it replaced. In the template, \1, \g<1> and \g<name>
// stand for groups, and \n and its kin for control characters.
func (re *Regexp) Replace(s, template string, count int) (result string, replaced int, err error) {
	parts, err := re.parseTemplate(template)
	if err != nil || count < 0 {
		return s, 0, err
	}
	var b strings.Builder
	copied := 0
	err = re.each(s, func(m *Match) bool {
		if replaced == 0 {
			b.Grow(len(s) + len(s)/16)
		}
		b.WriteString(s[copied:m.spans[0]])
		m.expand(&b, parts)
		copied = m.spans[1]
		replaced++
		return replaced != count && b.Len() <= value.MaxText
	})
	switch {
	case b.Len() > value.MaxText:
		return "", 0, value.ErrTooMuchText
	case err != nil || replaced == 0:
		return s, 0, err
	}
	b.WriteString(s[copied:])
	return b.String(), replaced, nil
}

// Expand fills a template, as for [Regexp.Replace], from the groups of m.
func (m *Match) Expand(template string) (string, error) {
	parts, err := m.re.parseTemplate(template)
	var b strings.Builder
	m.expand(&b, parts)
	return b.String(), err
}

// A part is a piece of a template: a group, or text if group is negative.
type part struct {
	text  string
	group int
}

func (m *Match) expand(b *strings.Builder, parts []part) {
	for _, p := range parts {
		if p.group >= 0 {
			p.text, _ = m.Group(p.group)
		}
		if b.Len() <= value.MaxText {
			b.WriteString(p.text)
		}
	}
}

func (re *Regexp) parseTemplate(template string) ([]part, error) {
	var parts []part
	for {
		text, rest, escaped := strings.Cut(template, `\`)
		if parts = append(parts, part{text, -1}); !escaped {
			return parts, nil
		}
		p, size, err := re.templateEscape(rest)
		if err == nil && p.group > re.groups {
			err = fmt.Errorf("the pattern has no group %d", p.group)
		}
		if err != nil {
			return nil, problem.New("invalid replacement for %q: %w", re.pattern, err).
				Fix(`write \\ for a backslash, and \g<1> for a group that a digit follows`)
		}
		parts, template = append(parts, p), rest[size:]
	}
}

// templateEscape reads what follows a backslash, and says how long it was.
func (re *Regexp) templateEscape(s string) (p part, size int, err error) {
	if s == "" {
		return p, 0, errors.New("it ends in a backslash")
	}
	if r, size := octal(s, false); size > 0 {
		return part{string(r), -1}, size, checkOctal(r)
	}
	if i := strings.IndexByte(`abfnrtv\`, s[0]); i >= 0 {
		return part{"\a\b\f\n\r\t\v\\"[i : i+1], -1}, 1, nil
	}
	switch {
	case isDigit(s[0]):
		size = span(s, 2, isDigit)
		p.group, err = strconv.Atoi(s[:size])
		return p, size, err
	case s[0] == 'g':
		name, _, closed := strings.Cut(s[1:], ">")
		name, opened := strings.CutPrefix(name, "<")
		if !opened || !closed {
			return p, 0, errors.New(`\g needs a group in angle brackets`)
		}
		p.group, err = groupNumber(name, re.names)
		return p, len(name) + len("g<>"), err
	case isLetter(s[0]):
		return p, 0, fmt.Errorf(`bad escape \%c`, s[0])
	}
	return part{`\`, -1}, 0, nil
}
