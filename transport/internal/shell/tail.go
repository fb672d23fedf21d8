package shell

import (
	"fmt"
	"strings"
	"unicode"
)

// A Tail keeps the last few kilobytes written to it, for an error's message.
type Tail struct{ data []byte }

func (t *Tail) Write(p []byte) (int, error) {
	const limit = 4 << 10
	t.data = append(t.data, p[max(0, len(p)-limit):]...)
	t.data = t.data[max(0, len(t.data)-limit):]
	return len(p), nil
}

// String returns the text, made safe for a terminal.
func (t *Tail) String() string { return Printable(string(t.data)) }

// explain adds the text, if there is any, to err.
func (t *Tail) explain(err error) error {
	if text := t.String(); text != "" {
		return fmt.Errorf("%w: %s", err, text)
	}
	return err
}

// Printable trims a target's text, and replaces what could steer a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r != '\n' && r != '\t' && unicode.IsControl(r):
			return unicode.ReplacementChar
		}
		return r
	}, strings.TrimSpace(text))
}
