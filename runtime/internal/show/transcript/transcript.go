// Package transcript stores a run's events, so that another process can show them later.
// A [Recorder] turns events into records that are safe to keep, [Record.Append] and
// [Parse] write and read those, and a [Printer] or a [Report] shows them.
//
// A record is one line of JSON that needs no other, so a transcript can be read although
// parts of it are lost.
package transcript

import (
	"time"

	"github.com/drover-run/drover/runtime/internal/base/event"
)

// A Record is one of an Event, an Error and a Gap.
type Record struct {
	Time  time.Time
	Event event.Event
	Error string // that ended the run
	Gap   string // says what the transcript lacks here, and why
}

// Task returns the task that r is about, or nil.
func (r Record) Task() *event.Task {
	switch e := r.Event.(type) {
	case event.TaskStart:
		return e.Task
	case event.Included:
		return e.Task
	}
	result, _ := r.Result()
	return result.Task
}

// Result returns the result of a task, an item or a try, if r has one.
func (r Record) Result() (_ event.Result, ok bool) {
	switch e := r.Event.(type) {
	case event.TaskDone:
		return e.Result, true
	case event.ItemDone:
		return e.Result, true
	case event.Retry:
		return e.Result, true
	}
	return event.Result{}, false
}
