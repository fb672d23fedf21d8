package lang

import (
	"errors"
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang/jinja"
)

// A jinjaBuilder compiles a Jinja tree to a unit.
type jinjaBuilder struct {
	builder
	unit *unit
	// conditional is set under an if, where an unknown filter is an error only
	// if it is reached.
	conditional bool
	// embedding is set where Ansible evaluates the {{ }} in a string literal:
	// in a condition, and in a lookup's terms.
	embedding bool
	// used gathers the names read, since a macro takes extra arguments only if
	// its body reads varargs, kwargs or caller.
	used map[string]bool
}

func (e *Engine) jinjaBuilder(src *source, options *jinja.Options) *jinjaBuilder {
	src.text = jinja.Normalize(src.text)
	return &jinjaBuilder{builder: builder{engine: e, src: src}, unit: &unit{options: options}, used: map[string]bool{}}
}

func (e *Engine) compileJinjaExpression(src *source) (*unit, error) {
	b := e.jinjaBuilder(src, nil)
	x, err := jinja.ParseExpression(src.text)
	if err != nil {
		return nil, b.syntaxError(err)
	}
	b.embedding = true
	b.unit.expression = b.compile(x)
	return b.unit, b.err
}

func (b *jinjaBuilder) syntaxError(err error) error {
	var at jinja.Span
	if e, ok := errors.AsType[*jinja.Error](err); ok {
		at = e.Span
	}
	return b.at(at).blame(fmt.Errorf("syntax error: %w", err))
}

func (b *jinjaBuilder) at(node interface{ Where() jinja.Span }) site {
	return site{b.src, node.Where()}
}

// compile returns nil for a nil x.
func (b *jinjaBuilder) compile(x jinja.Expr) *program {
	switch x := x.(type) {
	case nil:
		return nil
	case *jinja.Name:
		b.used[x.Name] = true
		b.src.survey.variable(b.at(x), x.Name)
		return &program{site: b.at(x), name: x.Name}
	}
	return b.program(b.at(x), b.lower(x))
}

func (b *jinjaBuilder) lowerAll(xs ...jinja.Expr) []ast.Node {
	nodes := make([]ast.Node, len(xs))
	for i, x := range xs {
		nodes[i] = b.lower(x)
	}
	return nodes
}

func (b *jinjaBuilder) lower(x jinja.Expr) ast.Node {
	if x == nil {
		return nil
	}
	at := b.at(x)
	b.src.survey.expression(at, x)
	switch x := x.(type) {
	case *jinja.Const:
		return b.literal(at, x.Value)
	case *jinja.Name:
		b.used[x.Name] = true
		return variableNode(at, x.Name, b.engine.globals)
	case *jinja.List:
		if x.Tuple {
			return at.collect(opTuple, b.lowerAll(x.Items...))
		}
		return at.collect(opList, b.lowerAll(x.Items...))
	case *jinja.Dict:
		return at.collect(opDict, b.lowerAll(x.Pairs...))
	case *jinja.Attr:
		return b.attr(at, x)
	case *jinja.Index:
		return at.carry(opIndex, b.lowerAll(x.X, x.Key)...)
	case *jinja.Slice:
		return at.carry(opSlice, b.lowerAll(x.X, x.Bounds[0], x.Bounds[1], x.Bounds[2])...)
	case *jinja.Unary:
		return b.unary(at, x)
	case *jinja.Binary:
		return b.binary(at, x)
	case *jinja.Compare:
		return b.compare(at, b.lower(x.Operands[0]), x.Ops, x.Operands[1:])
	case *jinja.Choice:
		return b.choice(at, x)
	case *jinja.Call:
		return b.call(at, x)
	case *jinja.Filter:
		return b.filter(at, x)
	case *jinja.Capture:
		return b.capture(at, x)
	case *jinja.Macro:
		return b.macro(at, x)
	}
	return b.refuse(at, fmt.Errorf("internal error: no rule for %T", x))
}

func (b *jinjaBuilder) literal(at site, v any) ast.Node {
	if text, ok := v.(string); ok && b.embedding {
		if t, ok := b.engine.Text(text, Jinja, at.pos()).(*Template); ok {
			return at.do(opResolve, constant(t))
		}
	}
	return constant(v)
}

func opIndex(r *run, args []any) (any, error) { return r.index(args[0], args[1]) }

func (b *jinjaBuilder) attr(at site, x *jinja.Attr) ast.Node {
	name := x.Name
	if !b.engine.methods.has(name) {
		return at.carry(opIndex, b.lower(x.X), constant(name))
	}
	if slices.Contains(mutators, name) {
		b.unit.mutable = true
	}
	return at.carry(func(r *run, args []any) (any, error) { return r.dot(args[0], name) }, b.lower(x.X))
}

func (b *jinjaBuilder) unary(at site, x *jinja.Unary) ast.Node {
	switch x.Op {
	case "not":
		return at.do(opNot, b.lower(x.X))
	case "-":
		return at.do(opNegate, b.lower(x.X))
	}
	return at.do(plainly(value.Add), constant(0), b.lower(x.X))
}

func (b *jinjaBuilder) binary(at site, x *jinja.Binary) ast.Node {
	left, right := b.lower(x.Left), b.lower(x.Right)
	switch x.Op {
	case "and":
		return let(left, func(left ast.Node) ast.Node { return choose(at.do(opTruthy, left), right, left) })
	case "or":
		return let(left, func(left ast.Node) ast.Node { return choose(at.do(opTruthy, left), left, right) })
	case "+", "*", "%":
		return at.carry(escaping(x.Op, operatorNamed(x.Op)), left, right)
	}
	return at.do(operatorNamed(x.Op), left, right)
}

// compare turns a < b < c into a < b and b < c, evaluating b once.
func (b *jinjaBuilder) compare(at site, left ast.Node, ops []string, rest []jinja.Expr) ast.Node {
	if len(ops) == 1 {
		return at.do(operatorNamed(ops[0]), left, b.lower(rest[0]))
	}
	return let(left, func(left ast.Node) ast.Node {
		return let(b.lower(rest[0]), func(middle ast.Node) ast.Node {
			return choose(at.do(operatorNamed(ops[0]), left, middle), b.compare(at, middle, ops[1:], rest[1:]), constant(false))
		})
	})
}

// setting changes a flag until the function that it returns is called.
func setting(flag *bool, to bool) (restore func()) {
	was := *flag
	*flag = to
	return func() { *flag = was }
}

func (b *jinjaBuilder) choice(at site, x *jinja.Choice) ast.Node {
	defer setting(&b.conditional, true)()
	blank := Undefined{&miss{site: at, blank: true, hint: "the inline if was false and has no else"}}
	return choose(at.do(opTruthy, b.lower(x.If)), b.lower(x.Then), orConstant(b.lower(x.Else), blank))
}

func (b *jinjaBuilder) arguments(args jinja.Args) callArgs {
	return callArgs{b.lowerAll(args.List...), args.Names, b.lowerAll(args.Values...), b.lower(args.Star), b.lower(args.StarStar)}
}

func (b *jinjaBuilder) call(at site, x *jinja.Call) ast.Node {
	fn, args := b.lower(x.Callee), x.Args
	name, _ := x.Callee.(*jinja.Name)
	if name == nil || name.Name != "lookup" && name.Name != "query" && name.Name != "q" {
		return at.calling(fn, b.arguments(args))
	}
	terms := args.List
	args.List = nil
	lowered := b.arguments(args)
	for _, term := range terms {
		restore := setting(&b.embedding, b.embedding || isLiteral(term))
		lowered.list = append(lowered.list, b.lower(term))
		restore()
	}
	return at.calling(fn, lowered)
}

func isLiteral(x jinja.Expr) bool {
	switch x.(type) {
	case *jinja.Const, *jinja.List, *jinja.Dict:
		return true
	}
	return false
}

func (b *jinjaBuilder) filter(at site, x *jinja.Filter) ast.Node {
	kind := Filter
	if x.Test {
		kind = Test
	}
	args := b.arguments(x.Args)
	fn, err := b.engine.find(kind, x.Name)
	switch {
	case err == nil:
		if fn.Sealed {
			args.list[0] = b.orSealed(at, args.list[0])
		}
		return at.invoking(callee{kind, x.Name, fn}, args)
	case b.conditional:
		return at.fail(err)
	}
	return b.refuse(at, err)
}

func (b *jinjaBuilder) capture(at site, x *jinja.Capture) ast.Node {
	body := b.enclosed(x.Body)
	return at.do(func(r *run, _ []any) (any, error) {
		return orUndefined(r.capture(func() error { return body.runUnder(r, &locals{parent: r.locals}) }))
	})
}
