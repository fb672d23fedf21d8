package library

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/pystr"
	"github.com/drover-run/drover/internal/value"
)

var wrapFilters = []definition{
	{"wordwrap", `s, width=79, break_long_words=true, wrapstring=null, break_on_hyphens=true`, wordwrap},
	{"pprint", `value`, pprint},
}

// A wrapper fills lines as Python's textwrap does.
type wrapper struct {
	width                  int
	breakWords, useHyphens bool
}

func wordwrap(c *call) any {
	w, newline := wrapper{c.integer(1), c.flag(2), c.flag(4)}, "\n"
	if c.Args[3] != nil {
		newline = c.text(3)
	}
	if w.width < 1 {
		return c.failf("width must be at least 1")
	}
	return c.join(mapped(pystr.SplitLines(c.text(0), false), func(paragraph string) string {
		return c.join(w.wrap([]rune(paragraph)), newline)
	}), newline)
}

func isBlank(chunk []rune) bool { return !slices.ContainsFunc(chunk, not(pystr.IsSpace)) }

func (w wrapper) wrap(text []rune) []string {
	var lines []string
	for chunks := w.chunks(text); len(chunks) > 0; {
		if len(lines) > 0 && isBlank(chunks[0]) {
			chunks = chunks[1:]
		}
		var line [][]rune
		room := w.width
		for len(chunks) > 0 && len(chunks[0]) <= room {
			line, room, chunks = append(line, chunks[0]), room-len(chunks[0]), chunks[1:]
		}
		if len(chunks) > 0 && len(chunks[0]) > w.width {
			if long := chunks[0]; w.breakWords && room > 0 {
				cut := w.cut(long, room)
				line, chunks[0] = append(line, long[:cut]), long[cut:]
			} else if len(line) == 0 {
				line, chunks = append(line, long), chunks[1:]
			}
		}
		if len(line) > 0 && isBlank(line[len(line)-1]) {
			line = line[:len(line)-1]
		}
		if len(line) > 0 {
			lines = append(lines, string(slices.Concat(line...)))
		}
	}
	return lines
}

// cut says where to break a word that no line can hold.
func (w wrapper) cut(word []rune, room int) int {
	for i := room - 1; w.useHyphens && i > 0; i-- {
		if word[i] == '-' && slices.ContainsFunc(word[:i], func(r rune) bool { return r != '-' }) {
			return i + 1
		}
	}
	return room
}

// chunks divides text at each place where a line may end.
func (w wrapper) chunks(text []rune) [][]rune {
	var chunks [][]rune
	space := func(r rune) bool { return r == ' ' || '\t' <= r && r <= '\r' }
	start, dashEnd := 0, -1
	for i := 1; i <= len(text); i++ {
		boundary := i == len(text) || space(text[i-1]) != space(text[i]) || i == dashEnd
		if !boundary && w.useHyphens {
			if size := dashAt(text, i); size > 0 {
				boundary, dashEnd = true, i+size
			}
			boundary = boundary || i-start > 1 && followsHyphen(text, i)
		}
		if boundary {
			chunks, start = append(chunks, text[start:i]), i
		}
	}
	return chunks
}

// dashAt returns the length of a dash, as in "this--that", that starts at i.
func dashAt(text []rune, i int) int {
	if !isWord(text[i-1]) && !strings.ContainsRune(`!"'&.,?`, text[i-1]) {
		return 0
	}
	size := slices.IndexFunc(text[i:], func(r rune) bool { return r != '-' })
	if size < 2 || !isWord(text[i+size]) {
		return 0
	}
	return size
}

// followsHyphen reports whether i comes just after a hyphen that joins two words.
func followsHyphen(text []rune, i int) bool {
	hyphen := func(at int) bool { return 0 <= at && at < len(text) && text[at] == '-' }
	letter := func(at int) bool { return 0 <= at && at < len(text) && isWord(text[at]) && !unicode.IsDigit(text[at]) }
	return hyphen(i-1) && letter(i-2) && (letter(i-3) || hyphen(i-3) && letter(i-4)) &&
		letter(i) && (letter(i+1) || hyphen(i+1) && letter(i+2))
}

// pprint breaks only long strings, since Ansible's lists and dicts print
// themselves on one line.
func pprint(c *call) any {
	const width = 79 // leaving a column for the opening parenthesis
	fits := func(s string, margin int) bool { return utf8.RuneCountInString(value.Repr(s)) <= width-margin }
	s, ok := c.Args[0].(string)
	if !ok || fits(s, -1) {
		return value.Repr(c.Args[0])
	}
	var pieces []string
	for _, line := range pystr.SplitLines(s, true) {
		piece := ""
		for line != "" {
			rest := strings.TrimLeftFunc(strings.TrimLeftFunc(line, not(pystr.IsSpace)), pystr.IsSpace)
			word, margin := line[:len(line)-len(rest)], 0
			if line, s = rest, s[len(word):]; s == "" {
				margin = 1 // for the closing parenthesis
			}
			if piece != "" && !fits(piece+word, margin) {
				pieces, piece = append(pieces, value.Repr(piece)), ""
			}
			piece += word
		}
		pieces = append(pieces, value.Repr(piece))
	}
	if len(pieces) == 1 {
		return pieces[0]
	}
	return "(" + c.join(pieces, "\n ") + ")"
}
