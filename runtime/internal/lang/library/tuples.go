package library

import (
	"slices"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// cellsPerItem is how many of a result's tuple members weigh as much as one
// item against value.MaxItems, so that wide tuples are bounded as well.
const cellsPerItem = 4

var tupleFilters = []definition{
	{"zip", `~value, ~*, **`, zip},
	{"zip_longest", `~value, ~*, ~**`, zipLongest},
	{"product", `~value, ~*, **`, product},
	{"permutations", `~iterable, r=null`, func(c *call) any { return arrangements(c, true) }},
	{"combinations", `~iterable, r`, func(c *call) any { return arrangements(c, false) }},
}

func tuple(items ...any) any { return value.Tuple(items) }

func (c *call) fitsTable(rows, width float64) bool {
	return c.fitsList(max(rows, rows*width/cellsPerItem, width))
}

// columns returns the items of the input and of each further argument.
func (c *call) columns() [][]any { return mapped(slices.Concat(c.Args, c.Rest), c.items) }

func lengths(columns [][]any) []int {
	return mapped(columns, func(items []any) int { return len(items) })
}

func zip(c *call) any {
	c.onlyKeywords("strict")
	columns := c.columns()
	shortest := slices.Min(lengths(columns))
	if longest := slices.Max(lengths(columns)); shortest != longest && value.Truthy(c.Named.At("strict")) {
		return c.failf("the lists differ in length, from %d to %d items", shortest, longest)
	}
	return transpose(c, columns, shortest, nil)
}

func zipLongest(c *call) any {
	c.onlyKeywords("fillvalue")
	columns := c.columns()
	return transpose(c, columns, slices.Max(lengths(columns)), c.GivenNamed().At("fillvalue"))
}

func transpose(c *call, columns [][]any, count int, filler any) any {
	if !c.fitsTable(float64(count), float64(len(columns))) {
		return nil
	}
	rows := make([]any, count)
	for i := range rows {
		rows[i] = tuple(mapped(columns, func(column []any) any {
			if i < len(column) {
				return column[i]
			}
			return filler
		})...)
	}
	return lang.List(rows)
}

func product(c *call) any {
	c.onlyKeywords("repeat")
	columns := c.columns()
	repeat, ok := value.Integer(c.keyword("repeat", 1))
	if !ok || repeat < 0 || !c.fitsList(float64(repeat)*float64(len(columns))) {
		return c.failf("repeat must be an integer, 0 or more")
	}
	columns = slices.Repeat(columns, repeat)
	count := 1.0
	for _, column := range columns {
		count = min(count*float64(len(column)), 1e300)
	}
	if !c.fitsTable(count, float64(len(columns))) {
		return nil
	}
	rows := make([]any, int(count))
	for i := range rows {
		row, rest := make([]any, len(columns)), i
		for j, column := range slices.Backward(columns) {
			row[j], rest = column[rest%len(column)], rest/len(column)
		}
		rows[i] = tuple(row...)
	}
	return lang.List(rows)
}

// arrangements returns every way to pick r items, in every order if ordered.
func arrangements(c *call, ordered bool) any {
	items := c.items(c.Args[0])
	n, r := len(items), c.integerOr(1, len(items))
	if r < 0 {
		return c.failf("r must be 0 or more")
	}
	if r > n {
		return []any{}
	}
	count := countArrangements(n, r, ordered)
	if !c.fitsTable(count, float64(r)) {
		return nil
	}
	rows, row, taken := make([]any, 0, int(count)), make([]any, r), make([]bool, n)
	var fill func(at, from int)
	fill = func(at, from int) {
		if at == r {
			rows = append(rows, tuple(slices.Clone(row)...))
			return
		}
		last := n - (r - at)
		if ordered {
			from, last = 0, n-1
		}
		for i := from; i <= last; i++ {
			if !taken[i] {
				row[at], taken[i] = items[i], true
				fill(at+1, i+1)
				taken[i] = false
			}
		}
	}
	fill(0, 0)
	return lang.List(rows)
}

func countArrangements(n, r int, ordered bool) float64 {
	if !ordered {
		r = min(r, n-r)
	}
	count := 1.0
	for i := range r {
		if count *= float64(n - i); !ordered {
			count /= float64(i + 1)
		}
	}
	return count
}
