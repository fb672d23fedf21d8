package lang

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/drover-run/drover/internal/value"
)

// exprOperator gives expr's binary operator of that spelling, or nil.
func exprOperator(name string) operation {
	switch name {
	case "+":
		add := arithmetic(name, value.Add)
		return func(r *run, args []any) (any, error) {
			if _, isText := args[0].(string); isText || isList(args[0]) {
				return opAdd(r, args)
			}
			return add(r, args)
		}
	case "-":
		return arithmetic(name, value.Sub)
	case "*":
		return arithmetic(name, value.Mul)
	case "/":
		return arithmetic(name, value.Div)
	case "%":
		return plainly(remainder)
	case "**", "^":
		return arithmetic(name, value.Pow)
	case "<", "<=", ">", ">=", "in":
		return operatorNamed(name)
	case "==", "!=":
		return func(r *run, args []any) (any, error) {
			equal, err := r.exprEqual(args[0], args[1])
			return equal == (name == "=="), err
		}
	case "..":
		return building(plainly(inclusiveRange))
	case "contains":
		return onTexts(name, func(a, b string) (bool, error) { return strings.Contains(a, b), nil })
	case "startsWith":
		return onTexts(name, func(a, b string) (bool, error) { return strings.HasPrefix(a, b), nil })
	case "endsWith":
		return onTexts(name, func(a, b string) (bool, error) { return strings.HasSuffix(a, b), nil })
	case "matches":
		return onTexts(name, matcher())
	}
	return nil
}

func mismatch(operator string, a, b any) error {
	return fmt.Errorf("invalid operation: %s %s %s", exprType(a), operator, exprType(b))
}

// arithmetic keeps Python's operator to numbers and times: in expr "5" * 2 is no "55".
func arithmetic(name string, operator func(a, b any) (any, error)) operation {
	return plainly(func(a, b any) (any, error) {
		for _, v := range [...]any{a, b} {
			switch v.(type) {
			case int, value.Big, float64, value.Time, value.Delta:
			default:
				return nil, mismatch(name, a, b)
			}
		}
		return operator(a, b)
	})
}

func both[T any](a, b any) (x, y T, ok bool) {
	x, ok = a.(T)
	y, second := b.(T)
	return x, y, ok && second
}

// remainder has the sign of a, as in Go.
func remainder(a, b any) (any, error) {
	if x, y, ok := both[int](a, b); ok && y != 0 {
		return x % y, nil
	}
	if value.TypeName(a) != "int" || value.TypeName(b) != "int" {
		return nil, mismatch("%", a, b)
	}
	x, _ := value.Exact(a)
	y, _ := value.Exact(b)
	if y.Sign() == 0 {
		return nil, errors.New("division by zero")
	}
	return value.Whole(new(big.Int).Rem(x, y))
}

func inclusiveRange(a, b any) (any, error) {
	first, last, ok := both[int](a, b)
	switch {
	case !ok:
		return nil, mismatch("..", a, b)
	case last == math.MaxInt:
		return nil, value.ErrOverflow
	}
	return count(first, rangeLength(first, last+1, 1), 1)
}

// exprEqual is Python's ==, except that true is not 1 and a tuple is a list.
func (r *run) exprEqual(a, b any) (_ bool, err error) {
	_, aBool := a.(bool)
	if _, bBool := b.(bool); aBool != bBool {
		return false, nil
	}
	if exprType(a) == "array" && exprType(b) == "array" || isDict(a) && isDict(b) {
		if a, err = r.force(a, forText); err != nil {
			return false, err
		}
		if b, err = r.force(b, forText); err != nil {
			return false, err
		}
	}
	return r.equal(a, b)
}

func onTexts(name string, test func(a, b string) (bool, error)) operation {
	return func(_ *run, args []any) (any, error) {
		a, b, ok := both[string](args[0], args[1])
		if !ok {
			return nil, mismatch(name, args[0], args[1])
		}
		return test(a, b)
	}
}

// matcher returns one use of "matches". It keeps the last pattern, which is
// nearly always the next one too.
func matcher() func(text, pattern string) (bool, error) {
	var last atomic.Pointer[regexp.Regexp]
	return func(text, pattern string) (_ bool, err error) {
		re := last.Load()
		if re == nil || re.String() != pattern {
			if re, err = regexp.Compile(pattern); err != nil {
				return false, err
			}
			last.Store(re)
		}
		return re.MatchString(text), nil
	}
}
