package lookup

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
)

func sequence(c *call) ([]any, error) {
	if len(c.Rest) == 0 {
		return numbers(c)
	}
	given := c.Args
	return c.each(func(term string) ([]any, error) {
		c.Args = given // a term's options end with it
		if short := c.inline(term); short != "" && !shortForm(c, short) {
			return nil, problem.New("cannot read the sequence %q", term).Fix("write start=1 end=9 stride=2 format=%%d, or 1-9/2:%%d")
		}
		return numbers(c)
	})
}

// shortForm reads [START-]END[/STRIDE][:FORMAT].
func shortForm(c *call, term string) bool {
	term, format, hasFormat := strings.Cut(term, ":")
	if hasFormat {
		c.set("format", format)
	}
	term, stride, hasStride := strings.Cut(term, "/")
	start, end, hasStart := strings.Cut(term, "-")
	if !hasStart {
		start, end = "", start
	}
	set := func(name, text string) bool {
		n, err := strconv.Atoi(text)
		c.set(name, n)
		return err == nil
	}
	return set("end", end) && (!hasStart || set("start", start)) && (!hasStride || set("stride", stride))
}

func numbers(c *call) ([]any, error) {
	start, stride, format := c.integer("start"), c.integer("stride"), c.text("format")
	count := new(big.Int) // far-apart ends overflow an int
	switch hasEnd := c.option("end") != nil; {
	case hasEnd == (c.option("count") != nil):
		return nil, problem.New("a sequence needs either an end or a count")
	case strings.Count(format, "%") != 1:
		return nil, problem.New("the format must have one %%, as in host%%02d")
	case stride == 0:
	case hasEnd:
		count.Sub(big.NewInt(int64(c.integer("end"))), big.NewInt(int64(start)))
		if count.Sign() != 0 && (count.Sign() < 0) != (stride < 0) {
			return nil, problem.New("the stride leads away from the end").Fix("to count backwards make stride negative, and to count forwards positive")
		}
		count.Quo(count, big.NewInt(int64(stride))).Add(count, big.NewInt(1))
	default:
		if count.SetInt64(int64(c.integer("count"))); count.Sign() < 0 {
			return nil, problem.New("the count cannot be negative")
		}
	}
	if count.Cmp(big.NewInt(value.MaxItems)) > 0 {
		return nil, value.ErrTooManyItems
	}
	results := make([]any, count.Int64())
	for i := range results {
		text, err := value.Format(format, start+i*stride)
		if err != nil {
			return nil, err
		}
		results[i] = text
	}
	return results, nil
}
