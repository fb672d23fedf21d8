package simulate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/runtime/internal/run/sched"
)

// How much of each list is shown, unless all is asked for.
const (
	shownBarriers = 5
	shownLog      = 20
	shownNotes    = 20
)

// Lines returns the report as text. Without all, its length does not grow with
// the number of hosts.
func (r *Report) Lines(all bool) []string {
	limit := func(n int) int {
		if all {
			return 0
		}
		return n
	}
	lines := r.summary()
	for _, section := range []struct {
		title string
		lines []string
	}{
		{"timeline: # running  . at a barrier  - queued for a fork  X failed  ! unreachable", r.timeline(limit(shownRows))},
		{"barrier waits, by the task before them", r.barrierLines(limit(shownBarriers))},
		{"events", shorten(r.logLines(), limit(shownLog))},
		{"where this may differ from a real run", shorten(r.noteLines(), limit(shownNotes))},
	} {
		if len(section.lines) > 0 {
			lines = append(lines, "", section.title)
		}
		for _, line := range section.lines {
			lines = append(lines, strings.TrimRight("  "+strings.ReplaceAll(line, "\n", " "), " "))
		}
	}
	return lines
}

func (r *Report) summary() []string {
	var failed, unreachable int
	for _, t := range r.recap {
		if t.Unreachable > 0 {
			unreachable++
		} else if t.Failed > 0 {
			failed++
		}
	}
	share := func(state sched.State) string {
		whole := r.spent[sched.Parked] + r.spent[sched.Queued] + r.spent[sched.Running]
		return fmt.Sprintf("%s (%.0f%% of the hosts' time)", seconds(r.spent[state]), 100*r.spent[state]/cmp.Or(whole, 1))
	}
	return []string{
		"strategy       " + strings.Join(r.strategies, ", "),
		fmt.Sprintf("hosts          %d, at most %d at once; %d failed, %d unreachable", len(r.tracks), r.peak, failed, unreachable),
		"total time     " + short(r.Total),
		"barrier waits  " + share(sched.Parked),
		"fork waits     " + share(sched.Queued),
	}
}

func (r *Report) barrierLines(limit int) (lines []string) {
	for _, b := range slices.SortedFunc(maps.Values(r.barriers), func(a, b *barrier) int {
		return cmp.Or(cmp.Compare(b.waited, a.waited), cmp.Compare(a.task, b.task))
	}) {
		if b.waited == 0 || limit > 0 && len(lines) == limit {
			break
		}
		line := fmt.Sprintf("%10s  %s", seconds(b.waited), b.task)
		if b.slowest != "" {
			line += fmt.Sprintf(", slowest on %s with %s", b.slowest, short(b.longest))
		}
		lines = append(lines, line)
	}
	return lines
}

func (r *Report) logLines() (lines []string) {
	for _, e := range r.log {
		lines = append(lines, fmt.Sprintf("%10s  %s", short(e.at), e.text))
	}
	return lines
}

func (r *Report) noteLines() (lines []string) {
	for _, n := range r.notes {
		line := n.text
		if len(n.hosts) > 0 {
			line += " [" + plural(len(n.hosts), "host") + "]"
		}
		lines = append(lines, line)
	}
	return lines
}

// shorten leaves out the middle of more than limit lines, unless that is zero.
func shorten(lines []string, limit int) []string {
	if limit == 0 || len(lines) <= limit+1 {
		return lines
	}
	gap := fmt.Sprintf("(%d more, which -v shows)", len(lines)-limit)
	return slices.Concat(lines[:limit/2], []string{gap}, lines[len(lines)-limit/2:])
}

func short(d time.Duration) string { return d.Round(time.Millisecond).String() }

// seconds shows a sum over hosts, which can outgrow a Duration.
func seconds(s float64) string {
	if hours := s / 3600; hours > 1000 {
		return fmt.Sprintf("%.0fh", hours)
	}
	return short(time.Duration(s * float64(time.Second)))
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
