package jmespath

import (
	"fmt"

	"github.com/drover-run/drover/internal/value"
)

// maxDepth bounds how deeply a query's parts nest or chain.
const maxDepth = 500

// How tightly each operator holds the expression on its left.
const (
	pipePower       = 1
	orPower         = 2
	andPower        = 3
	comparePower    = 5
	flattenPower    = 9
	projectionPower = 10 // anything weaker ends a projection
	starPower       = 20
	filterPower     = 21
	dotPower        = 40
	notPower        = 45
	bracketPower    = 55
)

func power(kind string) int {
	switch kind {
	case "|":
		return pipePower
	case "||":
		return orPower
	case "&&":
		return andPower
	case "==", "!=", "<", "<=", ">", ">=":
		return comparePower
	case "[]":
		return flattenPower
	case "[?":
		return filterPower
	case ".":
		return dotPower
	case "[":
		return bracketPower
	}
	return 0
}

// A parser builds a query's steps by precedence climbing. After an error it
// sees only the end of the query, so every loop stops.
type parser struct {
	tokens []token
	depth  int
	err    error
}

func parse(query string) (step, error) {
	tokens, err := lex(query)
	if err != nil {
		return nil, err
	}
	p := parser{tokens: tokens}
	root := p.expression(0)
	p.expect(endToken)
	return root, p.err
}

func (p *parser) peek(ahead int) string { return p.tokens[min(ahead, len(p.tokens)-1)].kind }

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) take(kind string) bool { return p.peek(0) == kind && p.next().kind == kind }

func (p *parser) fail(t token, format string, args ...any) step {
	if p.err == nil {
		p.err = fmt.Errorf("column %d: %s", t.at+1, fmt.Sprintf(format, args...))
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
	return current
}

func (p *parser) expect(kind string) {
	if t := p.next(); t.kind != kind {
		p.fail(t, "expected %s, found %s", kind, t.kind)
	}
}

func (p *parser) expression(above int) step {
	defer func(depth int) { p.depth = depth }(p.depth)
	var left step
	for left == nil || power(p.peek(0)) > above {
		switch p.depth++; {
		case p.depth > maxDepth:
			return p.fail(p.next(), "the query nests more than %d deep", maxDepth)
		case left == nil:
			left = p.prefix(p.next())
		default:
			left = p.suffix(left, p.next())
		}
	}
	return left
}

func (p *parser) prefix(t token) step {
	switch t.kind {
	case literalToken:
		return func(*search, any) any { return t.value }
	case nameToken, quotedToken:
		if t.kind == nameToken && p.take("(") {
			return p.call(t)
		}
		return field(t.value)
	case "@":
		return current
	case "*":
		return project(values, p.projected(starPower))
	case "!":
		operand := p.expression(notPower)
		return func(s *search, v any) any { return !s.truthy(operand(s, v)) }
	case "(":
		defer p.expect(")")
		return p.expression(0)
	case "{":
		return p.dict()
	case "[":
		if next := p.peek(0); next != numberToken && next != ":" && (next != "*" || p.peek(1) != "]") {
			return p.list()
		}
		fallthrough
	case "[]", "[?":
		return p.suffix(current, t)
	}
	return p.fail(t, "unexpected %s", t.kind)
}

func (p *parser) suffix(left step, t token) step {
	switch t.kind {
	case ".":
		if p.take("*") {
			return project(pipe(left, values), p.projected(dotPower))
		}
		return pipe(left, p.afterDot(dotPower))
	case "|":
		return pipe(left, p.expression(pipePower))
	case "||", "&&":
		return either(left, p.expression(power(t.kind)), t.kind == "||")
	case "[]":
		return project(pipe(left, flatten), p.projected(flattenPower))
	case "[?":
		condition := p.expression(0)
		p.expect("]")
		return project(pipe(left, filter(condition)), p.projected(filterPower))
	case "[":
		return p.subscript(left, t)
	}
	return compare(t.kind, left, p.expression(comparePower))
}

// subscript reads the rest of [*], [1] or [1:2:3].
func (p *parser) subscript(left step, open token) step {
	if p.take("*") {
		p.expect("]")
		return project(left, p.projected(starPower))
	}
	var bounds []any
	for more := true; more; more = len(bounds) < 3 && p.take(":") {
		if bounds = append(bounds, nil); p.peek(0) == numberToken {
			bounds[len(bounds)-1] = p.next().value
		}
	}
	if p.expect("]"); len(bounds) > 1 {
		bounds = append(bounds, nil)
		return project(pipe(left, slice(bounds[0], bounds[1], bounds[2])), p.projected(starPower))
	}
	position, ok := bounds[0].(int)
	if !ok {
		return p.fail(open, "expected an index")
	}
	return pipe(left, index(position))
}

// projected reads what a projection does with each item.
func (p *parser) projected(above int) step {
	switch {
	case power(p.peek(0)) < projectionPower:
		return current
	case p.take("."):
		return p.afterDot(above)
	}
	return p.expression(above)
}

func (p *parser) afterDot(above int) step {
	switch next := p.peek(0); {
	case next == nameToken || next == quotedToken || next == "*":
		return p.expression(above)
	case p.take("["):
		return p.list()
	case p.take("{"):
		return p.dict()
	}
	return p.fail(p.tokens[0], "expected a name after the dot, found %s", p.peek(0))
}

func (p *parser) list() step {
	var items []step
	for more := true; more; more = p.take(",") {
		items = append(items, p.expression(0))
	}
	p.expect("]")
	return unlessNull(func(s *search, v any) any { return s.List(s.each(items, v)) })
}

func (p *parser) dict() step {
	var keys []any
	var items []step
	for more := true; more; more = p.take(",") {
		key := p.next()
		if key.kind != nameToken && key.kind != quotedToken {
			return p.fail(key, "expected a key, found %s", key.kind)
		}
		p.expect(":")
		keys, items = append(keys, key.value), append(items, p.expression(0))
	}
	p.expect("}")
	return unlessNull(func(s *search, v any) any {
		b := value.NewBuilder(len(keys))
		for i, item := range s.each(items, v) {
			b.Set(keys[i], item)
		}
		return s.Dict(b.Dict())
	})
}

func (p *parser) call(name token) step {
	var args []step
	for more := p.peek(0) != ")"; more; more = p.take(",") {
		isReference := p.take("&")
		arg := p.expression(0)
		if isReference {
			args = append(args, func(*search, any) any { return arg })
		} else {
			args = append(args, arg)
		}
	}
	p.expect(")")
	f, err := bind(value.Str(name.value), args)
	if err != nil {
		return p.fail(name, "%v", err)
	}
	return f
}
