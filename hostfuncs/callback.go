package hostfuncs

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/drover-run/drover/hostfuncs/internal/wire"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

// Limits on a callback's events, in bytes as [wire.ToGuest] counts them.
const (
	maxResult  = 256 << 10 // of one task's result; a larger one is left out of its event
	maxBatch   = 4 << 20   // of one reply, unless its first event is larger
	maxBacklog = 64 << 20  // of those that wait; further ones are dropped
)

const (
	// gathering is how long a listen waits for more events once it has one, so that
	// a busy run enters the guest a few times a second.
	gathering = 100 * time.Millisecond
	// watchingAllowance is a callback's multiple of the limits on a call, which lasts as long as the run.
	watchingAllowance = 100
)

func init() {
	operation([]abi.Kind{abi.Callback}, func(c *call, op *abi.Listen) (plan, error) {
		return plan{local: func(ctx context.Context) error { return c.feed.take(ctx, op) }}, nil
	})
}

// A Callback is a plugin that follows a run.
type Callback struct{ *plugin }

// Callback returns the callback that the module declares under name.
func (m *Module) Callback(name string) *Callback { return &Callback{m.plugin(abi.Callback, name)} }

// Watch gives the guest the events of feed, and returns when it finishes.
func (p *Callback) Watch(ctx context.Context, feed *Feed, u Use) error {
	c, exported, err := p.open(u)
	if err != nil {
		return err
	}
	if wanted := p.Declaration().Events; len(wanted) > 0 {
		feed.narrow(func(name string) bool { return slices.Contains(wanted, name) })
	}
	c.feed, c.allowance = feed, watchingAllowance
	_, err = c.complete(ctx, &abi.RunCallback{Plugin: p.name, Args: exported, Check: u.Check})
	return err
}

// A Feed holds the events that one callback has yet to take. Adding one never waits
// for the guest. Goroutines may share it.
type Feed struct {
	arrived chan struct{} // has a token while events wait
	ended   chan struct{}

	mu      sync.Mutex
	wants   func(name string) bool
	waiting []waitingEvent
	size    int
	dropped struct{ untold, inAll int }
}

type waitingEvent struct {
	abi.CallbackEvent
	size int
}

// NewFeed returns an empty feed. It may be filled before its callback has been loaded.
func NewFeed() *Feed {
	return &Feed{arrived: make(chan struct{}, 1), ended: make(chan struct{}), wants: func(string) bool { return true }}
}

// Add adds an event. If the backlog is full it drops it, unless it is vital.
func (f *Feed) Add(name string, at time.Time, data value.Dict, vital bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.wants(name) {
		return
	}
	if f.size > maxBacklog && !vital {
		f.drop()
		return
	}
	converted, size, err := wire.ToGuest(data)
	if (err != nil || size > maxResult) && data.Has("result") {
		converted, size, err = wire.ToGuest(data.Delete("result", "diff").Set("omitted", "it is larger than 256 KiB"))
	}
	if err != nil {
		f.drop()
		return
	}
	f.waiting, f.size = append(f.waiting, waitingEvent{abi.CallbackEvent{Name: name, Time: at, Data: converted.(abi.Dict)}, size}), f.size+size
	f.signal()
}

// End says that no more events will come.
func (f *Feed) End() { close(f.ended) }

// Close says that no more events are wanted, and frees those that wait.
func (f *Feed) Close() { f.narrow(func(string) bool { return false }) }

// Dropped counts the events that the callback has missed.
func (f *Feed) Dropped() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.dropped.inAll
}

func (f *Feed) drop() {
	f.dropped.untold++
	f.dropped.inAll++
}

func (f *Feed) signal() {
	select {
	case f.arrived <- struct{}{}:
	default:
	}
}

// narrow keeps only some events, of those that wait and those to come.
func (f *Feed) narrow(wants func(name string) bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.wants = wants
	f.waiting = slices.DeleteFunc(f.waiting, func(e waitingEvent) bool {
		if wants(e.Name) {
			return false
		}
		f.size -= e.size
		return true
	})
}

// take answers a listen.
func (f *Feed) take(ctx context.Context, op *abi.Listen) error {
	for len(op.Events) == 0 && !op.Ended {
		select {
		case <-f.arrived:
		case <-f.ended:
		case <-ctx.Done():
			return ctx.Err()
		}
		if f.backlog() < maxBatch {
			select {
			case <-time.After(gathering):
			case <-f.ended:
			}
		}
		f.fill(op)
	}
	return nil
}

func (f *Feed) backlog() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.size
}

func (f *Feed) fill(op *abi.Listen) {
	f.mu.Lock()
	defer f.mu.Unlock()
	size := 0
	for _, e := range f.waiting {
		if size > 0 && size+e.size > maxBatch {
			break
		}
		op.Events, size = append(op.Events, e.CallbackEvent), size+e.size
	}
	clear(f.waiting[:len(op.Events)])
	f.waiting, f.size = f.waiting[len(op.Events):], f.size-size
	op.Dropped, f.dropped.untold = op.Dropped+f.dropped.untold, 0
	if len(f.waiting) > 0 {
		f.signal()
		return
	}
	select {
	case <-f.ended:
		op.Ended = true
	default:
	}
}
