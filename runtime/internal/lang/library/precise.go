package library

import (
	"math"
	"math/big"
	"slices"
	"sync"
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

// expSeries returns the first coefficients of the exponential series, 1/n!.
var expSeries = sync.OnceValue(func() []*big.Float {
	series := []*big.Float{precise(1)}
	for n := 1; n < 16; n++ {
		series = append(series, precise(0).Quo(series[n-1], precise(float64(n))))
	}
	return series
})

var bigLogOf10 = sync.OnceValue(func() *big.Float { return bigLog(10) })

// bigExp sums the series for e to the x/2ⁿ, and squares that n times.
func bigExp(x *big.Float) *big.Float {
	const halvings = 20
	small := precise(0).SetMantExp(x, -halvings)
	total, spare := precise(0), precise(0) // an operation whose result is an operand allocates
	for _, coefficient := range slices.Backward(expSeries()) {
		total.Add(spare.Mul(total, small), coefficient)
	}
	for range halvings {
		total, spare = spare.Mul(total, total), total
	}
	return total
}

// bigLog improves Go's logarithm y by a step of Halley's method, which triples its
// correct digits: y + 2(x - eʸ)/(x + eʸ).
func bigLog(x float64) *big.Float {
	fraction, exponent := math.Frexp(x) // math.Log is far off for subnormal numbers
	y := precise(math.Log(2*fraction) + float64(exponent-1)*math.Ln2)
	near := bigExp(y)
	step := precise(0).Sub(precise(x), near)
	step.Quo(step, near.Add(near, precise(x)))
	return y.Add(y, step.SetMantExp(step, 1))
}

func ordinary(f float64) bool { return f != 0 && !math.IsNaN(f) && !math.IsInf(f, 0) }

func naturalLog(x float64) float64 {
	if x == math.E { // the filter's default base
		return 1
	}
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
	return nearest(y.Quo(y, bigLogOf10()))
}

func power(x, y float64) float64 {
	rough := math.Pow(x, y)
	if !ordinary(rough) || !ordinary(x) || !ordinary(y) {
		return rough
	}
	if y == math.Trunc(y) && 0 < y && y <= 64 {
		product := precise(1)
		for range int(y) {
			product.Mul(product, precise(x))
		}
		return nearest(product)
	}
	exponent := bigLog(math.Abs(x))
	// Rounding to 120 bits first makes an exact result exact, so that ties go to even.
	return math.Copysign(nearest(bigExp(exponent.Mul(exponent, precise(y))).SetPrec(120)), rough)
}
