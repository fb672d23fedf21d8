package sched

// A Throttle limits how many hosts run one task at once. The zero Throttle is no
// limit.
type Throttle struct {
	Task  any // any comparable identity
	Limit int
}

// forks admits hosts first come, first served, within the number of forks and
// each task's throttle. The batch's lock guards it.
type forks struct {
	limit, busy int
	peak        int
	queue       []*Host // past their throttle, waiting for a fork
	gates       map[any]*gate
}

// A gate is one throttle's state, for as long as a host is at it.
type gate struct {
	inside int
	queue  []*Host
}

func newForks(limit int) forks { return forks{limit: limit, gates: map[any]*gate{}} }

func (f *forks) contended() bool { return len(f.queue) > 0 }

// request signals h once it has passed its throttle and holds a fork.
func (f *forks) request(h *Host) {
	h.become(Queued)
	if h.at.Throttle.Limit > 0 {
		g := f.gates[h.at.Throttle.Task]
		if g == nil {
			g = &gate{}
			f.gates[h.at.Throttle.Task] = g
		}
		if g.inside >= h.at.Throttle.Limit {
			g.queue = append(g.queue, h)
			return
		}
		g.inside++
	}
	f.take(h)
}

// release gives back all that request gave.
func (f *forks) release(h *Host) {
	f.give()
	if h.at.Throttle.Limit <= 0 {
		return
	}
	switch g := f.gates[h.at.Throttle.Task]; {
	case len(g.queue) > 0:
		f.take(pop(&g.queue))
	case g.inside > 1:
		g.inside--
	default:
		delete(f.gates, h.at.Throttle.Task)
	}
}

func (f *forks) take(h *Host) {
	if f.busy < f.limit {
		f.busy++
		h.signal()
	} else {
		f.queue = append(f.queue, h)
		if h.Queued != nil {
			h.Queued()
		}
	}
	f.peak = max(f.peak, f.busy+len(f.queue))
}

func (f *forks) give() {
	if f.contended() {
		pop(&f.queue).signal()
	} else {
		f.busy--
	}
}

func pop(queue *[]*Host) *Host {
	h := (*queue)[0]
	*queue = (*queue)[1:]
	return h
}
