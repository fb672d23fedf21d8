package plan

import (
	"context"
	"sync"

	"github.com/drover-run/drover/runtime/internal/base/outside"
)

// A sense is the [outside.Recorder] that notes which doubts an evaluation meets.
type sense struct {
	mu    sync.Mutex
	doubt outside.Doubt
	modal bool   // it read ansible_check_mode
	entry *entry // nil between tasks
}

// Meet is for [outside.Meet]. What is made of anything doubtful is a guess at best.
func (s *sense) Meet(d outside.Doubt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d == outside.CheckMode {
		s.modal = true
		return
	}
	s.doubt = s.doubt.Or(outside.Doubt{Grade: max(d.Grade, outside.Guessed), Why: d.Why})
}

// changeable are the inputs that need not be the same twice.
var changeable = map[string]string{"pipe": "what a command prints", "lines": "what a command prints", "vault": "chance"}

// Input implements [outside.Recorder].
func (s *sense) Input(_ context.Context, name string, args any, read func() (any, error)) (any, error) {
	if why, ok := changeable[name]; ok {
		s.Meet(outside.Doubt{Why: why})
	}
	v, err := read()
	if s.entry != nil && name != "env" {
		err = s.entry.judgeReading(s, reading{names: texts(args), built: true, err: err})
	}
	return v, err
}

func (s *sense) met() (d outside.Doubt, modal bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.doubt, s.modal
}

func (s *sense) take() (d outside.Doubt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d, s.doubt = s.doubt, d
	return d
}
