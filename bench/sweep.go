package main

import (
	"errors"
	"os"

	"github.com/drover-run/drover/bench/sweep"
)

// sweepAll times everything that drover can do, once each, and holds all of it to Ansible's time.
func sweepAll(l *lab) error {
	dir, err := os.MkdirTemp(l.dir, "sweep")
	if err != nil {
		return err
	}
	result, err := sweep.Run(l.ctx, sweep.Options{Root: l.root, Dir: dir, Only: l.subjects, Alone: len(l.runners) == 1})
	if result == nil {
		return err
	}
	l.appendices = append(l.appendices, result.String())
	if compared := result.Compared(); len(compared) > 0 {
		l.atMost("the sweep's worst, "+compared[0].Subject, compared[0].Ratio(), 1, "times as long as Ansible")
	}
	return errors.Join(err, errors.Join(result.Failures...))
}
