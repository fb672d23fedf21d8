package child

import (
	"os"
	"sync"
	"time"
)

// A fence ends the run when its lease has run out, and the process a grace later.
type fence struct {
	kill  func()
	grace time.Duration

	mu     sync.Mutex
	until  time.Time
	closed bool
}

// extend moves the lease's end, unless that has come.
func (f *fence) extend(until time.Time) {
	if f.holds() {
		f.set(until)
	}
}

func (f *fence) set(until time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	f.until = now.Add(until.Sub(now)) // the same time, with a monotonic reading
}

// holds reports whether the lease does, and acts if not.
func (f *fence) holds() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	// The monotonic clock misses a suspend, and the wall clock may be set back.
	late := max(time.Since(f.until), time.Since(f.until.Round(0)))
	if late >= f.grace {
		os.Exit(1) //nolint:gocritic // the lock is to end with the process
	}
	if late >= 0 {
		f.closed = true
		f.kill()
	}
	return !f.closed
}

func (f *fence) watch() {
	for range time.Tick(50 * time.Millisecond) {
		f.holds()
	}
}
