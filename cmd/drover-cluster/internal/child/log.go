package child

import "github.com/drover-run/drover/runtime"

// A log turns a run's events into records for the worker to store.
type log struct{}

func newLog(mask Mask, send func(records []byte)) *log { return &log{} }

func (l *log) record(e runtime.Event) {}

// finish sends what is left, and the error that ended the run, if any.
func (l *log) finish(err error) {}
