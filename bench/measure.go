package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// A trial is one line of the table.
type trial struct {
	row, by string
	command func() (*exec.Cmd, error)
	before  func() error // may be nil
	fleet   *fleet       // may be nil
	// scale is how many times smaller a job this is than the group's first, or 0.
	scale float64
}

// figures are what a trial came to.
type figures struct {
	trial
	wall, cpu time.Duration
	memory    int64 // bytes
	trips     string
	forks     int // on the whole machine, threads too
}

// scaled returns the wall time as if it grew in step with the job.
func (f figures) scaled() time.Duration { return time.Duration(float64(f.wall) * cmp.Or(f.scale, 1)) }

func (f figures) note() string {
	if f.scale == 0 {
		return ""
	}
	return fmt.Sprintf(", its time multiplied by %g for a smaller n", f.scale)
}

// A run that is over this quickly is repeated, and its median counts.
const (
	quick   = 3 * time.Second
	repeats = 5
)

// table measures a group of trials, and prints each against the first. Quick ones
// take turns, so that the machine's moods fall on all alike.
func (l *lab) table(trials ...trial) ([]figures, error) {
	runs := make([][]figures, len(trials))
	for range repeats {
		for i, t := range trials {
			if len(runs[i]) > 0 && runs[i][0].wall >= quick {
				continue
			}
			f, err := l.once(t)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", t.by, err)
			}
			runs[i] = append(runs[i], f)
		}
	}
	var group []figures
	for i, all := range runs {
		slices.SortFunc(all, func(a, b figures) int { return cmp.Compare(a.wall, b.wall) })
		f, times := all[len(all)/2], ""
		if group = append(group, f); i > 0 {
			times = fmt.Sprintf("%.2f", ratio(f.scaled(), group[0].wall))
		}
		fmt.Printf("| %s | %s | %.3f s | %.2f s | %d MB | %s | %d | %s |\n",
			f.row, f.by+f.note(), f.wall.Seconds(), f.cpu.Seconds(), f.memory/1e6, f.trips, f.forks, times)
	}
	return group, nil
}

func (l *lab) once(t trial) (figures, error) {
	if t.before != nil {
		if err := t.before(); err != nil {
			return figures{}, err
		}
	}
	cmd, err := t.command()
	if err != nil {
		return figures{}, err
	}
	log, err := os.Create(filepath.Join(l.dir, "output"))
	if err != nil {
		return figures{}, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log

	sessions := 0
	if t.fleet != nil {
		sessions = t.fleet.sessions()
	}
	forksBefore, err := forksSoFar()
	if err != nil {
		return figures{}, err
	}
	began := time.Now()
	err = cmd.Run()
	f := figures{trial: t, wall: time.Since(began)}
	tail := ending(log)
	if err != nil {
		return f, fmt.Errorf("%w; its output ends:\n%s", err, tail)
	}
	forksAfter, err := forksSoFar()
	if err != nil {
		return f, err
	}
	f.forks = forksAfter - forksBefore
	f.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		f.memory = usage.Maxrss * 1024
	}
	if said := roundTrips.FindSubmatch(tail); said != nil {
		f.trips = string(said[1])
	} else if t.fleet != nil {
		f.trips = strconv.Itoa(t.fleet.sessions()-sessions) + " sessions"
	}
	return f, nil
}

var roundTrips = regexp.MustCompile(`(\d+) round trips`)

func ending(log *os.File) []byte {
	tail := make([]byte, 2000)
	info, err := log.Stat()
	if err != nil {
		return nil
	}
	n, _ := log.ReadAt(tail, max(0, info.Size()-int64(len(tail)))) // a short log ends early
	return tail[:n]
}
