package sandbox

import (
	"runtime"
	"slices"
	"sync"
)

// crowd is how many goroutines must be queuing for every instance before another
// is worth the milliseconds and megabytes that it costs.
const crowd = 2

// A Pool shares a program's instances among calls. It starts with none, and
// grows to one for each core if calls queue. The zero Pool is ready to use.
type Pool struct {
	mu        sync.Mutex
	instances []*Instance
	closed    bool
}

// Pick returns the instance on which a new call is to live. It gets new ones from start.
func (p *Pool) Pick(start func() (*Instance, error)) (*Instance, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errClosed
	}
	p.instances = slices.DeleteFunc(p.instances, func(in *Instance) bool { return in.dead.Load() })
	if len(p.instances) > 0 {
		best := slices.MinFunc(p.instances, func(a, b *Instance) int { return int(a.inside.Load() - b.inside.Load()) })
		if best.inside.Load() < crowd || len(p.instances) >= runtime.GOMAXPROCS(0) {
			return best, nil
		}
	}
	in, err := start()
	if err == nil {
		p.instances = append(p.instances, in)
	}
	return in, err
}

// Close ends every instance.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, in := range p.instances {
		in.Close(errClosed)
	}
	p.instances, p.closed = nil, true
}
