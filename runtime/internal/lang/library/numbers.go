package library

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/value"
)

var numberFilters = []definition{
	{"int", `value, default=0, base=10`, toInt},
	{"float", `value, default=0.0`, toFloat},
	{"abs", `x`, abs},
	{"round", `value, precision=0, method="common"`, round},
	{"log", `x, base=2.718281828459045`, logarithm},
	{"pow", `x, y`, func(c *call) any { return c.finite(power(c.number(0), c.number(1))) }},
	{"root", `x, base=2`, root},
	{"filesizeformat", `value, binary=false`, filesizeformat},
}

// floatSyntax is what Python's float() reads; Go's ParseFloat takes more.
var floatSyntax = lazyPattern(`(?i)^[-+]?((`, decimal, `\.?|(`, decimal, `)?\.`, decimal, `)(e[-+]?`, decimal, `)?|inf|infinity|nan)$`)

const decimal = `\d(_?\d)*`

// parseFloat is Python's float().
func parseFloat(v any) (float64, bool) {
	s, ok := v.(string)
	if !ok {
		return value.Number(v)
	}
	if s = strings.TrimSpace(s); !floatSyntax().MatchString(s) {
		return 0, false
	}
	f, err := strconv.ParseFloat(strings.ReplaceAll(s, "_", ""), 64)
	if errors.Is(err, strconv.ErrSyntax) { // Go allows NaN no sign
		f = math.NaN()
	}
	return f, true
}

// parseInt is Python's int(s, base). Text that is no integer gives [strconv.ErrSyntax].
func parseInt(s string, base int) (any, error) {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyz"
	s = strings.ToLower(strings.TrimSpace(s))
	sign := ""
	if strings.HasPrefix(s, "-") || strings.HasPrefix(s, "+") {
		sign, s = s[:1], s[1:]
	}
	for prefix, implied := range map[string]int{"0b": 2, "0o": 8, "0x": 16} {
		if rest, ok := strings.CutPrefix(s, prefix); ok && (base == implied || base == 0) {
			s, base = strings.TrimPrefix(rest, "_"), implied
			break
		}
	}
	if base == 0 {
		base = 10
	}
	if strings.Contains("_"+s+"_", "__") {
		return 0, strconv.ErrSyntax
	}
	s = strings.ReplaceAll(s, "_", "")
	if base < 2 || base > len(alphabet) || strings.Trim(s, alphabet[:base]) != "" {
		return 0, strconv.ErrSyntax
	}
	if n, err := strconv.ParseInt(sign+s, base, 0); err == nil {
		return int(n), nil
	}
	return value.ParseWhole(sign+s, base)
}

func toInt(c *call) any {
	if n, ok := value.Integer(c.Args[0]); ok {
		return n
	}
	switch v := c.Args[0].(type) {
	case value.Big:
		return v
	case string:
		if n, err := parseInt(v, c.integer(2)); !errors.Is(err, strconv.ErrSyntax) {
			return c.check(n, err)
		}
	}
	if f, ok := parseFloat(c.Args[0]); ok {
		if n, err := value.Truncate(f); err == nil {
			return n
		}
	}
	return c.Args[1]
}

func toFloat(c *call) any {
	if f, ok := parseFloat(c.Args[0]); ok {
		return f
	}
	return c.Args[1]
}

func abs(c *call) any {
	n, ok := value.Exact(c.Args[0])
	if span, isDelta := c.Args[0].(value.Delta); isDelta {
		return max(span, -span)
	}
	if !ok {
		return math.Abs(c.number(0))
	}
	return c.check(value.Whole(new(big.Int).Abs(n)))
}

func round(c *call) any {
	f, places := c.number(0), c.integer(1)
	if method := c.choice(2, "common", "ceil", "floor"); method != "common" {
		scale, toWhole := math.Pow10(places), math.Floor
		if method == "ceil" {
			toWhole = math.Ceil
		}
		return c.finite((toWhole(f*scale) + 0) / scale) // adding 0 drops the sign of -0
	}
	const widest = 400 // no float has a digit this far from the point
	places = min(max(places, -widest), widest)
	if n, ok := value.Exact(c.Args[0]); ok {
		return c.check(value.Whole(roundHalfEven(new(big.Rat).SetInt(n), places).Num()))
	}
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return f
	}
	rounded, _ := roundHalfEven(new(big.Rat).SetFloat64(f), places).Float64()
	return math.Copysign(rounded, f)
}

// roundHalfEven rounds x exactly to a number of decimal places.
func roundHalfEven(x *big.Rat, places int) *big.Rat {
	scale, _ := new(big.Rat).SetString("1e" + strconv.Itoa(places))
	x.Mul(x, scale)
	whole, rest := new(big.Int).DivMod(x.Num(), x.Denom(), new(big.Int))
	if side := rest.Lsh(rest, 1).Cmp(x.Denom()); side > 0 || side == 0 && whole.Bit(0) == 1 {
		whole.Add(whole, big.NewInt(1))
	}
	return x.Quo(x.SetInt(whole), scale)
}

// finite refuses what Python's math module would.
func (c *call) finite(f float64) any {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return c.failf("the result is not a real number, or is too large")
	}
	return f
}

func logarithm(c *call) any {
	x, base := c.number(0), c.number(1)
	switch {
	case base <= 0:
		return c.failf("base must be above 0")
	case base == 10:
		return c.finite(log10(x))
	}
	return c.finite(naturalLog(x) / naturalLog(base))
}

func root(c *call) any {
	x, base := c.number(0), c.number(1)
	switch base {
	case 0:
		return c.failf("base must not be 0")
	case 2:
		return c.finite(math.Sqrt(x))
	}
	return c.finite(power(x, 1/base))
}

func filesizeformat(c *call) any {
	size, ok := parseFloat(c.Args[0])
	step, prefixes := 1000.0, strings.Fields("k M G T P E Z Y")
	if c.flag(1) {
		step, prefixes = 1024, strings.Fields("Ki Mi Gi Ti Pi Ei Zi Yi")
	}
	switch {
	case !ok:
		return c.mistyped(0, "a number")
	case size == 1:
		return "1 Byte"
	case size < step:
		return fmt.Sprintf("%d Bytes", int(size))
	}
	unit := step
	for len(prefixes) > 1 && size >= unit*step {
		unit, prefixes = unit*step, prefixes[1:]
	}
	return fmt.Sprintf("%.1f %sB", size/unit, prefixes[0])
}
