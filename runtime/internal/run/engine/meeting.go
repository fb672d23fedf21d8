package engine

import (
	"maps"
	"sync"

	"github.com/drover-run/drover/runtime/internal/run/sched"
)

// A meeting is what the hosts of a batch have to agree on at one step.
type meeting struct {
	mu              sync.Mutex
	asked, declined bool // under --step
	includes        includeOrder
}

// meetings keeps each until every host is past it.
type meetings struct {
	batch *batch // whose hosts meet; if nil, every meeting is kept

	mu      sync.Mutex
	at      map[sched.Step]*meeting
	sweepAt int
}

func (all *meetings) find(step sched.Step) *meeting {
	all.mu.Lock()
	defer all.mu.Unlock()
	if m := all.at[step]; m != nil {
		return m
	}
	if b := all.batch; b != nil && len(all.at) >= all.sweepAt {
		earliest := b.sched.Earliest()
		maps.DeleteFunc(all.at, func(s sched.Step, _ *meeting) bool { return s.Child(innerPart) <= earliest })
		all.sweepAt = 2*len(all.at) + len(b.cursors) + 16 // a sweep looks at every host too
	}
	if all.at == nil {
		all.at = map[sched.Step]*meeting{}
	}
	all.at[step] = &meeting{}
	return all.at[step]
}
