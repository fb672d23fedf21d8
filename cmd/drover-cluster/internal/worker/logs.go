package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/child"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/store"
	"github.com/drover-run/drover/runtime"
)

// The most that one attempt stores, compressed: of all records, and then of those that tell most.
const (
	logLimit   = 64 << 20
	logReserve = 16 << 20
)

// A logStream is a [store.Writer].
type logStream interface {
	Ref() string
	Size() int
	Add(data []byte)
	Close(ctx context.Context, patience time.Duration) error
}

// A logWriter stores the log of one attempt at a slice. It never fails a write, or has
// one wait for Temporal: its limit also bounds what waits in memory.
type logWriter struct {
	stream         logStream // nil if there is a fault
	fault          error
	slice          int
	limit, reserve int
	quit           context.Context
	patience       time.Duration

	dropped map[child.Rank]int
}

// openLog returns where the log of the running attempt at a slice goes. Close says what was lost.
func (w *worker) openLog(ctx context.Context, a *warrant, slice int) *logWriter {
	l := &logWriter{slice: slice, limit: logLimit, reserve: logReserve, quit: w.quit, patience: storePatience(a), dropped: map[child.Rank]int{}}
	if stream, err := w.create(ctx, a, store.Log); err != nil {
		l.fault = err
	} else {
		l.stream = stream
	}
	return l
}

// Ref names the log in the launch's history, which is how readers know that it is the worker's.
func (l *logWriter) Ref() string {
	if l.stream == nil {
		return ""
	}
	return l.stream.Ref()
}

// Write takes whole records, each after its rank.
func (l *logWriter) Write(records []byte) (int, error) {
	if l.stream == nil {
		return len(records), nil
	}
	for record := range bytes.Lines(records) {
		rank, size := child.Rank(record[0]), l.stream.Size()
		if size < l.limit || rank == child.Telling && size < l.limit+l.reserve || rank == child.Final {
			l.stream.Add(record[1:])
			continue
		}
		if len(l.dropped) == 0 {
			l.note(fmt.Sprintf("the log of slice %d has reached its limit of %d MB, and from here keeps only failures, warnings and the recap", l.slice, l.limit>>20))
		}
		l.dropped[rank]++
	}
	return len(records), nil
}

func (l *logWriter) note(gap string) {
	l.stream.Add(runtime.Record{Time: time.Now(), Gap: gap}.Append(nil))
}

// Close returns once the log is stored, or Temporal has been silent for too long.
func (l *logWriter) Close() error {
	if l.stream == nil {
		return fmt.Errorf("slice %d has no log: %w", l.slice, l.fault)
	}
	var lost error
	if len(l.dropped) > 0 {
		lost = fmt.Errorf("the log of slice %d lacks %d records past its limit of %d MB, of which %d are failures or warnings; more --slices would give it more room",
			l.slice, l.dropped[child.Ordinary]+l.dropped[child.Telling], l.limit>>20, l.dropped[child.Telling])
		l.note(lost.Error())
	}
	// A worker that is told to end at once still has a moment for the last page.
	const moment = 3 * time.Second
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(l.quit, func() { time.AfterFunc(moment, cancel) })()
	if err := l.stream.Close(ctx, l.patience); err != nil {
		lost = errors.Join(lost, fmt.Errorf("the log of slice %d lacks its end: %w", l.slice, err))
	}
	return lost
}
