// Package virtual runs goroutines on a clock that never waits.
//
// The goroutines of a [Clock] take turns: one runs until it sleeps, waits for a
// [Bell] or ends, and then the one that has been ready longest goes on. Time
// moves only when none is ready, so the same program always gives the same order
// and the same times. They must not wait for each other in any other way.
//
// Code that is shared with real runs takes a *Clock that may be nil. Then
// [Clock.Go], [Clock.Bell] and [Clock.WithTimeout] are Go's own.
package virtual

import (
	"container/heap"
	"context"
	"math"
	"sync"
	"time"
)

// A Clock is virtual time, and whose turn it is.
type Clock struct {
	mu     sync.Mutex
	now    time.Duration
	idle   bool            // it is nobody's turn
	ready  []chan struct{} // a send gives that goroutine its turn
	alarms alarms
	set    int // alarms so far
}

// New returns a clock at zero. It is the caller's turn.
func New() *Clock { return &Clock{} }

// Elapsed returns the time since the clock was made.
func (c *Clock) Elapsed() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// Go runs f on a goroutine of the clock's.
func (c *Clock) Go(f func()) {
	if c == nil {
		go f()
		return
	}
	turn := make(chan struct{}, 1)
	go func() {
		<-turn
		f()
		c.mu.Lock()
		defer c.mu.Unlock()
		c.pass()
	}()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.admit(turn)
}

// Sleep waits for d, or until a limit from [Clock.WithTimeout]. If ctx ends in
// another way it says so only when the time is up, which takes no real time.
func (c *Clock) Sleep(ctx context.Context, d time.Duration) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	until := c.after(d)
	if limit, ok := ctx.Value(c).(timeout); ok && limit.at < until {
		c.sleepUntil(limit.at)
		limit.expire()
	} else {
		c.sleepUntil(until)
	}
	return context.Cause(ctx)
}

type timeout struct {
	at     time.Duration
	expire func()
}

// WithTimeout is [context.WithTimeoutCause].
func (c *Clock) WithTimeout(ctx context.Context, d time.Duration, cause error) (context.Context, context.CancelFunc) {
	if c == nil {
		return context.WithTimeoutCause(ctx, d, cause)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	return context.WithValue(ctx, c, timeout{c.after(d), func() { cancel(cause) }}), func() { cancel(nil) }
}

// Drain runs the clock out, so that goroutines that are still asleep can end.
func (c *Clock) Drain() { c.sleepUntil(math.MaxInt64) }

func (c *Clock) after(d time.Duration) time.Duration {
	now := c.Elapsed()
	return now + min(max(d, 0), math.MaxInt64-now)
}

func (c *Clock) sleepUntil(at time.Duration) {
	turn := make(chan struct{}, 1)
	c.mu.Lock()
	c.set++
	heap.Push(&c.alarms, alarm{at, c.set, turn})
	c.pass()
	c.mu.Unlock()
	<-turn
}

// admit queues a goroutine for its turn.
func (c *Clock) admit(turn chan struct{}) {
	if c.ready = append(c.ready, turn); c.idle {
		c.pass()
	}
}

// pass ends the current turn.
func (c *Clock) pass() {
	c.idle = false
	switch {
	case len(c.ready) > 0:
		c.ready[0] <- struct{}{}
		c.ready = c.ready[1:]
	case len(c.alarms) > 0:
		next := heap.Pop(&c.alarms).(alarm)
		c.now = next.at
		next.turn <- struct{}{}
	default:
		c.idle = true
	}
}

type alarm struct {
	at    time.Duration
	order int // breaks ties
	turn  chan struct{}
}

// alarms is a heap, with the earliest on top.
type alarms []alarm

func (a alarms) Len() int      { return len(a) }
func (a alarms) Swap(i, j int) { a[i], a[j] = a[j], a[i] }
func (a *alarms) Push(x any)   { *a = append(*a, x.(alarm)) }

func (a alarms) Less(i, j int) bool {
	return a[i].at < a[j].at || a[i].at == a[j].at && a[i].order < a[j].order
}

func (a *alarms) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}
