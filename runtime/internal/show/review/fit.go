package review

import (
	"cmp"
	"slices"
	"sort"
	"unicode/utf8"
)

const (
	// commentLimit is in bytes, which are no fewer than characters however those are counted.
	// GitHub allows 65,536, and the rest is for what a CI job adds.
	commentLimit = 65_000
	longQuote    = 500 // characters, in a comment that is too long
	fewEntries   = 10  // of each task, in a comment that has no room for all steps
)

// A cut is the part of an outline that a comment has room for. A nil cut is all of it.
type cut struct {
	entries map[*entry]int // each one's rank; those below keep are in the cut
	diffs   map[*line]int
	keep    int
}

// fit returns the rendering of o that leaves out least and is within the limit. Diffs go
// first, from the longest down. If that is not enough, each task keeps only its first steps.
func fit(o *outline, render func(*cut) string) string {
	if whole := render(nil); len(whole) <= commentLimit {
		return whole
	}
	c := rank(o, never)
	if c.keep = len(c.entries); len(render(c)) > commentLimit {
		c = rank(o, fewEntries)
	}
	c.keep = sort.Search(len(c.entries)+len(c.diffs), func(keep int) bool {
		c.keep = keep + 1
		return len(render(c)) > commentLimit
	})
	return render(c)
}

// rank orders what may be left out, the most wanted first: each task's first step, then
// each one's second, up to perTask, and then their diffs from the shortest up.
func rank(o *outline, perTask int) *cut {
	var rounds [][]*entry
	for _, s := range o.sections {
		for _, t := range s.tasks {
			var entries []*entry
			for _, g := range t.groups {
				entries = append(entries, g.entries...)
			}
			for i, e := range entries[:min(len(entries), perTask)] {
				if i == len(rounds) {
					rounds = append(rounds, nil)
				}
				rounds[i] = append(rounds[i], e)
			}
		}
	}
	c := &cut{entries: map[*entry]int{}, diffs: map[*line]int{}}
	var diffs []*line
	bytes := map[*line]int{}
	for i, e := range slices.Concat(rounds...) {
		c.entries[e] = i
		for _, l := range e.lines {
			for _, text := range l.diff {
				bytes[l] += len(text) + 1
			}
			if len(l.diff) > 0 {
				diffs = append(diffs, l)
			}
		}
	}
	slices.SortStableFunc(diffs, func(a, b *line) int { return cmp.Compare(bytes[a], bytes[b]) })
	for i, l := range diffs {
		c.diffs[l] = len(c.entries) + i
	}
	return c
}

func (c *cut) keepsTask(t *task) bool { return c.keepsEntry(t.groups[0].entries[0]) }
func (c *cut) keepsDiff(l *line) bool { return c == nil || c.diffs[l] < c.keep }

func (c *cut) keepsEntry(e *entry) bool {
	if c == nil {
		return true
	}
	rank, ranked := c.entries[e]
	return ranked && rank < c.keep
}

// clip returns the start of a long text, and how many characters follow it.
func (c *cut) clip(text string) (start string, rest int) {
	if c == nil || utf8.RuneCountInString(text) <= longQuote {
		return text, 0
	}
	runes := []rune(text)
	return string(runes[:longQuote]), len(runes) - longQuote
}
