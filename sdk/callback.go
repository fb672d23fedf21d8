package sdk

import (
	"iter"
	"slices"

	"github.com/drover-run/drover/sdk/abi"
)

// A Watcher is a callback: it follows a run, and can neither slow nor fail it.
// Watch is called once, and usually ranges over [Run.Events].
type Watcher interface {
	Declarer
	Watch(r *Run) error
}

// Callback makes a plugin of the struct T.
func Callback[T any, P interface {
	*T
	Watcher
}](name string, aliases ...string) Plugin {
	return newPlugin[T, P](abi.Callback, name, aliases)
}

// Events names the only events that the callback wants, such as recap and end.
func (s *Spec) Events(names ...string) {
	s.describe(func(d *abi.Declaration) { d.Events = slices.Clone(names) })
}

// A Run is what a callback follows.
type Run struct {
	*Call
	Check   bool // the run is a check
	Dropped int  // events lost so far, because the callback fell too far behind
	ended   bool
}

// Batches yields, each time, all the events that have come since the last. It
// ends when the run has.
func (r *Run) Batches() iter.Seq[[]abi.CallbackEvent] {
	return func(yield func([]abi.CallbackEvent) bool) {
		for !r.ended {
			var op abi.Listen
			must(r.Do(&op))
			r.Dropped, r.ended = r.Dropped+op.Dropped, op.Ended
			if len(op.Events) > 0 && !yield(op.Events) {
				return
			}
		}
	}
}

// Events yields the events of [Run.Batches] one by one.
func (r *Run) Events() iter.Seq[abi.CallbackEvent] {
	return func(yield func(abi.CallbackEvent) bool) {
		for batch := range r.Batches() {
			for _, e := range batch {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// Notice shows the operator a line, formatted as by [Sprintf].
func (r *Run) Notice(format string, args ...any) {
	r.send(&abi.Log{Level: abi.Notice, Text: Sprintf(format, args...)})
}

func runCallback(c *Call, start abi.Envelope, f *abi.Finish) {
	var m abi.RunCallback
	must(start.Read(&m))
	f.Err = bind(abi.Callback, m.Plugin, m.Args).(Watcher).Watch(&Run{Call: c, Check: m.Check})
}
