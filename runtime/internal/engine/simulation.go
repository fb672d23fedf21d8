package engine

import (
	"github.com/drover-run/drover/runtime/internal/sched"
	"github.com/drover-run/drover/runtime/internal/task"
)

// A Simulation puts a run on a virtual clock. A real run has the zero Simulation.
type Simulation struct {
	task.Simulation
	Watch func(host string, state sched.State)
}

func (b *batch) schedOptions() sched.Options {
	s := b.options.Simulation
	if s.Clock == nil {
		return sched.Options{}
	}
	return sched.Options{Clock: s.Clock, Watch: func(i int, state sched.State) { s.Watch(b.cursors[i].host.Name, state) }}
}
