package lang

import (
	"errors"
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
)

// A callable is an object that brackets may follow.
type callable interface {
	object
	call(r *run, a arguments) (any, error)
}

// A function is a global function, or a method together with its receiver.
type function struct {
	name string
	*Func
	self any // nil for a global
}

// receiver is every method's first parameter.
var receiver = Param{Name: "self", Required: true}

func (*function) TypeName() string { return "function" }

func (f *function) attribute(r *run, name string) (any, bool, error) {
	if f.name == "dict" && name == "fromkeys" { // in Python, dict is the class
		return r.attribute(value.Dict{}, name)
	}
	return nil, false, nil
}

func (f *function) call(r *run, a arguments) (any, error) {
	if f.self == nil {
		return r.invoke(callee{builtin, f.name, f.Func}, a)
	}
	first := len(r.operands)
	r.operands = append(append(r.operands, r.own(f.self)), a.list...)
	defer func() { r.operands = r.operands[:first] }()
	a.list = r.operands[first:]
	if slices.ContainsFunc(a.list, isMissing) {
		return a.list[slices.IndexFunc(a.list, isMissing)], nil
	}
	return r.invoke(callee{builtin, f.name, f.Func}, a)
}

func isMissing(v any) bool { return needed(v) != nil && !isBlank(v) }

func (f *function) notCalled() error {
	p := problem.New("%s is a function, not data", f.name)
	if isDict(f.self) {
		return p.Fix("call it with %s(), or read the key with ['%[1]s']", f.name)
	}
	return p.Fix("call it with %s()", f.name)
}

// call calls the resolved value fn.
func (r *run) call(fn any, a arguments) (any, error) {
	switch fn := fn.(type) {
	case Undefined:
		return orUndefined(nil, fn)
	case callable:
		return orUndefined(fn.call(r, a))
	}
	return nil, fmt.Errorf("'%s' object is not callable", value.TypeName(fn))
}

// callArgs are the nodes for a call's arguments.
type callArgs struct {
	list           []ast.Node
	names          []string
	values         []ast.Node
	star, starStar ast.Node // each may be nil
}

// call returns the node that evaluates args and hands them to apply.
func (s site) call(args callArgs, apply func(r *run, a arguments) (any, error)) ast.Node {
	positional, named, names := len(args.list), len(args.list)+len(args.names), args.names
	nodes := slices.Concat(args.list, args.values)
	spreads := args.star != nil || args.starStar != nil
	if spreads {
		nodes = append(nodes, orConstant(args.star, []any{}), orConstant(args.starStar, value.Dict{}))
	}
	return s.carry(func(r *run, values []any) (any, error) {
		for i := 0; r.mutable && i < len(values); i++ {
			values[i] = boxed(values[i])
		}
		a := arguments{values[:positional], names, values[positional:named]}
		if spreads {
			var err error
			if a, err = r.spread(a, values[named], values[named+1]); err != nil {
				return nil, err
			}
		}
		v, err := apply(r, a)
		return r.identify(v), err
	}, nodes...)
}

func orConstant(node ast.Node, otherwise any) ast.Node {
	if node == nil {
		return constant(otherwise)
	}
	return node
}

// spread adds *list and **dict to a.
func (r *run) spread(a arguments, list, dict any) (arguments, error) {
	items, err := r.items(list)
	if err = errors.Join(err, needed(dict)); err != nil {
		return a, err
	}
	entries, ok := r.contents(dict).(value.Dict)
	if !ok {
		return a, fmt.Errorf("named arguments must come in a dict, not a %s", value.TypeName(dict))
	}
	more := argumentsOf(nil, entries)
	for _, name := range more.names {
		if slices.Contains(a.names, name) {
			return a, fmt.Errorf("the argument %s is given twice", name)
		}
	}
	a = arguments{slices.Concat(a.list, items), slices.Concat(a.names, more.names), slices.Concat(a.values, more.values)}
	for _, values := range [][]any{a.list, a.values} {
		for i := range values {
			if values[i], err = r.keep(values[i]); err != nil {
				return a, err
			}
		}
	}
	return a, nil
}

// invoking returns the node that calls fn.
func (s site) invoking(fn callee, args callArgs) ast.Node {
	return s.call(args, func(r *run, a arguments) (any, error) { return r.invoke(fn, a) })
}

// calling returns the node that calls whatever the node fn gives.
func (s site) calling(fn ast.Node, args callArgs) ast.Node {
	args.list = append([]ast.Node{fn}, args.list...)
	return s.call(args, func(r *run, a arguments) (any, error) {
		fn := a.list[0]
		a.list = a.list[1:]
		return r.call(fn, a)
	})
}

// define returns a Func. A Param without a Default that is not Required is None.
func define(run func(c *Call) (any, error), params ...Param) *Func {
	return &Func{Run: run, Params: params}
}

func required(name string) Param { return Param{Name: name, Required: true} }

func optional(name string, fallback any) Param { return Param{Name: name, Default: fallback} }

func raw(fn *Func) *Func {
	fn.Raw = true
	return fn
}

func variadic(fn *Func) *Func {
	fn.Rest = true
	return fn
}

func open(fn *Func) *Func {
	fn.Rest, fn.Named = true, true
	return fn
}

// The typed readers of an argument. After a wrong type the call fails when Run
// returns, so Run may carry on with the zero value.

func (c *Call) text(i int) string { return argumentAs[string](c, c.Args[i], "a string") }

func (c *Call) integer(i int) int {
	if n, ok := value.Integer(c.Args[i]); ok {
		return n
	}
	if _, ok := c.Args[i].(value.Big); ok {
		c.failed = value.ErrOverflow
	}
	return argumentAs[int](c, c.Args[i], "an integer")
}

func argumentAs[T any](c *Call, v any, wanted string) T {
	typed, ok := v.(T)
	if !ok && c.failed == nil {
		if c.failed = needed(v); c.failed == nil {
			c.failed = fmt.Errorf("expected %s, got %s", wanted, value.TypeName(v))
		}
	}
	return typed
}
