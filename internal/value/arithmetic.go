package value

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
)

var (
	errZero     = errors.New("division by zero")
	errTooLarge = errors.New("the result is too large for a float")
)

// Add is Python's +. Adding to a list costs only the items added.
func Add(a, b any) (any, error) {
	if x, y, ok := integers(a, b); ok {
		if sum := x + y; sum > x == (y > 0) {
			return sum, nil
		}
	}
	switch x := a.(type) {
	case string:
		if y, ok := b.(string); ok {
			if len(x)+len(y) > MaxText {
				return nil, ErrTooMuchText
			}
			return x + y, nil
		}
		return nil, mixedConcat(a, b)
	case []any:
		if y, ok := b.([]any); ok {
			return concat(x, y)
		}
		return nil, mixedConcat(a, b)
	case Tuple:
		if y, ok := b.(Tuple); ok {
			items, err := concat(x, y)
			return Tuple(items), err
		}
		return nil, mixedConcat(a, b)
	case Time:
		if y, ok := b.(Delta); ok {
			return x.add(y)
		}
	case Delta:
		switch y := b.(type) {
		case Time:
			return y.add(x)
		case Delta:
			return deltaOf(Add(int(x), int(y)))
		}
	}
	if x, y, ok := exacts(a, b); ok {
		return Whole(new(big.Int).Add(x, y))
	}
	if x, y, ok := floats(a, b); ok {
		return x + y, nil
	}
	return nil, unsupported("+", a, b)
}

func concat(a, b []any) ([]any, error) {
	if len(a)+len(b) > MaxItems {
		return nil, ErrTooManyItems
	}
	return Append(a, b...), nil
}

// Sub is Python's -.
func Sub(a, b any) (any, error) {
	if x, y, ok := integers(a, b); ok {
		if difference := x - y; difference < x == (y > 0) {
			return difference, nil
		}
	}
	if x, y, ok := exacts(a, b); ok {
		return Whole(new(big.Int).Sub(x, y))
	}
	if x, y, ok := floats(a, b); ok {
		return x - y, nil
	}
	switch x := a.(type) {
	case Time:
		switch y := b.(type) {
		case Time:
			if x.TimeOnly {
				break
			}
			return Delta(x.At.UnixMicro() - y.At.UnixMicro()), x.sameKind(y)
		case Delta:
			if x.DateOnly {
				y = Delta(y.Days()) * day
			}
			return x.add(-y)
		}
	case Delta:
		if y, ok := b.(Delta); ok {
			return deltaOf(Sub(int(x), int(y)))
		}
	}
	return nil, unsupported("-", a, b)
}

// Mul is Python's *, which also repeats a string or a list.
func Mul(a, b any) (any, error) {
	if x, y, ok := integers(a, b); ok {
		if product, ok := multiply(x, y); ok {
			return product, nil
		}
	}
	if x, y, ok := exacts(a, b); ok {
		return Whole(new(big.Int).Mul(x, y))
	}
	if x, y, ok := floats(a, b); ok {
		return x * y, nil
	}
	repeated := a
	n, ok := Integer(b)
	if !ok {
		repeated = b
		n, ok = Integer(a)
	}
	if ok {
		switch v := repeated.(type) {
		case string:
			if n > 0 && len(v) > MaxText/n {
				return nil, ErrTooMuchText
			}
			return strings.Repeat(v, max(n, 0)), nil
		case []any:
			return repeat(v, n)
		case Tuple:
			items, err := repeat(v, n)
			return Tuple(items), err
		case Delta:
			return deltaOf(Mul(int(v), n))
		}
	}
	return nil, unsupported("*", a, b)
}

func multiply(x, y int) (product int, fits bool) {
	product = x * y
	return product, x == 0 || product/x == y && (x != -1 || y != math.MinInt64)
}

func repeat(items []any, n int) ([]any, error) {
	if n > 0 && len(items) > MaxItems/n {
		return nil, ErrTooManyItems
	}
	if n <= 0 || len(items) == 0 {
		return []any{}, nil
	}
	return slices.Repeat(items, n), nil
}

// Div is Python's /, which always gives a float.
func Div(a, b any) (any, error) {
	if x, ok := a.(Delta); ok {
		if y, ok := b.(Delta); ok {
			return Div(int(x), int(y))
		}
	}
	x, y, ok := floats(a, b)
	if max(math.Abs(x), math.Abs(y)) >= 1<<53 && x != 0 { // converting such an integer first would round twice
		if i, j, ok := exacts(a, b); ok {
			return exactDiv(i, j)
		}
	}
	switch {
	case !ok:
		return nil, unsupported("/", a, b)
	case y == 0:
		return nil, errZero
	}
	return x / y, nil
}

// FloorDiv is Python's //.
func FloorDiv(a, b any) (any, error) {
	quotient, _, err := divMod("//", a, b)
	return quotient, err
}

// Mod is Python's %: a remainder with the divisor's sign, or [Format].
func Mod(a, b any) (any, error) {
	if format, ok := a.(string); ok {
		return Format(format, b)
	}
	_, remainder, err := divMod("%", a, b)
	return remainder, err
}

func divMod(operator string, a, b any) (quotient, remainder any, err error) {
	if i, j, ok := integers(a, b); ok && i >= 0 && j > 0 {
		return i / j, i % j, nil
	}
	if i, j, ok := exacts(a, b); ok {
		return exactDivMod(i, j)
	}
	x, y, ok := floats(a, b)
	switch {
	case !ok:
		return nil, nil, unsupported(operator, a, b)
	case y == 0:
		return nil, nil, errZero
	}
	r := math.Mod(x, y)
	q := math.Round((x - r) / y)
	if r != 0 && r < 0 != (y < 0) {
		q, r = q-1, r+y
	}
	if q == 0 {
		q = math.Copysign(0, x/y)
	}
	return q, math.Copysign(r, y), nil
}

// Pow is Python's **.
func Pow(a, b any) (any, error) {
	if base, exponent, ok := exacts(a, b); ok && exponent.Sign() >= 0 {
		return exactPower(base, exponent)
	}
	x, y, ok := floats(a, b)
	if !ok {
		return nil, unsupported("**", a, b)
	}
	result := floatPower(x, y)
	switch {
	case x == 0 && y < 0:
		return nil, errors.New("zero cannot be raised to a negative power")
	case x < 0 && y != math.Trunc(y):
		return nil, errors.New("a fractional power of a negative number is complex, which is not supported")
	case math.IsInf(result, 0) && !math.IsInf(x, 0) && !math.IsInf(y, 0):
		return nil, errTooLarge
	}
	return result, nil
}

// floatPower rounds a whole power once, as C's pow does. Go's rounds at every
// multiplication, so that 1.1 ** 10 would end in other digits.
func floatPower(x, y float64) float64 {
	rough := math.Pow(x, y)
	if y != math.Trunc(y) || math.Abs(y) > 1<<20 || rough == 0 || math.IsInf(rough, 0) || math.IsNaN(x-x) {
		return rough
	}
	const precision = 192
	result, base := big.NewFloat(1).SetPrec(precision), big.NewFloat(x).SetPrec(precision)
	for n := int(math.Abs(y)); n > 0; n >>= 1 {
		if n&1 == 1 {
			result.Mul(result, base)
		}
		base.Mul(base, base)
	}
	if y < 0 {
		result.Quo(big.NewFloat(1), result)
	}
	f, _ := result.Float64()
	return f
}

// Neg is Python's unary -.
func Neg(v any) (any, error) {
	switch v := v.(type) {
	case bool, int, Big:
		return Sub(0, v)
	case float64:
		return -v, nil
	case Delta:
		return -v, nil
	}
	return nil, fmt.Errorf("bad operand type for unary -: '%s'", TypeName(v))
}

func integers(a, b any) (x, y int, ok bool) {
	x, ok = Integer(a)
	y, both := Integer(b)
	return x, y, ok && both
}

func floats(a, b any) (x, y float64, ok bool) {
	x, ok = Number(a)
	y, both := Number(b)
	return x, y, ok && both
}

func unsupported(operator string, a, b any) error {
	return fmt.Errorf("unsupported operand type(s) for %s: '%s' and '%s'", operator, TypeName(a), TypeName(b))
}

func mixedConcat(a, b any) error {
	return fmt.Errorf("can only concatenate %s (not %q) to %[1]s", TypeName(a), TypeName(b))
}
