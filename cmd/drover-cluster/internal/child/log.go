package child

import (
	"os"
	"sync"
	"time"

	"github.com/drover-run/drover/runtime"
)

// A Rank is the byte before each record of a log. It says how long to keep such records
// when the log grows too large.
type Rank byte

// The ranks.
const (
	Ordinary Rank = '0' + iota
	Telling       // failures, warnings, and the plays that they belong to
	Final         // the recap, and the error that ended the run
)

// Records wait this long for company, so that many hosts cost few writes.
const (
	logDelay = 100 * time.Millisecond
	logBatch = 64 << 10
)

// A log turns a run's events into records for the worker to store.
type log struct {
	send func(records []byte)

	mu       sync.Mutex
	recorder *runtime.Recorder
	waiting  []byte
}

func newLog(mask Mask, send func(records []byte)) *log {
	dir, _ := os.Getwd() // without it, paths stay whole
	return &log{send: send, recorder: runtime.NewRecorder(runtime.NewMask(mask...), dir)}
}

func (l *log) record(e runtime.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r, ok := l.recorder.Event(e)
	if !ok {
		return
	}
	if len(l.waiting) == 0 {
		time.AfterFunc(logDelay, func() { l.finish(nil) })
	}
	if l.waiting = r.Append(append(l.waiting, byte(rankOf(r)))); len(l.waiting) >= logBatch {
		l.flush()
	}
}

// finish sends what is waiting, and the error that ended the run, if any.
func (l *log) finish(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		l.waiting = l.recorder.Error(err).Append(append(l.waiting, byte(Final)))
	}
	l.flush()
}

func (l *log) flush() {
	if len(l.waiting) > 0 {
		l.send(l.waiting)
		l.waiting = nil
	}
}

func rankOf(r runtime.Record) Rank {
	switch e := r.Event.(type) {
	case runtime.Recap:
		return Final
	case runtime.PlayStart, runtime.Halted, runtime.Account:
		return Telling
	case runtime.Message:
		if e.Level == runtime.Warning {
			return Telling
		}
	case runtime.TaskDone, runtime.ItemDone:
		if result, _ := r.Result(); result.Status >= runtime.Failed {
			return Telling
		}
	}
	return Ordinary
}
