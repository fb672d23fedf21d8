package simulate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/run/sched"
)

// The size of a timeline.
const (
	columns   = 60
	shownRows = 20
)

var marks = [states]byte{sched.Done: ' ', sched.Parked: '.', sched.Queued: '-', sched.Running: '#'}

// A row is hosts that are drawn as one.
type row struct {
	tracks  []*track
	picture string
}

// timeline draws a row for each host. Past limit rows, unless that is zero, hosts
// that look alike share one, and if that is not enough, those that end together.
func (r *Report) timeline(limit int) (lines []string) {
	if r.Total == 0 {
		return nil
	}
	var rows []row
	for _, t := range r.tracks {
		rows = append(rows, r.draw(t))
	}
	if limit > 0 && len(rows) > limit {
		rows = mergeAlike(rows)
	}
	if limit > 0 && len(rows) > limit {
		rows = r.bands(limit)
	}
	width := 0
	for _, row := range rows {
		width = max(width, len(row.label()))
	}
	for _, row := range rows {
		lines = append(lines, fmt.Sprintf("%-*s |%s|", width, row.label(), row.picture))
	}
	return append(lines, fmt.Sprintf("%*s 0%*s", width, "", columns+1, short(r.Total)))
}

func (r row) label() string {
	if others := len(r.tracks) - 1; others > 0 {
		return fmt.Sprintf("%.30s +%d", r.tracks[0].host, others)
	}
	return fmt.Sprintf("%.30s", r.tracks[0].host)
}

func mergeAlike(rows []row) (merged []row) {
	index := map[string]int{}
	for _, r := range rows {
		if i, seen := index[r.picture]; seen {
			merged[i].tracks = append(merged[i].tracks, r.tracks...)
		} else {
			index[r.picture], merged = len(merged), append(merged, r)
		}
	}
	return merged
}

// bands cuts the hosts into rows by when they end. The last to end has its own.
func (r *Report) bands(count int) (rows []row) {
	tracks := slices.Clone(r.tracks)
	slices.SortStableFunc(tracks, func(a, b *track) int { return cmp.Compare(a.end(), b.end()) })
	last := len(tracks) - 1
	for i := range count - 1 {
		rows = append(rows, r.draw(tracks[i*last/(count-1):(i+1)*last/(count-1)]...))
	}
	return append(rows, r.draw(tracks[last]))
}

func (t *track) end() time.Duration { return t.changes[len(t.changes)-1].at }

// draw gives each column the mark of what the hosts spent most of it on. A column
// in which they ran for a tenth of the time counts as running, or short
// tasks between long waits would vanish.
func (r *Report) draw(tracks ...*track) row {
	column := func(at time.Duration) float64 { return float64(at) / float64(r.Total) * columns }
	var spent [columns][states]float64
	for _, t := range tracks {
		for i, c := range t.changes[:len(t.changes)-1] {
			from, to := column(c.at), column(t.changes[i+1].at)
			for n := int(from); n < columns && float64(n) < to; n++ {
				spent[n][c.state] += min(to, float64(n+1)) - max(from, float64(n))
			}
		}
	}
	picture := []byte(strings.Repeat(" ", columns))
	const rounding = 1e-6
	for n, in := range spent {
		in[sched.Done] = rounding
		if in[sched.Running] >= float64(len(tracks))/10 {
			picture[n] = marks[sched.Running]
		} else {
			picture[n] = marks[slices.Index(in[:], slices.Max(in[:]))]
		}
	}
	for _, t := range tracks {
		for _, m := range t.mishaps {
			picture[max(0, int(column(m.at)-rounding))] = map[event.Status]byte{event.Failed: 'X', event.Unreachable: '!'}[m.status]
		}
	}
	return row{tracks, string(picture)}
}
