package lang

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/value"
)

// translation is maketrans: it makes a table for [translate] from a dict, or from
// characters, their replacements, and characters to drop.
func translation(c *Call) (any, error) {
	var table value.Builder
	if c.Args[2] == nil {
		for key, v := range argumentAs[value.Dict](c, c.Args[1], "a dict").All() {
			if text, ok := key.(string); ok {
				if utf8.RuneCountInString(text) != 1 {
					return nil, errors.New("each key must be one character")
				}
				key = int([]rune(text)[0])
			}
			table.Set(key, v)
		}
		return table.Dict(), nil
	}
	from, to := []rune(c.text(1)), []rune(c.text(2))
	if len(from) != len(to) {
		return nil, errors.New("the first two arguments must have equal length")
	}
	for i, r := range from {
		table.Set(int(r), int(to[i]))
	}
	for _, r := range c.text(3) {
		table.Set(int(r), nil)
	}
	return table.Dict(), nil
}

// translate replaces each character whose code is in a table.
func translate(c *Call) (any, error) {
	text, table := c.text(0), argumentAs[value.Dict](c, c.Args[1], "a dict")
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		to, found := table.Get(int(r))
		if !found {
			to = text[:size]
		}
		switch to := to.(type) {
		case nil:
		case string:
			b.WriteString(to)
		default:
			code, ok := value.Integer(to)
			if !ok || code < 0 || code > utf8.MaxRune {
				return nil, errors.New("a table must give text, a character's code or none")
			}
			b.WriteRune(rune(code))
		}
		if text = text[size:]; b.Len() > value.MaxText {
			return nil, value.ErrTooMuchText
		}
	}
	return b.String(), nil
}
