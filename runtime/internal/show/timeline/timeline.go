// Package timeline finds the barriers in a run from nothing but its tasks' times,
// so it holds for any strategy. Give a [Batch] each [Span], and ask for its barriers.
package timeline

import (
	"maps"
	"slices"
	"time"
)

// A Span is one task's time on one host.
type Span struct {
	Step       string // steps sort in play order
	Task, Host string
	Start, End time.Time
}

// A Batch is a play, or one serial batch of it. It keeps a summary of each step,
// and no spans. The zero Batch is empty.
type Batch struct{ steps map[string]stretch }

// A stretch sums up some spans.
type stretch struct {
	start time.Time
	last  Span // the one that ended last
	work  time.Duration
	hosts int // in its widest step
}

func (s stretch) join(other stretch) stretch {
	if s.hosts == 0 {
		return other
	}
	if other.start.Before(s.start) {
		s.start = other.start
	}
	if other.last.End.After(s.last.End) {
		s.last = other.last
	}
	s.work, s.hosts = s.work+other.work, max(s.hosts, other.hosts)
	return s
}

// Add notes a span. The order does not matter.
func (b *Batch) Add(s Span) {
	if b.steps == nil {
		b.steps = map[string]stretch{}
	}
	before := b.steps[s.Step]
	b.steps[s.Step] = before.join(stretch{s.Start, s, s.End.Sub(s.Start), before.hosts + 1})
}

// A Barrier is a point that no host passed until several had reached it. The end
// of a batch is one.
type Barrier struct {
	Last Span // the task that the others waited for
	stretch
}

// Lost returns how much sooner the barrier would have been reached, had the work
// since the one before been spread evenly over the forks. Waiting for a fork is
// therefore no loss.
func (b Barrier) Lost(forks int) time.Duration {
	return max(0, b.Last.End.Sub(b.start)-b.work/time.Duration(max(1, min(forks, b.hosts))))
}

// Barriers returns the batch's barriers, in order.
func (b *Batch) Barriers() []Barrier {
	order := slices.Sorted(maps.Keys(b.steps))
	rest := make([]stretch, len(order)+1) // rest[i] sums up order[i:]
	for i, step := range slices.Backward(order) {
		rest[i] = rest[i+1].join(b.steps[step])
	}
	var barriers []Barrier
	var since stretch
	for i, step := range order {
		since = since.join(b.steps[step])
		if next := rest[i+1]; next.hosts > 0 && next.start.Before(since.last.End) {
			continue
		}
		if since.hosts > 1 {
			barriers = append(barriers, Barrier{since.last, since})
		}
		since = stretch{}
	}
	return barriers
}
