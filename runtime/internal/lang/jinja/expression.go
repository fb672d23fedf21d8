package jinja

import "slices"

// tuple reads one element, or several with commas between them.
func (p *parser) tuple(element func() Expr) Expr {
	start := p.peek()
	first := element()
	if !p.peek().is(",") {
		return first
	}
	items := []Expr{first}
	for p.accept(",") && !p.peek().is(")", "in", "=") && p.peek().kind != endPrint && p.peek().kind != endBlock {
		items = append(items, element())
	}
	return &List{p.since(start), items, true}
}

func (p *parser) expression() Expr {
	defer p.descend()()
	start := p.peek()
	x := p.or()
	for p.accept("if") {
		choice := &Choice{Then: x, If: p.or()}
		if p.accept("else") {
			choice.Else = p.expression()
		}
		choice.Span, x = p.since(start), choice
	}
	return x
}

// Each level of precedence reads its operands with the next. All group to the
// left, even **, which also binds less tightly than a sign.
func (p *parser) or() Expr      { return p.binary(p.and, "or") }
func (p *parser) and() Expr     { return p.binary(p.not, "and") }
func (p *parser) sum() Expr     { return p.binary(p.concat, "+", "-") }
func (p *parser) concat() Expr  { return p.binary(p.product, "~") }
func (p *parser) product() Expr { return p.binary(p.power, "*", "/", "//", "%") }
func (p *parser) power() Expr   { return p.binary(p.filtered, "**") }

func (p *parser) binary(operand func() Expr, operators ...string) Expr {
	start := p.peek()
	x := operand()
	for p.peek().is(operators...) {
		op := p.next().text
		right := operand()
		x = &Binary{p.since(start), op, x, right}
	}
	return x
}

func (p *parser) not() Expr {
	start := p.peek()
	if !p.accept("not") {
		return p.comparison()
	}
	defer p.descend()()
	x := p.not()
	return &Unary{p.since(start), "not", x}
}

func (p *parser) comparison() Expr {
	start := p.peek()
	c := &Compare{Operands: []Expr{p.sum()}}
	for p.peek().is("==", "!=", "<", "<=", ">", ">=", "in") || p.peek().is("not") && p.second().is("in") {
		op := p.next().text
		if op == "not" {
			op += " " + p.next().text
		}
		c.Ops, c.Operands = append(c.Ops, op), append(c.Operands, p.sum())
	}
	if c.Ops == nil {
		return c.Operands[0]
	}
	c.Span = p.since(start)
	return c
}

func (p *parser) filtered() Expr {
	start := p.peek()
	for x := p.signed(); ; {
		switch {
		case p.accept("|"):
			x = p.filter(x)
		case p.accept("is"):
			x = p.test(x)
		case p.peek().is("("):
			x = p.call(start, x)
		default:
			return x
		}
	}
}

func (p *parser) signed() Expr {
	start := p.peek()
	if !p.accept("-") && !p.accept("+") {
		return p.postfix()
	}
	defer p.descend()()
	x := p.signed()
	return &Unary{p.since(start), start.text, x}
}

func (p *parser) dottedName() string {
	dotted := p.name()
	for p.accept(".") {
		dotted += "." + p.name()
	}
	return dotted
}

func (p *parser) filter(input Expr) Expr {
	start := p.peek()
	f := &Filter{Name: p.dottedName(), Args: Args{List: []Expr{input}}}
	if p.peek().is("(") {
		p.arguments(&f.Args)
	}
	f.Span = p.since(start)
	return f
}

func (p *parser) test(input Expr) Expr {
	negated := p.accept("not")
	start := p.peek()
	f := &Filter{Name: p.dottedName(), Args: Args{List: []Expr{input}}, Test: true}
	switch t := p.peek(); {
	case t.is("("):
		p.arguments(&f.Args)
	case t.is("is"):
		fail(t.Span, "tests cannot be chained with 'is'")
	case t.is("[", "{") || t.kind == literal || t.kind == name && !t.is("else", "or", "and"):
		f.Args.List = append(f.Args.List, p.postfix()) // one argument needs no brackets
	}
	f.Span = p.since(start)
	if negated {
		return &Unary{f.Span, "not", f}
	}
	return f
}

func (p *parser) call(start token, callee Expr) Expr {
	c := &Call{Callee: callee}
	p.arguments(&c.Args)
	c.Span = p.since(start)
	return c
}

func (p *parser) arguments(args *Args) {
	p.expect("(")
	p.separated(")", func() {
		switch t := p.peek(); {
		case args.StarStar != nil:
			fail(t.Span, "no argument may follow **")
		case p.accept("**"):
			args.StarStar = p.expression()
		case args.Star == nil && p.accept("*"):
			args.Star = p.expression()
		case t.kind == name && p.second().is("="):
			if slices.Contains(args.Names, t.text) {
				fail(t.Span, "the argument %s is given twice", t.text)
			}
			p.pos += 2
			args.Names, args.Values = append(args.Names, t.text), append(args.Values, p.expression())
		case args.Names != nil || args.Star != nil:
			fail(t.Span, "an argument without a name cannot follow a named one or *")
		default:
			args.List = append(args.List, p.expression())
		}
	})
}

func (p *parser) postfix() Expr {
	start := p.peek()
	for x := p.primary(); ; {
		switch {
		case p.accept("."):
			if n, ok := p.peek().value.(int); ok {
				key := &Const{p.next().Span, n}
				x = &Index{p.since(start), x, key}
			} else {
				attribute := p.name()
				x = &Attr{p.since(start), x, attribute}
			}
		case p.accept("["):
			x = p.subscript(start, x)
		case p.peek().is("("):
			x = p.call(start, x)
		default:
			return x
		}
	}
}

func (p *parser) subscript(start token, x Expr) Expr {
	none := &Const{Span: p.peek().Span}
	bounds := [3]Expr{none, none, none}
	if !p.peek().is(":") {
		bounds[0] = p.tuple(p.expression)
		if p.accept("]") {
			return &Index{p.since(start), x, bounds[0]}
		}
	}
	for i := 1; i < len(bounds) && p.accept(":"); i++ {
		if !p.peek().is(":", "]") {
			bounds[i] = p.expression()
		}
	}
	p.expect("]")
	return &Slice{p.since(start), x, bounds}
}

func (p *parser) primary() Expr {
	start := p.peek()
	var items []Expr
	switch {
	case start.kind == name:
		return word(p.next())
	case start.kind == literal:
		return p.literal()
	case p.accept("("):
		if p.accept(")") {
			return &List{p.since(start), nil, true}
		}
		x := p.tuple(p.expression)
		p.expect(")")
		return x
	case p.accept("["):
		p.separated("]", func() { items = append(items, p.expression()) })
		return &List{p.since(start), items, false}
	case p.accept("{"):
		if p.peek().is("{") {
			fail(Span{start.Start, p.peek().End}, "{{ }} cannot be used inside an expression: write the variable's name alone")
		}
		p.separated("}", func() {
			key := p.expression()
			p.expect(":")
			items = append(items, key, p.expression())
		})
		return &Dict{p.since(start), items}
	}
	p.unexpected("an expression")
	return nil
}

// literal joins strings that stand next to each other.
func (p *parser) literal() Expr {
	start := p.next()
	joined, isText := start.value.(string)
	if !isText {
		return &Const{start.Span, start.value}
	}
	for more, ok := p.peek().value.(string); ok; more, ok = p.peek().value.(string) {
		joined += more
		p.next()
	}
	return &Const{p.since(start), joined}
}

func word(t token) Expr {
	switch t.text {
	case "true", "True":
		return &Const{t.Span, true}
	case "false", "False":
		return &Const{t.Span, false}
	case "none", "None":
		return &Const{t.Span, nil}
	}
	return &Name{t.Span, t.text}
}
