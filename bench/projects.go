package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A project is a folder of bench/projects, with the round trips that a converged run may take.
type project struct {
	name  string
	trips float64
}

// distances are the round trips in milliseconds at which a project is timed, each with
// how many times as fast as Ansible and as Mitogen drover is to be there.
var distances = []struct {
	ms               string
	ansible, mitogen float64
}{{"0", 25, 12}, {"50", 20, 7}}

// run applies the project to two new machines, one with drover and one with Ansible, and
// times converged runs on each.
func (p project) run(l *lab) error {
	if l.sources == "" {
		l.verdicts = append(l.verdicts, verdict{"the project " + p.name + ", which needs SOURCES", "", "not run"})
		return nil
	}
	drover := l.runners[0]
	drover.command = append(slices.Clip(drover.command), "--profile")
	ours, err := l.try(p, slices.Repeat([]runner{drover}, repeats))
	if err != nil {
		return err
	}
	theirs := timings{}
	if len(l.runners) > 1 {
		if theirs, err = l.try(p, l.runners[1:]); err != nil {
			return err
		}
	}
	group := func(when, row string) []figures {
		group := append([]figures{median(ours[when])}, theirs[when]...)
		for i := range group {
			group[i].row = p.name + ", " + row
		}
		printGroup(group)
		return group
	}

	first := group("first", "first run")[0]
	l.appendices = append(l.appendices, fmt.Sprintf("Of drover's first run of %s, apt-get took %.1f s of %.1f s.\n",
		p.name, median(ours["apt"]).wall.Seconds(), first.wall.Seconds()))
	for _, d := range distances {
		converged := group(d.ms, "converged, "+d.ms+" ms away")
		l.beats(converged, "Ansible", d.ansible)
		l.beats(converged, "Mitogen", d.mitogen)
	}
	if p.trips > 0 {
		near := median(ours[distances[0].ms])
		near.row = p.name + ", converged"
		l.waits(near, p.trips)
	}
	return nil
}

// timings are the runs that tools/try-project timed, by the word that it gives each:
// a distance, "first" or "apt".
type timings map[string][]figures

// try has the first of runners apply a project, and then times each at every distance.
func (l *lab) try(p project, runners []runner) (timings, error) {
	logs, err := os.MkdirTemp(l.dir, "logs")
	if err != nil {
		return nil, err
	}
	var at, commands []string
	for _, d := range distances {
		at = append(at, d.ms)
	}
	for _, r := range runners {
		commands = append(commands, strings.Join(slices.Concat([]string{"env", "LC_ALL=C.UTF-8"}, r.env, r.command), " "))
	}
	out, err := l.output("env", slices.Concat([]string{
		"TIME=" + strings.Join(at, " "), "LOGS=" + logs,
		filepath.Join(l.root, "tools/try-project"), filepath.Join(l.root, "bench/projects", p.name), l.sources,
	}, commands)...)
	if err != nil {
		return nil, err
	}

	found := timings{}
	for line := range strings.Lines(out) {
		var when string
		var seconds float64
		if _, err := fmt.Sscanf(line, "time: %s %g", &when, &seconds); err != nil {
			continue
		}
		n := len(found[when])
		f := figures{trial: trial{by: runners[n].name}, wall: time.Duration(seconds * float64(time.Second))}
		if log, err := os.ReadFile(filepath.Join(logs, strconv.Itoa(n+1)+"-at-"+when+".log")); err == nil {
			f.trips = tripsIn(log)
		}
		found[when] = append(found[when], f)
	}
	return found, nil
}

func median(runs []figures) figures {
	return slices.SortedFunc(slices.Values(runs), func(a, b figures) int { return cmp.Compare(a.wall, b.wall) })[len(runs)/2]
}
