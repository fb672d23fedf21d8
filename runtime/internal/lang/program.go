package lang

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
)

// A program is one compiled expression.
type program struct {
	site site
	code *vm.Program
	name string // instead of code, if the expression is only this variable
}

// An operation is a step of a program. It gets resolved values and gives one.
// It must not keep args.
//
// The machine does the control flow, and operations do the rest: its own operators
// know neither our dicts nor overflow, and it would not say so.
type operation func(r *run, args []any) (any, error)

// errStopped unwinds the machine, whose calls have no error result. The real
// error waits in the run, so that the machine does not format it.
var errStopped = errors.New("stopped")

// do returns the node that applies op to the values of args, with a plain string for
// any that is escaped text.
func (s site) do(op operation, args ...ast.Node) ast.Node { return s.node(op, true, args) }

// carry is [site.do] for an operation that knows of escaped text, or only hands it on.
func (s site) carry(op operation, args ...ast.Node) ast.Node { return s.node(op, false, args) }

// node returns the node for op.
//
// The machine calls only a few signatures without reflection or allocation, the
// widest being func(any, any) any. So all arguments but the last are pushed on the
// run's own stack: op(a, b, c) becomes finish(push(push(run, a), b), c). Those
// at the end that have no control flow need not pass through the machine: the
// call fetches them itself.
func (s site) node(op operation, unwraps bool, args []ast.Node) ast.Node {
	n := len(args)
	var fetched []step
	for len(args) > 0 {
		fetch, ok := asStep(args[len(args)-1])
		if !ok {
			break
		}
		args, fetched = args[:len(args)-1], append(fetched, fetch)
	}
	slices.Reverse(fetched)
	finish := func(env any) any {
		r, _ := env.(*run)
		for _, fetch := range fetched {
			v := fetch(env) // which may move the stack
			r.operands = append(r.operands, v)
		}
		first := len(r.operands) - n
		if unwraps {
			unwrapAll(r.operands[first:])
		}
		v, err := op(r, r.operands[first:first+n:first+n])
		r.operands = r.operands[:first]
		return s.result(r, v, err)
	}

	var env ast.Node = &ast.IdentifierNode{Value: "$env"}
	if len(args) == 0 {
		return callNode(finish, env)
	}
	for _, arg := range args[:len(args)-1] {
		env = callNode(push, env, arg)
	}
	return callNode(func(env, last any) any { return finish(push(env, last)) }, env, args[len(args)-1])
}

// A step computes a value from nothing but the run.
type step = func(env any) any

func asStep(node ast.Node) (step, bool) {
	switch node := node.(type) {
	case *ast.ConstantNode:
		v := node.Value
		return func(any) any { return v }, true
	case *ast.CallNode:
		if callee, ok := node.Callee.(*ast.ConstantNode); ok {
			fn, ok := callee.Value.(step)
			return fn, ok
		}
	}
	return nil, false
}

func push(env, v any) any {
	r, _ := env.(*run)
	r.operands = append(r.operands, v)
	return env
}

func (s site) result(r *run, v any, err error) any {
	if err != nil {
		r.failure = s.blame(err)
		panic(errStopped)
	}
	if u, ok := v.(Undefined); ok {
		return s.claim(u)
	}
	return v
}

func callNode(fn any, args ...ast.Node) ast.Node {
	callee := &ast.ConstantNode{Value: fn}
	callee.SetType(reflect.TypeOf(fn))
	return &ast.CallNode{Callee: callee, Arguments: args}
}

func constant(v any) ast.Node { return &ast.ConstantNode{Value: v} }

// choose returns the node for "if test then a else b", where test gives a bool.
func choose(test, a, b ast.Node) ast.Node {
	test.SetType(reflect.TypeFor[bool]()) // spares the machine a dereference
	return &ast.ConditionalNode{Cond: test, Exp1: a, Exp2: b}
}

// let evaluates v once, and returns what body makes of a node that reads it.
func let(v ast.Node, body func(saved ast.Node) ast.Node) ast.Node {
	saved := &ast.IdentifierNode{}
	saved.Value = fmt.Sprintf("%p", saved)
	return &ast.VariableDeclaratorNode{Name: saved.Value, Value: v, Expr: body(saved)}
}

// collect returns the node for a list or a dict, built now if its parts are known.
func (s site) collect(op operation, parts []ast.Node) ast.Node {
	known := make([]any, len(parts))
	for i, part := range parts {
		c, ok := part.(*ast.ConstantNode)
		if !ok || !Constant(c.Value) {
			return s.carry(op, parts...)
		}
		known[i] = c.Value
	}
	if v, err := op(&run{}, known); err == nil {
		return constant(v)
	}
	return s.carry(op, parts...)
}

func (s site) fail(err error) ast.Node {
	return s.do(func(*run, []any) (any, error) { return nil, err })
}

// A builder is what compiling either syntax needs. It keeps the first error.
type builder struct {
	engine *Engine
	src    *source
	err    error
}

func (b *builder) refuse(at site, err error) ast.Node {
	if b.err == nil {
		b.err = at.blame(err)
	}
	return constant(nil)
}

func (b *builder) program(at site, node ast.Node) *program {
	code, err := compiler.Compile(&parser.Tree{Node: node}, &conf.Config{ShortCircuit: true})
	if err != nil {
		b.refuse(at, fmt.Errorf("internal error: %w", err))
	}
	return &program{site: at, code: code}
}

func variableNode(at site, name string, globals map[string]any) ast.Node {
	return at.do(func(r *run, _ []any) (any, error) { return r.variable(name, at, globals) })
}

// eval runs p, and gives escaped text as a plain string.
func (r *run) eval(p *program) (any, error) {
	v, err := r.evalKeeping(p)
	return unwrap(v), err
}

// evalKeeping runs p. A machine is not re-entrant, so each depth has its own.
func (r *run) evalKeeping(p *program) (any, error) {
	if p.code == nil {
		v, err := r.variable(p.name, p.site, r.engine.globals)
		if u, ok := v.(Undefined); ok {
			v = p.site.claim(u)
		}
		return v, p.site.blame(err)
	}
	operands := len(r.operands)
	machine := r.machines.push()
	machine.MemoryBudget = 2 * maxSteps // so that our own limit, which says more, comes first
	v, err := machine.Run(p.code, r)
	r.machines.pop()
	if err == nil {
		return v, nil
	}
	r.operands = r.operands[:operands]
	if errors.Is(err, errStopped) {
		return nil, r.failure
	}
	if panicked, ok := errors.AsType[*file.Error](err); ok {
		err = limitError("internal error, please report it: " + panicked.Message)
	}
	return nil, p.site.blame(err)
}
