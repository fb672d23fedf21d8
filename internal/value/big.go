package value

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
)

// A Big is an integer that no int can hold. Make one with [Whole].
type Big struct{ n *big.Int }

// MaxBits is the size of the largest integer. It holds any RSA key's modulus.
const MaxBits = 1 << 14

// Errors for an integer that is too large for anything, and for a count or an index.
var (
	ErrTooManyBits = fmt.Errorf("the integer does not fit in %d bits, which is the limit", MaxBits)
	ErrOverflow    = errors.New("the integer does not fit in 64 bits, which is the limit here")
)

// Whole returns n as a value: an int if it fits. n must not change afterwards.
func Whole(n *big.Int) (any, error) {
	switch {
	case n.IsInt64():
		return int(n.Int64()), nil
	case n.BitLen() > MaxBits:
		return nil, ErrTooManyBits
	}
	return Big{n}, nil
}

// ParseWhole reads an integer as [big.Int.SetString] does.
func ParseWhole(text string, base int) (any, error) {
	if len(text) > 2*MaxBits { // reading takes quadratic time
		return nil, ErrTooManyBits
	}
	n, ok := new(big.Int).SetString(text, base)
	if !ok {
		return nil, errors.New("this is not an integer")
	}
	return Whole(n)
}

// Truncate is Python's int() of a float.
func Truncate(f float64) (any, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil, fmt.Errorf("cannot convert float %s to integer", floatRepr(f))
	}
	if n, ok := Int(math.Trunc(f)); ok {
		return n, nil
	}
	n, _ := big.NewFloat(f).Int(nil)
	return Whole(n)
}

// Exact returns a bool, an int or a Big as a [big.Int], which must not be changed.
func Exact(v any) (*big.Int, bool) {
	if b, ok := v.(Big); ok {
		return b.n, true
	}
	if n, ok := Integer(v); ok {
		return big.NewInt(int64(n)), true
	}
	return nil, false
}

func (b Big) String() string { return b.n.String() }

// TypeName is int, since Python has one type for all.
func (Big) TypeName() string { return "int" }

// Equal is Python's ==.
func (b Big) Equal(other any) bool {
	order, ok := b.compare(other)
	return ok && order == 0
}

// float gives the nearest float, unless b is past the largest.
func (b Big) float() (float64, bool) {
	f, _ := b.n.Float64()
	return f, !math.IsInf(f, 0)
}

func (b Big) compare(other any) (order int, ok bool) {
	if n, ok := Exact(other); ok {
		return b.n.Cmp(n), true
	}
	f, ok := other.(float64)
	if !ok || math.IsNaN(f) {
		return cmp.Compare(0, f), ok
	}
	return new(big.Float).SetInt(b.n).Cmp(big.NewFloat(f)), true
}

// exacts is [Exact] for both operands.
func exacts(a, b any) (x, y *big.Int, ok bool) {
	if x, ok = Exact(a); ok {
		y, ok = Exact(b)
	}
	return x, y, ok
}

func exactDiv(x, y *big.Int) (any, error) {
	if y.Sign() == 0 {
		return nil, errZero
	}
	quotient, _ := new(big.Rat).SetFrac(x, y).Float64()
	if math.IsInf(quotient, 0) {
		return nil, errTooLarge
	}
	return quotient, nil
}

func exactDivMod(x, y *big.Int) (quotient, remainder any, err error) {
	if y.Sign() == 0 {
		return nil, nil, errZero
	}
	q, r := new(big.Int).QuoRem(x, y, new(big.Int))
	if r.Sign() == -y.Sign() {
		q.Sub(q, big.NewInt(1))
		r.Add(r, y)
	}
	quotient, _ = Whole(q) // neither is larger than an operand
	remainder, _ = Whole(r)
	return quotient, remainder, nil
}

// exactPower takes an exponent that is not negative.
func exactPower(base, exponent *big.Int) (any, error) {
	if bits := base.BitLen() - 1; bits > 0 && exponent.Cmp(big.NewInt(int64(MaxBits/bits))) > 0 {
		return nil, ErrTooManyBits
	}
	return Whole(new(big.Int).Exp(base, exponent, nil))
}
