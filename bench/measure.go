package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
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
	memory    int64   // bytes
	trips     float64 // as drover counts them
	sessions  int     // that a peer opened
	forks     int     // on the whole machine, threads too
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
	group := make([]figures, len(runs))
	for i, all := range runs {
		group[i] = median(all)
	}
	printGroup(group)
	return group, nil
}

// printGroup prints lines of the table, each against the first. What was not measured stays empty.
func printGroup(group []figures) {
	cell := func(n float64, format string) string {
		if n == 0 {
			return ""
		}
		return fmt.Sprintf(format, n)
	}
	for i, f := range group {
		times := 0.0
		if i > 0 {
			times = ratio(f.scaled(), group[0].wall)
		}
		fmt.Printf("| %s |\n", strings.Join([]string{
			f.row, f.by + f.note(), cell(f.wall.Seconds(), "%.3f s"), cell(f.cpu.Seconds(), "%.2f s"), cell(float64(f.memory/1e6), "%g MB"),
			cell(f.trips, "%g") + cell(float64(f.sessions), "%g sessions"), cell(float64(f.forks), "%g"), cell(times, "%.2f"),
		}, " | "))
	}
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
	if f.trips = tripsIn(tail); f.trips == 0 && t.fleet != nil {
		f.sessions = t.fleet.sessions() - sessions
	}
	return f, nil
}

var roundTrips = regexp.MustCompile(`handshakes, (\d+) round trips`)

// tripsIn returns the round trips that the output of --profile counts, or 0.
func tripsIn(output []byte) float64 {
	said := roundTrips.FindSubmatch(output)
	if said == nil {
		return 0
	}
	n, _ := strconv.ParseFloat(string(said[1]), 64) // the pattern takes only digits
	return n
}

func ending(log *os.File) []byte {
	tail := make([]byte, 2000)
	info, err := log.Stat()
	if err != nil {
		return nil
	}
	n, _ := log.ReadAt(tail, max(0, info.Size()-int64(len(tail)))) // a short log ends early
	return tail[:n]
}
