package problem

import (
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the name that typo most likely meant, or "" if none is close.
// Ties go to the first in alphabetical order, so names may come in any order.
func Nearest(typo string, names iter.Seq[string]) string {
	best, limit := "", min(3, len(typo)/4+1) // from four letters on, a swap of two fits
	typo = strings.ToLower(typo)
	for name := range names {
		if len(name) > len(typo)+limit || len(typo) > len(name)+limit {
			continue
		}
		d := levenshtein.ComputeDistance(typo, strings.ToLower(name))
		if d < limit || d == limit && (best == "" || name < best) {
			best, limit = name, d
		}
	}
	return best
}

// Suggest makes the remedy a "did you mean", if one of names is close to typo.
// Otherwise the remedy stays as it was.
func (p *Problem) Suggest(typo string, names iter.Seq[string]) *Problem {
	if name := Nearest(typo, names); name != "" {
		return p.Fix("did you mean %q?", name)
	}
	return p
}
