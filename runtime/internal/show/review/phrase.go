package review

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// A phrase is one line: drover's own words at the even indexes, and between them quoted
// text, which came from a playbook or a target and has been made [visible].
type phrase []string

// say returns the phrase that has one of quoted in place of each %s. Only words is trusted.
func say(words string, quoted ...string) (p phrase) {
	for _, text := range quoted {
		before, after, _ := strings.Cut(words, "%s")
		p, words = append(p, before, visible(strings.ReplaceAll(text, "\t", `\t`))), after
	}
	return append(p, words)
}

// then returns p followed by q.
func (p phrase) then(q phrase) phrase {
	if len(p) == 0 {
		return q
	}
	last := len(p) - 1
	return append(append(p[:last:last], p[last]+q[0]), q[1:]...)
}

// set joins p, with its quoted parts passed through quote.
func (p phrase) set(quote func(string) string) string {
	var line strings.Builder
	for i, text := range p {
		if i%2 == 1 {
			text = quote(text)
		}
		line.WriteString(text)
	}
	return line.String()
}

func (p phrase) String() string { return strings.Join(p, "") }

// visible writes out each character that would end the line, move the cursor, reorder the
// text or not be seen. It escapes as JSON does, so that JSON stays valid.
func visible(text string) string {
	var out []byte
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r >= ' ' && r < 0x7f || r == '\t':
			out = append(out, byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\r':
			out = append(out, `\r`...)
		case r == utf8.RuneError && size == 1:
			out = fmt.Appendf(out, `\x%02x`, text[0])
		case unicode.IsGraphic(r) && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r):
			out = append(out, text[:size]...)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		}
		text = text[size:]
	}
	return string(out)
}

// visibleLines is [visible] for each line of text.
func visibleLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, visible(strings.TrimSuffix(line, "\n")))
	}
	return lines
}

// number gives 1000 as "1,000".
func number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// count gives "1 host" or "1,000 hosts".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}
