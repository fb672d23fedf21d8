package playbook

import (
	"slices"

	"github.com/drover-run/drover/runtime/internal/lang"
)

// A TagFilter picks tasks as --tags and --skip-tags ask.
type TagFilter struct {
	marks                 map[string]TagMarks
	runsAll, runsTagged   bool
	skipsAll, skipsTagged bool
}

// TagMarks are all that matters to a [TagFilter] of some tags. Those of two lists combine with |.
type TagMarks uint8

const (
	tagged TagMarks = 1 << iota
	always
	never
	wanted
	unwanted
)

// NewTagFilter returns the filter for the tags to run, of which none means all, and those to skip.
func NewTagFilter(run, skip []string) *TagFilter {
	f := &TagFilter{
		marks:   map[string]TagMarks{"always": always, "never": never},
		runsAll: len(run) == 0 || slices.Contains(run, "all"), runsTagged: slices.Contains(run, "tagged"),
		skipsAll: slices.Contains(skip, "all"), skipsTagged: slices.Contains(skip, "tagged"),
	}
	for _, tag := range run {
		f.marks[tag] |= wanted
	}
	for _, tag := range skip {
		f.marks[tag] |= unwanted
	}
	return f
}

// Marks sums up tags.
func (f *TagFilter) Marks(tags []string) (marks TagMarks) {
	for _, tag := range tags {
		if marks |= f.marks[tag]; tag != "untagged" {
			marks |= tagged
		}
	}
	return marks
}

// WrittenMarks is Marks for tags as the model holds them. It reports false if one is a template.
func (f *TagFilter) WrittenMarks(tags []any) (TagMarks, bool) {
	if !lang.Constant(lang.List(tags)) {
		return 0, false
	}
	return f.Marks(texts(tags)), true
}

// Selects reports whether a task is to run, given the marks of its own and its inherited tags.
func (f *TagFilter) Selects(marks TagMarks) bool {
	if marks&tagged == 0 {
		marks |= f.marks["untagged"]
	}
	has := func(mark TagMarks) bool { return marks&mark != 0 }
	all := f.runsAll || f.runsTagged && has(tagged)
	switch {
	case !has(always|wanted) && (!all || has(never)):
		return false
	case f.skipsAll:
		return has(always) && f.marks["always"]&unwanted == 0
	}
	return !has(unwanted) && (!f.skipsTagged || !has(tagged))
}
