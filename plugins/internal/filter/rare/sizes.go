package rare

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/filter/internal/input"
	"github.com/drover-run/drover/sdk"
)

// units has the letter of each power of 1024.
const units = "BKMGTPEZY"

func unitSize(power int) float64 { return math.Ldexp(1, 10*power) }

type humanReadable struct {
	bits bool
	unit string
}

func (f *humanReadable) Declare(s *sdk.Spec) {
	s.Doc("A number of bytes or bits in a unit that suits it, such as 1.50 MB.")
	s.Bool(&f.bits, "isbits", "The input counts bits.")
	s.String(&f.unit, "unit", "The letter of the unit to use, such as M.")
}

func (f *humanReadable) Apply(v any) (any, error) {
	size, ok := v.(float64)
	if n, isInt := v.(int); isInt {
		size = float64(n)
	} else if !ok {
		return nil, input.Mistyped(v, "a number")
	}
	power := 0
	for power < len(units)-1 && size >= unitSize(power+1) {
		power++
	}
	if f.unit != "" {
		if power = strings.Index(units, strings.ToUpper(f.unit)); power < 0 || len(f.unit) > 1 {
			return nil, sdk.Errorf("unit cannot be %q", f.unit).Fix("use one of the letters " + units)
		}
	}
	name := "Bytes"
	if f.bits {
		name = "bits"
	}
	if power > 0 {
		name = units[power:power+1] + name[:1]
	}
	return strconv.FormatFloat(size/unitSize(power), 'f', 2, 64) + " " + name, nil
}

type humanToBytes struct {
	unit string
	bits bool
}

func (f *humanToBytes) Declare(s *sdk.Spec) {
	s.Doc("The number of bytes or bits in a size such as 1.5 MB.")
	s.String(&f.unit, "default_unit", "The unit of a size that has none.")
	s.Bool(&f.bits, "isbits", "The input counts bits, as in 10 Mb.")
}

func (f *humanToBytes) Apply(v any) (any, error) {
	text, err := input.Printed(v)
	if err != nil {
		return nil, err
	}
	rest := strings.TrimLeft(text, "0123456789.")
	digits := text[:len(text)-len(rest)]
	size, err := strconv.ParseFloat(digits, 64)
	power, known := f.power(cmp.Or(strings.TrimSpace(rest), f.unit, "B"))
	if err != nil || !known || strings.HasSuffix(digits, ".") {
		return nil, sdk.Errorf("%q is not a size", text).Fix("write it as in 10, 1.5K or 2 MB; with isbits, as in 2 Mb")
	}
	if size = math.RoundToEven(size * unitSize(power)); size >= 1<<63 {
		return nil, sdk.Errorf("%q does not fit in 64 bits, which is the limit", text)
	}
	return int(size), nil
}

// power reads a unit such as k, KB or kilobyte.
func (f *humanToBytes) power(unit string) (power int, known bool) {
	prefixes := [...]string{"", "kilo", "mega", "giga", "tera", "peta", "exa", "zetta", "yotta"}
	word, letter := "byte", "B"
	if f.bits {
		word, letter = "bit", "b"
	}
	if power = strings.Index(units, strings.ToUpper(unit[:1])); power < 0 {
		return 0, false
	}
	return power, len(unit) == 1 || power > 0 && unit == units[power:power+1]+letter ||
		strings.EqualFold(unit, prefixes[power]+word)
}
