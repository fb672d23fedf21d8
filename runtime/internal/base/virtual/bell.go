package virtual

// A Bell wakes one goroutine. Any goroutine may ring it, on the clock or not.
type Bell struct {
	clock *Clock
	wake  chan struct{}
	// The clock's lock guards these.
	rung, awaited bool
}

// Bell returns a new bell.
func (c *Clock) Bell() *Bell { return &Bell{clock: c, wake: make(chan struct{}, 1)} }

// Ring ends the current Wait, or else the next. It never blocks.
func (b *Bell) Ring() {
	c := b.clock
	if c == nil {
		select {
		case b.wake <- struct{}{}:
		default:
		}
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if b.awaited {
		b.awaited = false
		c.admit(b.wake)
	} else {
		b.rung = true
	}
}

// Rung is a [Bell.Wait] that reports false rather than block.
func (b *Bell) Rung() bool {
	if b.clock == nil {
		select {
		case <-b.wake:
			return true
		default:
			return false
		}
	}
	b.clock.mu.Lock()
	defer b.clock.mu.Unlock()
	rung := b.rung
	b.rung = false
	return rung
}

// Wait blocks until the bell has been rung since the last Wait.
func (b *Bell) Wait() {
	if c := b.clock; c != nil {
		c.mu.Lock()
		if b.rung {
			b.rung = false
			c.mu.Unlock()
			return
		}
		b.awaited = true
		c.pass()
		c.mu.Unlock()
	}
	<-b.wake
}
