package jinja

import (
	"slices"
	"strings"
)

// body reads statements up to a tag named one of enders, and reads that name.
// With no enders it reads to the end of the template.
func (p *parser) body(opening token, enders ...string) (body []Stmt, ender token) {
	defer p.descend()()
	for {
		switch t := p.next(); t.kind {
		case text:
			body = append(body, &Text{t.Span, t.text})
		case beginPrint:
			x := p.tuple(p.expression)
			p.expectKind(endPrint, "the end of the expression")
			body = append(body, &Print{x.Where(), x})
		case beginBlock:
			tag := p.expectKind(name, "the name of a tag")
			if tag.is(enders...) {
				return body, tag
			}
			body = append(body, p.statement(tag, enders))
			p.expectKind(endBlock, "the end of the tag")
		default:
			if len(enders) > 0 {
				fail(opening.Span, "this %s has no %s", opening.text, enders[0])
			}
			return body, t
		}
	}
}

// inner ends the current tag and reads the body that follows it.
func (p *parser) inner(opening token, enders ...string) ([]Stmt, token) {
	p.accept(":")
	p.expectKind(endBlock, "the end of the tag")
	return p.body(opening, enders...)
}

// enclosed reads the body of a tag that has only one, such as macro to endmacro.
func (p *parser) enclosed(tag token) []Stmt {
	body, _ := p.inner(tag, "end"+tag.text)
	return body
}

func (p *parser) statement(tag token, enders []string) Stmt {
	switch tag.text {
	case "if":
		return p.ifBlock(tag)
	case "for":
		return p.forBlock(tag)
	case "set":
		return p.set(tag)
	case "with":
		return p.with(tag)
	case "print":
		return &Print{tag.Span, p.expression()}
	case "filter":
		capture := &Capture{Span: tag.Span}
		x := p.filters(p.filter(capture))
		capture.Body = p.enclosed(tag)
		return &Print{tag.Span, x}
	case "macro":
		macroName := p.target()
		m := p.signature(macroName.Name)
		m.Body = p.enclosed(tag)
		return &Set{tag.Span, macroName, m}
	case "call":
		return p.callBlock(tag)
	case "block":
		return p.block(tag)
	case "extends":
		file := p.expression()
		return &Extends{p.since(tag), file}
	case "include":
		return p.include(tag)
	case "import", "from":
		return p.importing(tag)
	case "autoescape":
		if c, ok := p.expression().(*Const); !ok || c.Value != false {
			fail(p.since(tag), "autoescape is not supported: use the escape filter")
		}
		return &With{Span: tag.Span, Body: p.enclosed(tag)}
	case "do", "break", "continue":
		fail(tag.Span, "unknown tag '%s': Ansible leaves out Jinja's extensions, so use set or a for with an if", tag.text)
	}
	if len(enders) > 0 {
		fail(tag.Span, "unknown tag '%s' where %s may come", tag.text, strings.Join(enders, " or "))
	}
	fail(tag.Span, "unknown tag '%s'", tag.text)
	return nil
}

func (p *parser) ifBlock(tag token) Stmt {
	first := &If{Span: tag.Span}
	for s := first; ; {
		var ender token
		s.Cond = p.tuple(p.or)
		s.Then, ender = p.inner(tag, "endif", "elif", "else")
		switch ender.text {
		case "elif":
			next := &If{Span: ender.Span}
			s.Else, s = []Stmt{next}, next
			continue
		case "else":
			s.Else = p.enclosed(tag)
		}
		return first
	}
}

func (p *parser) forBlock(tag token) Stmt {
	s := &For{Span: tag.Span, Target: p.targets()}
	p.expect("in")
	s.Items = p.tuple(p.or)
	if p.accept("if") {
		s.Cond = p.expression()
	}
	s.Recursive = p.accept("recursive")
	var ender token
	if s.Body, ender = p.inner(tag, "endfor", "else"); ender.text == "else" {
		s.Else = p.enclosed(tag)
	}
	return s
}

func (p *parser) target() *Name {
	t := p.expectKind(name, "a name")
	n, ok := word(t).(*Name)
	if !ok {
		fail(t.Span, "cannot assign to %s", t.text)
	}
	return n
}

func (p *parser) targets() Expr {
	defer p.descend()()
	return p.tuple(func() Expr {
		start := p.peek()
		if p.accept("(") {
			inner := p.targets()
			p.expect(")")
			return inner
		}
		n := p.target()
		if !p.accept(".") {
			return n
		}
		attribute := p.name()
		return &Attr{p.since(start), n, attribute}
	})
}

func (p *parser) set(tag token) Stmt {
	target := p.targets()
	if p.accept("=") {
		return &Set{tag.Span, target, p.tuple(p.expression)}
	}
	capture := &Capture{Span: tag.Span}
	x := p.filters(capture)
	capture.Body = p.enclosed(tag)
	return &Set{tag.Span, target, x}
}

func (p *parser) filters(x Expr) Expr {
	for p.accept("|") {
		x = p.filter(x)
	}
	return x
}

func (p *parser) with(tag token) Stmt {
	s := &With{Span: tag.Span}
	for p.peek().kind != endBlock {
		if s.Sets != nil {
			p.expect(",")
		}
		target := p.targets()
		p.expect("=")
		s.Sets = append(s.Sets, &Set{target.Where(), target, p.expression()})
	}
	s.Body = p.enclosed(tag)
	return s
}

func (p *parser) signature(macroName string) *Macro {
	start := p.peek()
	m := &Macro{Name: macroName}
	p.expect("(")
	p.separated(")", func() {
		param := p.target()
		var fallback Expr
		switch {
		case slices.Contains(m.Params, param.Name):
			fail(param.Span, "the parameter %s is named twice", param.Name)
		case p.accept("="):
			fallback = p.expression()
		case m.Params != nil && m.Defaults[len(m.Defaults)-1] != nil:
			fail(param.Span, "%s needs a default, since the parameter before it has one", param.Name)
		}
		m.Params, m.Defaults = append(m.Params, param.Name), append(m.Defaults, fallback)
	})
	m.Span = p.since(start)
	return m
}

func (p *parser) callBlock(tag token) Stmt {
	caller := &Macro{Span: tag.Span, Name: "caller"}
	if p.peek().is("(") {
		caller = p.signature(caller.Name)
	}
	c, ok := p.expression().(*Call)
	if !ok {
		fail(p.since(tag), "a call block must call a macro")
	}
	caller.Body = p.enclosed(tag)
	c.Args.Names, c.Args.Values = append(c.Args.Names, caller.Name), append(c.Args.Values, caller)
	return &Print{tag.Span, c}
}

func (p *parser) block(tag token) Stmt {
	s := &Block{Name: p.name()}
	s.Scoped, s.Required, s.Span = p.accept("scoped"), p.accept("required"), p.since(tag)
	if slices.Contains(p.blocks, s.Name) {
		fail(s.Span, "the block %s is defined twice", s.Name)
	}
	p.blocks = append(p.blocks, s.Name)
	s.Body = p.enclosed(tag)
	p.accept(s.Name)
	return s
}

func (p *parser) include(tag token) Stmt {
	s := &Include{File: p.expression()}
	if s.IgnoreMissing = p.accept("ignore"); s.IgnoreMissing {
		p.expect("missing")
	}
	s.Context, s.Span = p.context(true), p.since(tag)
	return s
}

func (p *parser) importing(tag token) Stmt {
	s := &Import{File: p.expression()}
	if tag.text == "import" {
		p.expect("as")
		s.As = p.target().Name
	} else {
		p.expect("import")
		for more := true; more && !p.atContext(); more = p.accept(",") {
			imported := p.target()
			if strings.HasPrefix(imported.Name, "_") {
				fail(imported.Span, "a name that starts with _ cannot be imported")
			}
			alias := imported
			if p.accept("as") {
				alias = p.target()
			}
			s.Names, s.Aliases = append(s.Names, imported.Name), append(s.Aliases, alias.Name)
		}
	}
	s.Context, s.Span = p.context(false), p.since(tag)
	return s
}

func (p *parser) atContext() bool { return p.peek().is("with", "without") && p.second().is("context") }

func (p *parser) context(byDefault bool) bool {
	if !p.atContext() {
		return byDefault
	}
	with := p.next().text == "with"
	p.next()
	return with
}
