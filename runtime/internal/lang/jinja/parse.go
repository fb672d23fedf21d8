package jinja

import (
	"slices"
	"strings"
)

// maxNesting limits brackets and blocks within each other.
const maxNesting = 500

// Normalize ends every line with \n, as [Parse] needs.
func Normalize(src string) string {
	return strings.ReplaceAll(strings.ReplaceAll(src, "\r\n", "\n"), "\r", "\n")
}

// Parse reads a template whose line ends have been through [Normalize]. Its
// header, if it has one, changes o. The error is an [*Error].
func Parse(src string, o *Options) (body []Stmt, err error) {
	defer catch(&err)
	start := o.readHeader(src)
	if !o.KeepTrailingNewline && start < len(src) {
		src = strings.TrimSuffix(src, "\n")
	}
	l := lexer{Options: *o, src: src, pos: start}
	l.template()
	l.emit(eof, l.pos, nil)
	body, _ = (&parser{tokens: l.tokens}).body(token{})
	return body, nil
}

// ParseExpression reads an expression that has no {{ }} around it. The error is an [*Error].
func ParseExpression(src string) (x Expr, err error) {
	defer catch(&err)
	l := lexer{Options: Defaults(), src: src}
	if !l.inside(eof, false, func() bool { return l.pos == len(src) }) {
		fail(Span{len(src), len(src)}, "a bracket is not closed")
	}
	p := parser{tokens: l.tokens}
	whole := p.expression()
	p.expectKind(eof, "the end of the expression")
	return whole, nil
}

type parser struct {
	tokens  []token // the last is eof
	pos     int
	nesting int
	blocks  []string
}

func (p *parser) peek() token { return p.tokens[p.pos] }

func (p *parser) second() token { return p.tokens[min(p.pos+1, len(p.tokens)-1)] }

func (p *parser) next() token {
	t := p.peek()
	if t.kind != eof {
		p.pos++
	}
	return t
}

// is reports whether t is one of the given keywords or operators.
func (t token) is(words ...string) bool {
	return (t.kind == name || t.kind == operator) && slices.Contains(words, t.text)
}

func (p *parser) accept(word string) bool {
	found := p.peek().is(word)
	if found {
		p.pos++
	}
	return found
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.unexpected("'" + word + "'")
	}
}

func (p *parser) expectKind(k kind, wanted string) token {
	if p.peek().kind != k {
		p.unexpected(wanted)
	}
	return p.next()
}

func (p *parser) name() string { return p.expectKind(name, "a name").text }

func (p *parser) unexpected(wanted string) {
	t := p.peek()
	switch t.kind {
	case eof:
		fail(t.Span, "expected %s, got the end", wanted)
	case literal:
		fail(t.Span, "expected %s, got %s", wanted, t.text)
	}
	fail(t.Span, "expected %s, got '%s'", wanted, strings.TrimSpace(t.text))
}

// since spans from start to the last token read.
func (p *parser) since(start token) Span { return Span{start.Start, p.tokens[p.pos-1].End} }

// descend counts one level of nesting. Use it as: defer p.descend()().
func (p *parser) descend() func() {
	if p.nesting++; p.nesting > maxNesting {
		fail(p.peek().Span, "nested more than %d deep, which is the limit", maxNesting)
	}
	return func() { p.nesting-- }
}

// separated calls item for each element of a list that ends in closer.
func (p *parser) separated(closer string, item func()) {
	for !p.accept(closer) {
		item()
		if !p.accept(",") && !p.peek().is(closer) {
			p.unexpected("',' or '" + closer + "'")
		}
	}
}
