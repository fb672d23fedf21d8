package engine

import (
	"cmp"
	"sync"
)

// An ending is why a batch ended. Each outranks those before it, and from
// tooManyFailed on, the playbook ends too.
type ending uint8

const (
	finished ending = iota
	endBatch
	endPlay
	tooManyFailed
	stopped // by the strategy, the operator or a fault
)

// A fate is how a batch stands so far.
type fate struct {
	ending   ending
	reason   string
	fault    error // the first that was not one host's
	failures int
	fatal    bool // one host's failure was made everyone's
	clears   int  // counts the runs of clear_host_errors
}

// A sharedFate is a fate that the hosts of a batch change together.
type sharedFate struct {
	mu  sync.Mutex
	now fate
}

func (s *sharedFate) get() fate {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.now
}

func (s *sharedFate) change(edit func(*fate)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(&s.now)
}

// end records why the batch ends.
func (s *sharedFate) end(why ending, reason string) {
	s.change(func(f *fate) {
		if why > f.ending {
			f.ending, f.reason = why, cmp.Or(reason, "the run was interrupted")
		}
	})
}

func (s *sharedFate) makeFatal() { s.change(func(f *fate) { f.fatal = true }) }
