package lang

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
)

// dottedName gives a.b.c for that chain of members, and "" for any other node.
func dottedName(n ast.Node) string {
	switch n := n.(type) {
	case *ast.IdentifierNode:
		return strings.ReplaceAll(n.Value, pipedDot, ".")
	case *ast.MemberNode:
		if field, ok := n.Property.(*ast.StringNode); ok && !n.Optional {
			if owner := dottedName(n.Node); owner != "" {
				return owner + "." + field.Value
			}
		}
	}
	return ""
}

// isFunction tells jinja.map(…) and ansible.builtin.join(…) from a value's method.
func (b *exprBuilder) isFunction(callee *ast.MemberNode) bool {
	name := dottedName(callee)
	if strings.Count(name, ".") >= 2 {
		if _, ok := b.engine.jinjaFunction(name); ok {
			return true
		}
	}
	return strings.HasPrefix(name, "jinja.")
}

// jinjaFunction finds a global, a filter, a test or a lookup, in that order,
// unless name begins with "test." or "lookup.".
func (e *Engine) jinjaFunction(name string) (callee, bool) {
	kinds := []Kind{Filter, Test, Lookup}
	for _, kind := range kinds {
		if rest, ok := strings.CutPrefix(name, kind.String()+"."); ok {
			name, kinds = rest, []Kind{kind}
		}
	}
	if fn, ok := e.globals[name].(*function); ok && len(kinds) > 1 {
		return callee{builtin, name, fn.Func}, true
	}
	for _, kind := range kinds {
		if fn, ok := e.options.Library.Find(kind, name); ok {
			return callee{kind, name, fn}, true
		}
	}
	return callee{}, false
}

func (e *Engine) functionNames() iter.Seq[string] {
	names := slices.AppendSeq(slices.Collect(maps.Keys(e.builtins)), maps.Keys(e.globals))
	for _, kind := range []Kind{Filter, Test, Lookup} {
		names = slices.AppendSeq(names, e.options.Library.Names(kind))
	}
	return slices.Values(names)
}

func (b *exprBuilder) function(at site, name string, args []ast.Node) ast.Node {
	switch name {
	case "named":
		return b.refuse(at, errors.New("named() can only be the last argument of a call"))
	case "default", "d":
		if len(args) <= 2 { // a third asks to replace what is empty, which works
			return b.refuse(at, problem.New("%s() cannot be given an undefined value in expr", name).Fix("write value ?? fallback"))
		}
	case "defined":
		if len(args) != 1 {
			return b.refuse(at, errors.New("defined() takes one argument"))
		}
		return at.do(func(_ *run, args []any) (any, error) { return needed(args[0]) == nil, nil }, b.tolerant(args[0]))
	}
	name = strings.TrimPrefix(name, "jinja.")
	if name == "lookup" || name == "query" || name == "q" {
		b.src.survey.lookup(at, "", "")
	}
	fn, ok := b.engine.jinjaFunction(name)
	switch {
	case !ok:
		for _, kind := range []Kind{Filter, Test, Lookup} {
			if err := b.engine.options.Missing(kind, strings.TrimPrefix(name, kind.String()+".")); err != nil {
				return b.refuse(at, Absent{err})
			}
		}
		return b.refuse(at, problem.New("there is no function named '%s'", name).Suggest(name, b.engine.functionNames()))
	case fn.kind == Lookup:
		b.src.survey.lookup(at, fn.name, "")
		return at.call(b.arguments(args), func(r *run, a arguments) (any, error) {
			var options value.Dict
			for i, name := range a.names {
				options = options.Set(name, a.values[i])
			}
			return r.lookup(fn, a.list, options, false)
		})
	}
	return at.invoking(fn, b.arguments(args))
}

func (b *exprBuilder) arguments(args []ast.Node) callArgs {
	if n := len(args) - 1; n >= 0 {
		if last, ok := args[n].(*ast.CallNode); ok && dottedName(last.Callee) == "named" && len(last.Arguments) == 1 {
			return callArgs{list: b.lowerAll(args[:n]...), starStar: b.lower(last.Arguments[0])}
		}
	}
	return callArgs{list: b.lowerAll(args...)}
}

// method calls one of Python's methods. Those that change a value are left out,
// since an expression has nowhere to keep the change.
func (b *exprBuilder) method(at site, owner ast.Node, callee *ast.MemberNode, args []ast.Node) ast.Node {
	property, _ := callee.Property.(*ast.StringNode)
	name := property.Value
	if !b.engine.methods.has(name) || slices.Contains(mutators, name) {
		return b.refuse(at, problem.New("there is no method named '%s' in expr", name).Fix("use a function, as in f(x) or x | f()"))
	}
	return at.calling(at.carry(func(r *run, args []any) (any, error) {
		fn, ok, err := r.attribute(args[0], name)
		switch {
		case needed(args[0]) != nil:
			return args[0], nil
		case !ok:
			return nil, fmt.Errorf("a value of type %s has no method named '%s'", exprType(args[0]), name)
		}
		return fn, err
	}, owner), b.arguments(args))
}

func (b *exprBuilder) builtin(at site, n *ast.BuiltinNode) ast.Node {
	switch n.Name {
	case "all", "none", "any", "one", "count", "findIndex", "findLastIndex":
		return b.loop(at, n.Name, n, opBoolean)
	case "find", "findLast":
		return at.carry(opResolve, b.loop(at, n.Name, n, opBoolean))
	case "filter":
		return at.do(opGathered, b.loop(at, n.Name, n, opBoolean))
	case "map":
		return at.do(opGathered, b.loop(at, n.Name, n, opNeeded))
	case "reduce":
		return at.carry(opResolve, b.loop(at, n.Name, n, opNeeded))
	case "sum":
		return at.do(opSum, b.loop(at, "map", n, opNeeded))
	case "groupBy", "sortBy":
		return b.keyed(at, n)
	}
	fn, ok := b.engine.builtins[n.Name]
	if !ok {
		return b.refuse(at, problem.New("expr's %s() is not supported", n.Name).Fix("see docs/expressions.md for the functions"))
	}
	return at.invoking(callee{builtin, n.Name, fn}, b.arguments(n.Arguments))
}

// loop returns the machine's own loop called name, over the arguments of n.
func (b *exprBuilder) loop(at site, name string, n *ast.BuiltinNode, check operation) ast.Node {
	args := []ast.Node{at.do(opArray, b.lower(n.Arguments[0])), b.predicate(at, n, check)}
	if len(n.Arguments) > 2 {
		args = append(args, b.lower(n.Arguments[2]))
	} else if name == "reduce" {
		args[0] = at.do(opNotEmpty, args[0])
	}
	return &ast.BuiltinNode{Name: name, Arguments: args}
}

// predicate lowers n's, which is # if it has none, and passes each result to check.
func (b *exprBuilder) predicate(at site, n *ast.BuiltinNode, check operation) ast.Node {
	defer setting(&b.reduces, n.Name == "reduce")()
	var body ast.Node = &ast.PointerNode{}
	body.SetLocation(n.Location())
	if len(n.Arguments) > 1 {
		if given, ok := n.Arguments[1].(*ast.PredicateNode); ok {
			body = given.Node
		}
	}
	return &ast.PredicateNode{Node: at.carry(func(r *run, args []any) (any, error) {
		if err := r.tick(); err != nil {
			return nil, err
		}
		return check(r, args)
	}, b.lower(body))}
}

// keyed lowers groupBy and sortBy, whose own loops know neither our dicts nor our order.
func (b *exprBuilder) keyed(at site, n *ast.BuiltinNode) ast.Node {
	return let(at.do(opArray, b.lower(n.Arguments[0])), func(items ast.Node) ast.Node {
		keys := &ast.BuiltinNode{Name: "map", Arguments: []ast.Node{items, b.predicate(at, n, opNeeded)}}
		switch {
		case n.Name == "groupBy":
			return at.do(opGroupBy, items, keys)
		case len(n.Arguments) > 2:
			return at.do(opSortBy, items, keys, b.lower(n.Arguments[2]))
		}
		return at.do(opSortBy, items, keys, constant("asc"))
	})
}

// opArray gives the slice for one of the machine's loops. Its items may be lazy.
func opArray(r *run, args []any) (any, error) {
	items, ok := value.List(r.contents(args[0]))
	if !ok {
		return nil, fmt.Errorf("expected an array, got a value of type %s", exprType(args[0]))
	}
	return items, nil
}

func opNotEmpty(_ *run, args []any) (any, error) {
	if !value.Truthy(args[0]) {
		return nil, errors.New("reduce() of an empty array needs a value to start from")
	}
	return args[0], nil
}

// opGathered makes a value of the slice that one of the machine's loops built.
func opGathered(_ *run, args []any) (any, error) {
	items, _ := args[0].([]any)
	return List(items), nil
}

func opSum(r *run, args []any) (any, error) {
	items, _ := args[0].([]any)
	add := arithmetic("+", value.Add)
	pair := []any{0, nil}
	for _, pair[1] = range items {
		var err error
		if pair[0], err = add(r, pair); err != nil {
			return nil, err
		}
	}
	return pair[0], nil
}

func opGroupBy(r *run, args []any) (any, error) {
	items, keys, _ := both[[]any](args[0], args[1])
	var groups value.Builder
	for i, item := range items {
		key, err := r.key(keys[i])
		if err != nil {
			return nil, err
		}
		members, _ := groups.Get(key)
		group, _ := members.([]any)
		groups.Set(key, value.Append(group, item))
	}
	return mapMembers(groups.Dict(), func(members any) any {
		group, _ := members.([]any)
		return List(group)
	}), nil
}

func opSortBy(r *run, args []any) (any, error) {
	items, keys, _ := both[[]any](args[0], args[1])
	if args[2] != "asc" && args[2] != "desc" {
		return nil, errors.New(`the order must be "asc" or "desc"`)
	}
	sorted, err := r.sorted(items, keys, args[2] == "desc")
	return List(sorted), err
}
