package value

import (
	"math"
	"math/big"
	"testing"
)

// The string forms and formats are compared with Ansible's in package lang.

func TestIntegerArithmeticIsExact(t *testing.T) {
	edges := []int{0, 1, -1, 2, -2, 3, 7, -7, 62, 63, 64, 3037000499, 3037000500, -3037000500, 1 << 32, 1 << 62, math.MaxInt64, math.MinInt64, math.MinInt64 + 1}
	floorDiv := func(z, x, y *big.Int) *big.Int {
		if y.Sign() < 0 { // big's Div is Euclidean, which rounds down only for a positive divisor
			return z.Div(new(big.Int).Neg(x), new(big.Int).Neg(y))
		}
		return z.Div(x, y)
	}
	for _, op := range []struct {
		name    string
		ours    func(a, b any) (any, error)
		exact   func(z, x, y *big.Int) *big.Int
		defined func(y int) bool
	}{
		{"+", Add, (*big.Int).Add, nil},
		{"-", Sub, (*big.Int).Sub, nil},
		{"*", Mul, (*big.Int).Mul, nil},
		{"//", FloorDiv, floorDiv, func(y int) bool { return y != 0 }},
		{"%", Mod, func(z, x, y *big.Int) *big.Int { return z.Sub(x, z.Mul(floorDiv(z, x, y), y)) }, func(y int) bool { return y != 0 }},
		{"**", Pow, func(z, x, y *big.Int) *big.Int { return z.Exp(x, y, nil) }, func(y int) bool { return y >= 0 && y <= 64 }},
	} {
		for _, x := range edges {
			for _, y := range edges {
				if op.defined != nil && !op.defined(y) {
					continue
				}
				want := op.exact(new(big.Int), big.NewInt(int64(x)), big.NewInt(int64(y)))
				got, err := op.ours(x, y)
				if _, small := got.(int); err != nil || Str(got) != want.String() || small != want.IsInt64() {
					t.Errorf("%d %s %d: got %v, %v; want %v", x, op.name, y, got, err, want)
				}
			}
		}
	}
}

func TestConversions(t *testing.T) {
	for _, tc := range []struct{ v, asBool, asInt any }{
		{true, true, nil},
		{" Yes ", true, nil},
		{"off", false, nil},
		{"0", false, 0},
		{1.0, true, 1},
		{2, nil, 2},
		{"-12", nil, -12},
		{"3.0", nil, 3},
		{"3.5", nil, nil},
		{1e19, nil, nil},
		{"", nil, nil},
		{nil, nil, nil},
		{[]any{}, nil, nil},
	} {
		if b, ok := Bool(tc.v); ok != (tc.asBool != nil) || ok && b != tc.asBool {
			t.Errorf("Bool(%#v) = %v, %v", tc.v, b, ok)
		}
		if n, ok := Int(tc.v); ok != (tc.asInt != nil) || ok && n != tc.asInt {
			t.Errorf("Int(%#v) = %v, %v", tc.v, n, ok)
		}
	}
}

func TestReprEscapes(t *testing.T) {
	for text, want := range map[string]string{
		`it's "x"`:          `'it\'s "x"'`,
		"\\\n\r\t\x00\x7f":  `'\\\n\r\t\x00\x7f'`,
		"é\u00a0\u200b😀":    `'é\xa0\u200b😀'`,
		"\xff and \ufffd !": "'\\udcff and \ufffd !'",
	} {
		if got := Repr(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
