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
	// scale multiplies the wall time in the ratio, for a peer that ran a smaller job.
	scale float64
}

type figures struct {
	wall, cpu time.Duration
	memory    int64 // bytes
	trips     string
}

// A run that is over this quickly is repeated, and its median counts.
const (
	quick   = 3 * time.Second
	repeats = 5
)

// measure runs a trial, prints its line, and returns its wall time. Against is
// drover's for the same row, or 0.
func (l *lab) measure(t trial, against time.Duration) (time.Duration, error) {
	var runs []figures
	for len(runs) == 0 || runs[0].wall < quick && len(runs) < repeats {
		f, err := l.once(t)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", t.by, err)
		}
		runs = append(runs, f)
	}
	slices.SortFunc(runs, func(a, b figures) int { return cmp.Compare(a.wall, b.wall) })
	f, ratio := runs[len(runs)/2], ""
	if against > 0 {
		ratio = fmt.Sprintf("%.2f", f.wall.Seconds()*cmp.Or(t.scale, 1)/against.Seconds())
	}
	fmt.Printf("| %s | %s | %.3f s | %.2f s | %d MB | %s | %s |\n", t.row, t.by, f.wall.Seconds(), f.cpu.Seconds(), f.memory/1e6, f.trips, ratio)
	return f.wall, nil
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
	began := time.Now()
	err = cmd.Run()
	f := figures{wall: time.Since(began)}
	tail := ending(log)
	if err != nil {
		return f, fmt.Errorf("%w; its output ends:\n%s", err, tail)
	}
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
