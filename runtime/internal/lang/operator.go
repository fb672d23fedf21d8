package lang

import (
	"math"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/value"
)

// operand gives the plain value that an operator of package value can take.
func (r *run) operand(v any) (any, error) {
	if u, ok := v.(Undefined); ok {
		return nil, u
	}
	return r.force(v, forArgument)
}

// plainly makes an operation of an operator on plain values.
func plainly(operator func(a, b any) (any, error)) operation {
	return func(r *run, args []any) (any, error) {
		a, err := r.operand(args[0])
		if err != nil {
			return nil, err
		}
		b, err := r.operand(args[1])
		if err != nil {
			return nil, err
		}
		return operator(a, b)
	}
}

// building makes op pay for the size of its result.
func building(op operation) operation {
	return func(r *run, args []any) (any, error) { return r.spend(op(r, args)) }
}

// operatorNamed gives Python's binary operator of that spelling.
func operatorNamed(name string) operation {
	switch name {
	case "+":
		return opAdd
	case "-":
		return plainly(value.Sub)
	case "*":
		return building(plainly(value.Mul))
	case "/":
		return plainly(value.Div)
	case "//":
		return plainly(value.FloorDiv)
	case "%":
		return plainly(value.Mod)
	case "**":
		return plainly(value.Pow)
	case "~":
		return opJoin
	case "==", "!=":
		return func(r *run, args []any) (any, error) {
			equal, err := r.equal(args[0], args[1])
			return equal == (name == "=="), err
		}
	case "in", "not in":
		return func(r *run, args []any) (any, error) {
			found, err := r.contains(args[1], args[0])
			return found == (name == "in"), err
		}
	}
	return plainly(ordering(name))
}

// ordering gives one of < <= > >=.
func ordering(name string) func(a, b any) (any, error) {
	less, orEqual := name[0] == '<', len(name) == 2
	return func(a, b any) (any, error) {
		order, err := value.Compare(a, b)
		switch {
		case isNaN(a) || isNaN(b):
			return false, err
		case order == 0:
			return orEqual, err
		}
		return order < 0 == less, err
	}
}

func isNaN(v any) bool {
	f, ok := v.(float64)
	return ok && math.IsNaN(f)
}

func opAdd(r *run, args []any) (any, error) {
	a, b := args[0], args[1]
	if !isList(a) || !isList(b) {
		return plainly(value.Add)(r, args)
	}
	if !r.mutable {
		return joinLists(unboxed(a), unboxed(b))
	}
	// The sum is a new list whose members are the same ones.
	left, _ := boxedLiteral(a).(*box)
	right, _ := boxedLiteral(b).(*box)
	sum := left.clone()
	if left.literal && right.literal {
		right.adopt()
		*sum = *left
	}
	return sum, sum.extend(right)
}

// opJoin is ~.
func opJoin(r *run, args []any) (any, error) {
	a, err := r.force(args[0], forArgument)
	if err != nil {
		return nil, err
	}
	b, err := r.force(args[1], forArgument)
	if err != nil {
		return nil, err
	}
	left, right := value.Str(a), value.Str(b)
	if len(left)+len(right) > value.MaxText {
		return nil, value.ErrTooMuchText
	}
	return left + right, nil
}

func opNegate(r *run, args []any) (any, error) {
	v, err := r.operand(args[0])
	if err != nil {
		return nil, err
	}
	return value.Neg(v)
}

func opTruthy(r *run, args []any) (any, error) { return r.truthy(args[0]) }

func opNot(r *run, args []any) (any, error) {
	truth, err := r.truthy(args[0])
	return !truth, err
}

func opResolve(r *run, args []any) (any, error) { return r.keep(args[0]) }

func opList(_ *run, args []any) (any, error) { return List(slices.Clone(args)), nil }

func opTuple(_ *run, args []any) (any, error) { return value.Tuple(slices.Clone(args)), nil }

func opDict(r *run, pairs []any) (any, error) {
	b := value.NewBuilder(len(pairs) / 2)
	for i := 0; i < len(pairs); i += 2 {
		key, err := r.key(pairs[i])
		if err != nil {
			return nil, err
		}
		b.Set(key, pairs[i+1])
	}
	return Dict(b.Dict()), nil
}

// key makes v fit to be a dict's key.
func (r *run) key(v any) (any, error) {
	v, err := r.operand(v)
	if err != nil {
		return nil, err
	}
	return v, value.CheckKey(v)
}

// truthy is Python's bool(). It evaluates no member of a container.
func (r *run) truthy(v any) (bool, error) {
	if truth, ok := v.(bool); ok {
		return truth, nil
	}
	v, err := r.resolve(v)
	switch v := unboxed(v).(type) {
	case Undefined:
		if v.blank {
			return false, nil
		}
		return false, v
	case *holder, *lazyList, *lazyDict:
		return size(v) > 0, nil
	case View:
		return !v.empty(), nil
	default:
		return value.Truthy(v), err
	}
}

// equal is ==. It evaluates members only until two differ.
func (r *run) equal(a, b any) (_ bool, err error) {
	if a, b = Plain(a), Plain(b); Constant(a) && Constant(b) {
		return value.Equal(a, b), nil
	}
	if a, err = r.resolve(a); err != nil {
		return false, err
	}
	if b, err = r.resolve(b); err != nil {
		return false, err
	}
	if isBlank(a) || isBlank(b) {
		return isBlank(a) && isBlank(b), nil
	}
	if err := needed(a, b); err != nil {
		return false, err
	}
	if value.TypeName(a) != value.TypeName(b) {
		return Constant(a) && Constant(b) && value.Equal(a, b), nil
	}
	if err := r.descend(); err != nil {
		return false, err
	}
	defer r.ascend()
	return r.equalContents(peek(a), peek(b))
}

// peek is [run.contents] for a caller that keeps no member.
func peek(v any) any {
	if view, ok := v.(View); ok {
		return view.entries()
	}
	return Parts(Plain(unboxed(v)))
}

func (r *run) equalContents(a, b any) (bool, error) {
	if left, ok := value.List(a); ok {
		right, _ := value.List(b)
		same := len(left) == len(right)
		var err error
		for i := 0; same && err == nil && i < len(left); i++ {
			same, err = r.equal(left[i], right[i])
		}
		return same, err
	}
	switch left := a.(type) {
	case value.Dict:
		right, _ := b.(value.Dict)
		if left.Len() != right.Len() {
			return false, nil
		}
		for key, v := range left.All() {
			if !right.Has(key) {
				return false, nil
			}
			if same, err := r.equal(v, right.At(key)); !same || err != nil {
				return false, err
			}
		}
		return true, nil
	case *zone:
		right, ok := b.(*zone)
		return ok && left.offset == right.offset, nil
	case object:
		return a == b, nil
	}
	return value.Equal(a, b), nil
}

// contains is "item in container".
func (r *run) contains(container, item any) (bool, error) {
	if u, ok := container.(Undefined); ok {
		if u.blank {
			return false, nil
		}
		return false, u
	}
	view, isView := container.(View)
	if !isView {
		if items, ok := value.List(peek(container)); ok {
			i, err := r.findIn(container, items, item)
			return i >= 0, err
		}
		container = peek(container)
	}
	item, err := r.operand(item)
	if err != nil {
		return false, err
	}
	if isView {
		name, _ := item.(string)
		_, found := view.Scope.Lookup(name)
		return found, nil
	}
	return value.Contains(container, item)
}

// findIn is [run.find] for items that are those of list, or some of them. It is quick if
// there is nothing to evaluate.
func (r *run) findIn(list any, items []any, wanted any) (int, error) {
	if plain := unwrap(Plain(unboxed(wanted))); Evaluated(unboxed(list)) && Constant(plain) {
		return value.Index(items, plain), nil
	}
	return r.find(items, wanted)
}

// find gives the index of the first of items that equals wanted, or -1.
func (r *run) find(items []any, wanted any) (int, error) {
	for i, item := range items {
		if same, err := r.equal(item, wanted); same || err != nil {
			return i, err
		}
	}
	return -1, nil
}

// joinTexts joins parts within the limit on text.
func joinTexts(parts []string, separator string) (any, error) {
	size := len(separator) * max(len(parts)-1, 0)
	for _, part := range parts {
		size += len(part)
	}
	if size > value.MaxText {
		return nil, value.ErrTooMuchText
	}
	return strings.Join(parts, separator), nil
}
