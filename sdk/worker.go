package sdk

import (
	"iter"

	"github.com/drover-run/drover/sdk/abi"
)

// A worker is a coroutine that runs one call after another. A new one for each
// call would spend a sixth of a short action on growing its stack.
type worker struct {
	job     job
	waiting map[int]abi.Op // lent to each call in turn
	resume  func() (struct{}, bool)
	yield   func(struct{}) bool
}

type job struct {
	call  *Call
	start abi.Envelope
	work  body
}

// idle are the workers without a job, the latest last.
var idle []*worker

func hire() *worker {
	if last := len(idle) - 1; last >= 0 {
		w := idle[last]
		idle = idle[:last]
		return w
	}
	w := &worker{waiting: map[int]abi.Op{}}
	w.resume, _ = iter.Pull(w.serve) // it lives as long as the instance
	return w
}

func (w *worker) serve(yield func(struct{}) bool) {
	w.yield = yield
	for more := true; more; more = yield(struct{}{}) {
		w.job.call.run(w.job.start, w.job.work)
		delete(calls, w.job.call.id)
		clear(w.waiting)
		w.job = job{}
		idle = append(idle, w)
	}
}
