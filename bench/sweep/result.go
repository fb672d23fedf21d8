package sweep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Result is what a sweep found.
type Result struct {
	Subjects int
	Timings  []Timing
	Failures []error
}

// A Timing is how long one subject took on inputs of one size.
type Timing struct {
	Subject, Size   string
	Drover, Ansible time.Duration // zero if it was not timed
}

// Ratio returns drover's time as a share of Ansible's. Above 1, drover is the slower.
func (t Timing) Ratio() float64 { return t.Drover.Seconds() / t.Ansible.Seconds() }

func (r *Result) add(p pass, s Subject, took time.Duration, failure error) {
	if failure != nil {
		r.Failures = append(r.Failures, fmt.Errorf("%s, %s, by %s: %w", s, p.size.name, p.runner, failure))
		return
	}
	if p.runner == drover {
		r.Timings = append(r.Timings, Timing{Subject: s.String(), Size: p.size.name, Drover: took})
	} else if i := slices.IndexFunc(r.Timings, func(t Timing) bool { return t.Subject == s.String() && t.Size == p.size.name }); i >= 0 {
		r.Timings[i].Ansible = took
	}
}

// Compared returns the timings that have Ansible's beside drover's, the worst ratio first.
func (r *Result) Compared() []Timing {
	compared := slices.DeleteFunc(slices.Clone(r.Timings), func(t Timing) bool { return t.Ansible == 0 })
	slices.SortFunc(compared, func(a, b Timing) int { return cmp.Compare(b.Ratio(), a.Ratio()) })
	return compared
}

// String returns the counts, and a table in Markdown: the fifteen worst ratios, and the
// five longest times of what Ansible did not run.
func (r *Result) String() string {
	compared := r.Compared()
	alone := slices.DeleteFunc(slices.Clone(r.Timings), func(t Timing) bool { return t.Ansible != 0 })
	slices.SortFunc(alone, func(a, b Timing) int { return cmp.Compare(b.Drover, a.Drover) })

	var text strings.Builder
	fmt.Fprintf(&text, "The sweep has %d subjects: %d timings, %d of them beside Ansible.\n\n", r.Subjects, len(r.Timings), len(compared))
	text.WriteString("| subject | input | drover | Ansible | share of Ansible's time |\n| --- | --- | ---: | ---: | ---: |\n")
	for _, t := range compared[:min(15, len(compared))] {
		fmt.Fprintf(&text, "| %s | %s | %.3f s | %.3f s | %.2f |\n", t.Subject, t.Size, t.Drover.Seconds(), t.Ansible.Seconds(), t.Ratio())
	}
	for _, t := range alone[:min(5, len(alone))] {
		fmt.Fprintf(&text, "| %s | %s | %.3f s | | |\n", t.Subject, t.Size, t.Drover.Seconds())
	}
	return text.String()
}
