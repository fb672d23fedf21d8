package value

import "math"

// Sum is Python's sum(terms, start), which carries along what each addition of
// floats rounds away: 0.1, 0.2 and 0.3 make 0.6.
func Sum(start any, terms []any) (any, error) {
	total, lost := start, 0.0
	for _, term := range terms {
		next, err := Add(total, term)
		if err != nil {
			return nil, err
		}
		if rounded, ok := next.(float64); ok {
			a, _ := Number(total)
			b, _ := Number(term)
			if math.Abs(a) < math.Abs(b) {
				a, b = b, a
			}
			lost += a - rounded + b
		}
		total = next
	}
	if f, ok := total.(float64); ok && !math.IsNaN(lost) && !math.IsInf(lost, 0) {
		return f + lost, nil
	}
	return total, nil
}
