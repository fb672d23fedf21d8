package yamldata

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/value"
)

// spell returns the text of a scalar that is not a string.
func spell(v any) (string, error) {
	if t, ok := v.(value.Time); ok {
		return t.ISO(" "), nil
	}
	text, ok := value.Notation{Infinity: ".inf", NaN: ".nan"}.Spell(v)
	if !ok {
		return "", fmt.Errorf("YAML cannot hold a %s", value.TypeName(v))
	}
	if _, ok := v.(float64); ok && !strings.Contains(text, ".") { // YAML 1.1 reads 1e+20 as a string
		text = strings.Replace(text, "e", ".0e", 1)
	}
	return text, nil
}

// Tagged is text to be written as a literal block with a tag, as a !vault value is.
type Tagged struct{ Tag, Text string }

func (e *encoder) scalar(v any, p place) {
	if tagged, ok := v.(Tagged); ok {
		if e.put(tagged.Tag); p.inFlow || p.simpleKey {
			e.doubleQuoted([]rune(tagged.Text), 0, false)
		} else {
			e.block([]rune(tagged.Text), '|', e.inside(p, true).margin)
		}
		return
	}
	text, isString := v.(string)
	if !isString {
		text, e.err = spell(v)
	} else if !utf8.ValidString(text) {
		e.err = errors.New("YAML cannot hold text that is not UTF-8")
	}
	style := e.chooseStyle(text, isString, p)
	if style != 0 && !isString {
		e.put("!") // so that it is still read by its look
	}
	runes, margin := []rune(text), e.inside(p, true).margin
	switch style {
	case '|', '>':
		e.block(runes, style, margin)
	case '"':
		e.doubleQuoted(runes, margin, !p.simpleKey)
	case '\'':
		e.put("'")
		e.folded(runes, margin, !p.simpleKey, true)
		e.attach("'")
	default:
		e.put("")
		e.folded(runes, margin, !p.simpleKey, false)
	}
}

// chooseStyle returns the style asked for, or the next safer one that can hold text.
func (e *encoder) chooseStyle(text string, isString bool, p place) byte {
	special, spaceThenBreak, breakThenSpace := false, false, false
	var last rune
	for _, r := range text {
		special = special || !isPrintable(r)
		spaceThenBreak = spaceThenBreak || last == ' ' && isBreak(r)
		breakThenSpace = breakThenSpace || isBreak(last) && r == ' '
		last = r
	}
	style := e.Style
	if e.Literal && strings.Contains(text, "\n") {
		style = '|'
	}
	switch {
	case special || spaceThenBreak || style == '"':
		return '"'
	case style == '|' || style == '>':
		if text == "" || last == ' ' || p.inFlow || p.simpleKey {
			return '"'
		}
		return style
	case breakThenSpace:
		return '"'
	case style == '\'' || !canBeBare(text, p.inFlow):
		return '\''
	case isString && (implicitTag(text) != "!!str" || text == "=" || text == "<<"):
		return '\''
	}
	return 0
}

// canBeBare reports whether text would be read as one scalar without quotes.
func canBeBare(text string, inFlow bool) bool {
	padded := text + " "
	return !strings.ContainsAny(padded[:1], " #,[]{}&*!|>'\"%@`") && !strings.HasSuffix(text, " ") &&
		!strings.HasPrefix(text, "---") && !strings.HasPrefix(text, "...") &&
		!strings.HasPrefix(padded, "- ") && !strings.HasPrefix(padded, "? ") &&
		!strings.Contains(padded, ": ") && !strings.Contains(text, " #") &&
		!strings.ContainsFunc(text, isBreak) && (!inFlow || !strings.ContainsAny(text, ",?[]{}:"))
}

func isBreak(r rune) bool { return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029 }

// isPrintable is libyaml's idea, which stops at the Basic Multilingual Plane.
func isPrintable(r rune) bool {
	return r == '\n' || ' ' <= r && r <= '~' || 0xA0 <= r && r <= 0xFFFD && r != 0xFEFF
}

// foldsAt reports whether the space at i is where an overlong line should end.
func (e *encoder) foldsAt(text []rune, i int) bool {
	return text[i] == ' ' && e.column > e.Width && i > 0 && i < len(text)-1 && text[i-1] != ' '
}

// folded writes the inside of a bare or single-quoted scalar.
func (e *encoder) folded(text []rune, margin int, mayFold, quoted bool) {
	for i, r := range text {
		afterBreak := i > 0 && isBreak(text[i-1])
		switch {
		case mayFold && e.foldsAt(text, i) && text[i+1] != ' ':
			e.startLine(margin)
		case isBreak(r):
			if r == '\n' && !afterBreak {
				e.lineBreak(r) // one alone would be read as a space
			}
			if e.lineBreak(r); i == len(text)-1 || !isBreak(text[i+1]) {
				e.startLine(margin)
			}
		case r == '\'' && quoted:
			e.attach("''")
		default:
			e.attach(string(r))
		}
	}
}

func (e *encoder) doubleQuoted(text []rune, margin int, mayFold bool) {
	e.put(`"`)
	for i, r := range text {
		switch {
		case !isPrintable(r) || isBreak(r) || r == '"' || r == '\\':
			e.attach(escape(r))
		case mayFold && e.foldsAt(text, i):
			if e.startLine(margin); text[i+1] == ' ' {
				e.attach(`\`)
			}
		default:
			e.attach(string(r))
		}
	}
	e.attach(`"`)
}

func escape(r rune) string {
	if i := slices.Index([]rune("\x00\a\b\t\n\v\f\r\x1b\"\\\u0085\u2028\u2029"), r); i >= 0 {
		return `\` + `0abtnvfre"\NLP`[i:i+1]
	}
	switch {
	case r <= 0xFF:
		return fmt.Sprintf(`\x%02X`, r)
	case r <= 0xFFFF:
		return fmt.Sprintf(`\u%04X`, r)
	}
	return fmt.Sprintf(`\U%08X`, r)
}

// block writes a literal or folded scalar, which is not empty.
func (e *encoder) block(text []rune, style byte, margin int) {
	if e.put(string(style)); text[0] == ' ' || isBreak(text[0]) {
		e.attach(strconv.Itoa(e.Indent))
	}
	last := len(text) - 1
	keep := isBreak(text[last]) && (last == 0 || isBreak(text[last-1]))
	if keep {
		e.attach("+")
	} else if !isBreak(text[last]) {
		e.attach("-")
	}
	e.lineBreak('\n')
	indented := true // the line starts with a space, so a break after it is kept as it is
	for i, r := range text {
		startsLine := i == 0 || isBreak(text[i-1])
		switch {
		case isBreak(r):
			if style == '>' && r == '\n' && !startsLine && !indented {
				if next := slices.IndexFunc(text[i:], func(r rune) bool { return !isBreak(r) }); next > 0 && text[i+next] != ' ' {
					e.lineBreak(r)
				}
			}
			e.lineBreak(r)
		case startsLine:
			e.startLine(margin)
			e.attach(string(r))
			indented = r == ' '
		case style == '>' && r == ' ' && text[i+1] != ' ' && e.column > e.Width:
			e.startLine(margin)
		default:
			e.attach(string(r))
		}
	}
	e.keptBlankLines = keep
}
