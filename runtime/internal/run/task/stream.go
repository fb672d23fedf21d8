package task

import (
	"bytes"
	"sync"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/runtime/internal/base/event"
)

// A stream turns a command's output into events of whole lines, since a secret
// that was cut in two could not be masked.
type stream struct {
	x *execution

	mu      sync.Mutex
	partial map[bool][]byte // by whether it is stderr; nil once closed
}

// stream has a task's output told as it comes, if the run asks for that, until end
// is called.
func (x *execution) stream(task *hostfuncs.Task) (end func()) {
	if !x.runner.Stream || task.NoLog {
		return func() {}
	}
	s := &stream{x: x, partial: map[bool][]byte{}}
	task.Output = s.write
	return s.close
}

func (s *stream) write(chunk []byte, stderr bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.partial == nil {
		return // an async action has outlived its task
	}
	if whole := bytes.LastIndexByte(chunk, '\n') + 1; whole > 0 {
		s.emit(append(s.partial[stderr], chunk[:whole]...), stderr)
		s.partial[stderr], chunk = nil, chunk[whole:]
	}
	s.partial[stderr] = append(s.partial[stderr], chunk...)
}

func (s *stream) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emit(s.partial[false], false)
	s.emit(s.partial[true], true)
	s.partial = nil
}

func (s *stream) emit(text []byte, stderr bool) {
	if work := s.x.work; len(text) > 0 {
		s.x.runner.Emit(event.Output{Task: work.Info, Host: work.Host.Name, Stderr: stderr, Text: string(text)})
	}
}
