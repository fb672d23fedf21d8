package library

import (
	"math"
	"math/big"
)

// Python's math module gives the float nearest to the true result, and Go's
// may be one or two away. That shows: 125 | root(3) | int would change. So
// these work with spare digits and round once.

const preciseBits = 160

func precise(f float64) *big.Float { return big.NewFloat(f).SetPrec(preciseBits) }

func nearest(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

// bigExp sums the series for e to the x/2ⁿ, and squares that n times.
func bigExp(x *big.Float) *big.Float {
	const halvings, terms = 20, 16
	small := precise(0).SetMantExp(x, -halvings)
	total, term := precise(1), precise(1)
	for i := 1.0; i < terms; i++ {
		total.Add(total, term.Quo(term.Mul(term, small), precise(i)))
	}
	for range halvings {
		total.Mul(total, total)
	}
	return total
}

// bigLog improves Go's logarithm by Newton's method.
func bigLog(x float64) *big.Float {
	fraction, exponent := math.Frexp(x) // math.Log is far off for subnormal numbers
	y := precise(math.Log(2*fraction) + float64(exponent-1)*math.Ln2)
	for range 2 {
		step := precise(x)
		step.Quo(step, bigExp(y))
		y.Add(y, step.Sub(step, precise(1)))
	}
	return y
}

func ordinary(f float64) bool { return f != 0 && !math.IsNaN(f) && !math.IsInf(f, 0) }

func naturalLog(x float64) float64 {
	if rough := math.Log(x); !ordinary(rough) {
		return rough
	}
	return nearest(bigLog(x))
}

func log10(x float64) float64 {
	if rough := math.Log(x); !ordinary(rough) {
		return rough
	}
	y := bigLog(x)
	return nearest(y.Quo(y, bigLog(10)))
}

func power(x, y float64) float64 {
	rough := math.Pow(x, y)
	if !ordinary(rough) || !ordinary(x) || !ordinary(y) {
		return rough
	}
	exponent := bigLog(math.Abs(x))
	// Rounding to 120 bits first makes an exact result exact, so that ties go to even.
	return math.Copysign(nearest(bigExp(exponent.Mul(exponent, precise(y))).SetPrec(120)), rough)
}
