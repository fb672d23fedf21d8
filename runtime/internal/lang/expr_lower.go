package lang

import (
	"errors"
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
)

// An exprBuilder rewrites expr's tree, so that every operator and function is
// one of our operations. Only conditionals, let and loops stay the machine's.
type exprBuilder struct {
	builder
	offsets []int    // in the source, of each character of the current expression
	lowered int      // nodes so far: the parser shares some, and each use is a copy here
	lets    []string // the names in force
	reduces bool     // the innermost predicate is reduce's
}

// exprGlobals are the names that an expression has, unless a variable hides them.
var exprGlobals = map[string]any{"omit": Omit}

func (b *exprBuilder) at(n ast.Node) site { return b.locate(n.Location()) }

// lower returns the node for n, whose value is never undefined.
func (b *exprBuilder) lower(n ast.Node) ast.Node {
	lowered := b.tolerant(n)
	_, known := lowered.(*ast.ConstantNode)
	if operator, ok := n.(*ast.BinaryNode); known || ok && operator.Operator != "??" {
		return lowered
	}
	return b.at(n).carry(opNeeded, lowered)
}

func opNeeded(_ *run, args []any) (any, error) { return args[0], needed(args[0]) }

func (b *exprBuilder) lowerAll(nodes ...ast.Node) []ast.Node {
	lowered := make([]ast.Node, len(nodes))
	for i, n := range nodes {
		lowered[i] = b.lower(n)
	}
	return lowered
}

// tolerant is lower for the places where the value may be undefined.
func (b *exprBuilder) tolerant(n ast.Node) ast.Node {
	at := b.at(n)
	if b.lowered++; b.lowered > maxExprNodes {
		return b.refuse(at, fmt.Errorf("the expression has more than %d parts, which is the limit", maxExprNodes))
	}
	b.src.survey.native(n)
	switch n := n.(type) {
	case *ast.NilNode:
		return constant(nil)
	case *ast.BoolNode:
		return constant(n.Value)
	case *ast.IntegerNode:
		return constant(n.Value)
	case *ast.FloatNode:
		return constant(n.Value)
	case *ast.StringNode:
		return constant(n.Value)
	case *ast.BytesNode:
		return constant(string(n.Value))
	case *ast.ArrayNode:
		return at.collect(opList, b.lowerAll(n.Nodes...))
	case *ast.MapNode:
		return at.collect(opDict, b.lowerAll(pairsOf(n)...))
	case *ast.IdentifierNode:
		if slices.Contains(b.lets, n.Value) {
			return &ast.IdentifierNode{Value: "let " + n.Value}
		}
		if word, ok := jinjaLiterals[n.Value]; ok {
			return b.refuse(at, problem.New("expr has no %s", n.Value).Fix("write %s", word))
		}
		b.src.survey.variable(at, n.Value)
		return variableNode(at, n.Value, exprGlobals)
	case *ast.VariableDeclaratorNode:
		declared := &ast.VariableDeclaratorNode{Name: "let " + n.Name, Value: b.lower(n.Value)}
		b.lets = append(b.lets, n.Name)
		declared.Expr = b.lower(n.Expr)
		b.lets = b.lets[:len(b.lets)-1]
		return declared
	case *ast.SequenceNode:
		return &ast.SequenceNode{Nodes: b.lowerAll(n.Nodes...)}
	case *ast.ConditionalNode:
		return choose(b.boolean(n.Cond), b.lower(n.Exp1), b.lower(n.Exp2))
	case *ast.UnaryNode:
		return b.unary(at, n)
	case *ast.BinaryNode:
		return b.binary(at, n)
	case *ast.PointerNode:
		if n.Name != "" && n.Name != "index" && (n.Name != "acc" || !b.reduces) {
			return b.refuse(at, fmt.Errorf("there is no #%s here: a predicate has # and #index, and reduce's has #acc", n.Name))
		}
		return at.carry(opResolve, &ast.PointerNode{Name: n.Name})
	case *ast.BuiltinNode:
		return b.builtin(at, n)
	case *ast.MemberNode, *ast.SliceNode, *ast.ChainNode, *ast.CallNode:
		return b.chain(n, func(v ast.Node) ast.Node { return v })
	}
	return b.refuse(at, fmt.Errorf("internal error: no rule for %T", n))
}

func pairsOf(n *ast.MapNode) (keysAndValues []ast.Node) {
	for _, pair := range n.Pairs {
		if pair, ok := pair.(*ast.PairNode); ok {
			keysAndValues = append(keysAndValues, pair.Key, pair.Value)
		}
	}
	return keysAndValues
}

// chain lowers n, a link in a chain such as a.b?.c[0], and hands its node to rest,
// which adds the later links. A ?. that finds nothing skips them and gives nil.
func (b *exprBuilder) chain(n ast.Node, rest func(ast.Node) ast.Node) ast.Node {
	at := b.at(n)
	link := func(base ast.Node, optional bool, step func(ast.Node) ast.Node) ast.Node {
		return b.chain(base, func(v ast.Node) ast.Node {
			if !optional {
				return rest(step(v))
			}
			return at.ifPresent(v, func(v ast.Node) ast.Node { return at.ifPresent(step(v), rest, constant(nil)) }, constant(nil))
		})
	}
	switch n := n.(type) {
	case *ast.ChainNode:
		return b.chain(n.Node, rest)
	case *ast.MemberNode:
		return link(n.Node, n.Optional, func(v ast.Node) ast.Node { return at.do(opField, v, b.lower(n.Property)) })
	case *ast.SliceNode:
		return link(n.Node, n.Optional, func(v ast.Node) ast.Node {
			return at.do(opSlice, v, b.bound(n.From), b.bound(n.To), constant(nil))
		})
	case *ast.CallNode:
		method, ok := n.Callee.(*ast.MemberNode)
		if !ok || b.isFunction(method) {
			return rest(b.function(at, dottedName(n.Callee), n.Arguments))
		}
		return link(method.Node, method.Optional, func(v ast.Node) ast.Node { return b.method(at, v, method, n.Arguments) })
	}
	return rest(b.tolerant(n))
}

func (b *exprBuilder) bound(n ast.Node) ast.Node {
	if n == nil {
		return constant(nil)
	}
	return b.lower(n)
}

// ifPresent returns the node that applies then to v, unless v is nil or undefined.
func (s site) ifPresent(v ast.Node, then func(ast.Node) ast.Node, otherwise ast.Node) ast.Node {
	return let(v, func(v ast.Node) ast.Node { return choose(s.do(opPresent, v), then(v), otherwise) })
}

func opPresent(_ *run, args []any) (any, error) { return args[0] != nil && needed(args[0]) == nil, nil }

// opField is a.b and a[b]. Unlike Jinja's, it never finds a method.
func opField(r *run, args []any) (any, error) {
	owner := args[0]
	if needed(owner) != nil {
		return owner, nil
	}
	key, err := r.key(args[1])
	if err != nil {
		return nil, err
	}
	v, ok, err := r.element(owner, key)
	if name, isName := key.(string); isName && !ok {
		v, ok = timeProperty(owner, name)
	}
	if !ok {
		return noMember(owner, key), nil
	}
	return v, err
}

func (b *exprBuilder) boolean(n ast.Node) ast.Node { return b.at(n).do(opBoolean, b.lower(n)) }

func opBoolean(_ *run, args []any) (any, error) {
	if _, ok := args[0].(bool); !ok {
		return nil, fmt.Errorf("expected true or false, got a value of type %s", exprType(args[0]))
	}
	return args[0], nil
}

func (b *exprBuilder) unary(at site, n *ast.UnaryNode) ast.Node {
	switch n.Operator {
	case "-":
		return at.do(arithmetic("-", func(_, v any) (any, error) { return value.Neg(v) }), constant(0), b.lower(n.Node))
	case "+":
		return at.do(arithmetic("+", value.Add), constant(0), b.lower(n.Node))
	}
	return at.do(opNot, b.boolean(n.Node))
}

func (b *exprBuilder) binary(at site, n *ast.BinaryNode) ast.Node {
	switch n.Operator {
	case "??":
		return at.ifPresent(b.tolerant(n.Left), func(v ast.Node) ast.Node { return v }, b.tolerant(n.Right))
	case "and", "&&":
		return choose(b.boolean(n.Left), b.boolean(n.Right), constant(false))
	case "or", "||":
		return choose(b.boolean(n.Left), constant(true), b.boolean(n.Right))
	}
	op := exprOperator(n.Operator)
	if op == nil {
		return b.refuse(at, errors.New("this operator is not supported"))
	}
	return at.do(op, b.lower(n.Left), b.lower(n.Right))
}

// jinjaLiterals cannot be variables' names, and expr spells them differently.
var jinjaLiterals = map[string]string{"True": "true", "False": "false", "None": "nil"}
