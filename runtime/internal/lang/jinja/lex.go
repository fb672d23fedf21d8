package jinja

import (
	"fmt"
	"strings"
	"unicode"
)

// maxTagTokens bounds the depth of a chain such as a + b + c, which the parser
// reads in a loop but its users walk by recursion.
const maxTagTokens = 100_000

type kind uint8

const (
	eof kind = iota
	text
	beginPrint
	endPrint
	beginBlock
	endBlock
	name
	literal
	operator
)

type token struct {
	Span
	kind  kind
	text  string
	value any // of a literal
}

// fail abandons parsing. The entry points recover the error with [catch].
func fail(at Span, format string, args ...any) {
	panic(&Error{at, fmt.Sprintf(format, args...)})
}

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	default:
		panic(r)
	}
}

// A lexer splits a template into text and the tokens inside its tags.
type lexer struct {
	Options
	src    string
	pos    int
	tokens []token
}

// An opener is a delimiter that ends a stretch of text.
type opener struct {
	text string
	lex  func(l *lexer, textStart int)
}

func (l *lexer) template() {
	openers := []opener{
		{l.BlockStart, (*lexer).block},
		{l.VariableStart, (*lexer).print},
		{l.CommentStart, (*lexer).comment},
		{l.LineStatement, (*lexer).lineStatement},
		{l.LineComment, (*lexer).lineComment},
	}
	if l.BlockStart == l.VariableStart || l.BlockStart == l.CommentStart || l.VariableStart == l.CommentStart {
		fail(Span{}, "the block, variable and comment start strings must differ")
	}
	start := l.pos
	for l.pos < len(l.src) {
		var found opener
		for _, o := range openers {
			if len(o.text) > len(found.text) && o.text[0] == l.src[l.pos] && l.at(o.text) &&
				(o.text != l.LineStatement || l.indentation(start) >= 0) {
				found = o
			}
		}
		if found.lex == nil {
			l.pos++
			continue
		}
		found.lex(l, start)
		start = l.pos
	}
	l.text(start, l.pos)
}

func (l *lexer) at(prefix string) bool { return strings.HasPrefix(l.src[l.pos:], prefix) }

func (l *lexer) skip(prefix string) bool {
	found := l.at(prefix)
	if found {
		l.pos += len(prefix)
	}
	return found
}

func (l *lexer) skipSpace() {
	l.pos = len(l.src) - len(strings.TrimLeftFunc(l.src[l.pos:], unicode.IsSpace))
}

func (l *lexer) emit(k kind, start int, v any) {
	l.tokens = append(l.tokens, token{Span{start, l.pos}, k, l.src[start:l.pos], v})
}

func (l *lexer) text(start, end int) {
	if start < end {
		content := strings.ReplaceAll(l.src[start:end], "\n", l.Newline)
		l.tokens = append(l.tokens, token{Span: Span{start, end}, kind: text, text: content})
	}
}

// trimmed gives where the text from start ends, without its trailing space.
func (l *lexer) trimmed(start int, space func(rune) bool) int {
	return start + len(strings.TrimRightFunc(l.src[start:l.pos], space))
}

func blank(r rune) bool { return r != '\n' && unicode.IsSpace(r) }

// indentation gives the start of the line if only blanks from the current text
// come before the position, and otherwise -1.
func (l *lexer) indentation(textStart int) int {
	if i := l.trimmed(textStart, blank); i == 0 || l.src[i-1] == '\n' {
		return i
	}
	return -1
}

// open ends the current text and steps over delimiter and its - or +.
func (l *lexer) open(textStart int, delimiter string, lstrip bool) (tag Span) {
	tag = Span{l.pos, l.pos + len(delimiter)}
	end := l.pos
	switch after := l.src[tag.End:]; {
	case strings.HasPrefix(after, "-"):
		end = l.trimmed(textStart, unicode.IsSpace)
		tag.End++
	case strings.HasPrefix(after, "+"):
		tag.End++
	case lstrip && l.indentation(textStart) >= 0:
		end = l.indentation(textStart)
	}
	l.text(textStart, end)
	l.pos = tag.End
	return tag
}

// close steps over delimiter and the space that goes with it, if it is next.
func (l *lexer) close(delimiter string, isBlock bool) bool {
	switch {
	case isBlock && l.at("+") && l.skip("+"+delimiter):
	case l.at("-") && l.skip("-"+delimiter):
		l.skipSpace()
	case !l.skip(delimiter):
		return false
	case isBlock && l.TrimBlocks:
		l.skip("\n")
	}
	return true
}

func (l *lexer) print(textStart int) {
	tag := l.open(textStart, l.VariableStart, false)
	l.emit(beginPrint, tag.Start, nil)
	if !l.inside(endPrint, l.RawStrings, func() bool { return l.close(l.VariableEnd, false) }) {
		fail(tag, "this %s has no matching %s", l.VariableStart, l.VariableEnd)
	}
}

func (l *lexer) block(textStart int) {
	tag := l.open(textStart, l.BlockStart, l.LstripBlocks)
	if l.bareTag("raw", false) {
		l.raw(tag)
		return
	}
	l.emit(beginBlock, tag.Start, nil)
	if !l.inside(endBlock, false, func() bool { return l.close(l.BlockEnd, true) }) {
		fail(tag, "this %s has no matching %s", l.BlockStart, l.BlockEnd)
	}
}

// bareTag steps over the rest of a tag that holds only word, or stays put.
func (l *lexer) bareTag(word string, trim bool) bool {
	start := l.pos
	if l.skipSpace(); l.skip(word) {
		if l.skipSpace(); l.close(l.BlockEnd, trim) {
			return true
		}
	}
	l.pos = start
	return false
}

func (l *lexer) raw(tag Span) {
	for start := l.pos; ; {
		i := strings.Index(l.src[l.pos:], l.BlockStart)
		if i < 0 {
			fail(tag, "this raw block has no endraw")
		}
		candidate := l.pos + i
		l.pos = candidate + len(l.BlockStart)
		_ = l.skip("-") || l.skip("+")
		if l.bareTag("endraw", true) {
			end := l.pos
			l.pos = candidate
			l.open(start, l.BlockStart, l.LstripBlocks)
			l.pos = end
			return
		}
		l.pos = candidate + 1
	}
}

func (l *lexer) comment(textStart int) {
	tag := l.open(textStart, l.CommentStart, l.LstripBlocks)
	for ; !l.close(l.CommentEnd, true); l.pos++ {
		if l.pos == len(l.src) {
			fail(tag, "this %s has no matching %s", l.CommentStart, l.CommentEnd)
		}
	}
}

func (l *lexer) lineStatement(textStart int) {
	l.text(textStart, l.indentation(textStart))
	start := l.pos
	l.skip(l.LineStatement)
	l.emit(beginBlock, start, nil)
	closed := l.inside(endBlock, false, func() bool {
		if !l.at("\n") {
			return l.pos == len(l.src)
		}
		// The blank lines that follow go too, but not the next line's indentation.
		if l.skipSpace(); l.pos < len(l.src) {
			l.pos = l.trimmed(0, blank)
		}
		return true
	})
	if !closed {
		fail(Span{start, start + len(l.LineStatement)}, "a bracket in this statement is not closed")
	}
}

func (l *lexer) lineComment(textStart int) {
	l.text(textStart, l.trimmed(textStart, blank))
	for l.pos < len(l.src) && !l.at("\n") {
		l.pos++
	}
}

// inside reads a tag's tokens until closed steps over its end, which it cannot
// do within brackets. It reports false if the source ends first.
func (l *lexer) inside(end kind, rawStrings bool, closed func() bool) bool {
	var closers []byte
	for first := len(l.tokens); ; {
		start := l.pos
		if len(closers) == 0 && closed() {
			l.emit(end, start, nil)
			return true
		}
		if l.pos == len(l.src) {
			return false
		}
		if len(l.tokens)-first > maxTagTokens {
			fail(Span{start, start}, "the expression has more than %d parts, which is the limit", maxTagTokens)
		}
		if !l.token(rawStrings) {
			continue
		}
		switch c := l.src[start]; c {
		case '(', '[', '{':
			closers = append(closers, ")]}"[strings.IndexByte("([{", c)])
		case ')', ']', '}':
			if len(closers) == 0 {
				fail(Span{start, l.pos}, "unexpected '%c'", c)
			}
			if want := closers[len(closers)-1]; c != want {
				fail(Span{start, l.pos}, "expected '%c', got '%c'", want, c)
			}
			closers = closers[:len(closers)-1]
		}
	}
}
