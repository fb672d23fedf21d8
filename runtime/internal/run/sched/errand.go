package sched

// Errands does work that is no part of the play's steps. It calls walk with a new seat
// for each of hosts, and returns when every walk has. The seats share the batch's forks
// and throttles, and never wait for the strategy. A host past the batch's is another batch's.
//
// Watch stands in for [Options.Watch], and is given the seat's index. If the batch is
// closed, nothing is walked.
func (b *Batch) Errands(hosts []int, watch func(seat int, state State), walk func(*Host)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return
	}
	left, through := len(hosts), b.Clock.Bell()
	b.errands += left
	for i, host := range hosts {
		seat := &Host{batch: b, index: i, wake: b.Clock.Bell(), watch: watch, errand: true}
		b.Clock.Go(func() {
			walk(seat)
			b.mu.Lock()
			defer b.mu.Unlock()
			seat.leave()
			seat.become(b.stateOf(host))
			b.errands--
			if left--; left == 0 {
				through.Ring()
				b.notify()
			}
		})
	}
	for left > 0 {
		b.mu.Unlock()
		through.Wait()
		b.mu.Lock()
	}
}

func (b *Batch) stateOf(host int) State {
	if host < len(b.hosts) {
		return b.hosts[host].state
	}
	return Done
}
