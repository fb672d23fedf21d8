package main

import (
	"fmt"
	"time"
)

// A verdict is one of the project's targets, beside what this run measured.
type verdict struct{ target, measured, outcome string }

func (l *lab) judge(target, measured string, met bool) {
	outcome := "**missed**"
	if met {
		outcome = "met"
	}
	l.verdicts = append(l.verdicts, verdict{target, measured, outcome})
}

func (l *lab) atMost(what string, got, limit float64, unit string) {
	l.judge(fmt.Sprintf("%s: at most %g %s", what, limit, unit), rounded(got), got <= limit)
}

func (l *lab) atLeast(what string, got, least float64, unit string) {
	l.judge(fmt.Sprintf("%s: at least %g %s", what, least, unit), rounded(got), got >= least)
}

// beats asks that a group's first line be some times faster than the peer's.
func (l *lab) beats(group []figures, peer string, times float64) {
	ours, unit := group[0], "times as fast as "+peer
	for _, theirs := range group[1:] {
		if theirs.by == peer {
			l.atLeast(ours.row, ratio(theirs.scaled(), ours.wall), times, unit+theirs.note())
			return
		}
	}
	l.verdicts = append(l.verdicts, verdict{fmt.Sprintf("%s: at least %g %s", ours.row, times, unit), "", "not run"})
}

// within asks that one line take at most some times as long as another.
func (l *lab) within(ours figures, times float64, other figures) {
	name := other.by
	if other.by == ours.by {
		name = other.row
	}
	l.atMost(ours.row, ratio(ours.wall, other.wall), times, "times as long as "+name)
}

func (l *lab) waits(f figures, trips float64) {
	l.judge(fmt.Sprintf("%s: at most %g round trips", f.row, trips), rounded(f.trips), f.trips > 0 && f.trips <= trips)
}

func (l *lab) fits(f figures, megabytes float64) {
	l.atMost(f.row, float64(f.memory)/1e6, megabytes, "MB")
}

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }

func rounded(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}

func (l *lab) printVerdicts() {
	if len(l.verdicts) == 0 {
		return
	}
	fmt.Println("\n| target | measured | |\n| --- | ---: | --- |")
	for _, v := range l.verdicts {
		fmt.Printf("| %s | %s | %s |\n", v.target, v.measured, v.outcome)
	}
}
