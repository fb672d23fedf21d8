package strategy

import "container/heap"

// A stop is a step, and the hosts that are parked there.
type stop struct {
	step  string
	hosts []int
}

// stops gives the stops back from the lowest. Hosts mostly move together, but where each
// includes something of its own there are as many stops as hosts.
type stops struct {
	order  stopHeap
	byStep map[string]*stop
	latest *stop // where the last host parked, and most likely the next will
}

func (s *stops) park(host int, step []byte) {
	if s.latest == nil || s.latest.step != string(step) {
		s.latest = s.byStep[string(step)]
	}
	if s.latest == nil {
		if s.byStep == nil {
			s.byStep = map[string]*stop{}
		}
		s.latest = &stop{step: string(step)}
		s.byStep[s.latest.step] = s.latest
		heap.Push(&s.order, s.latest)
	}
	s.latest.hosts = append(s.latest.hosts, host)
}

// lowest is nil if no host is parked.
func (s *stops) lowest() *stop {
	if len(s.order) == 0 {
		return nil
	}
	return s.order[0]
}

// take removes the lowest stop, and returns its hosts.
func (s *stops) take() []int {
	taken := s.lowest()
	heap.Pop(&s.order)
	delete(s.byStep, taken.step)
	s.latest = nil
	return taken.hosts
}

type stopHeap []*stop

func (h stopHeap) Len() int           { return len(h) }
func (h stopHeap) Less(i, j int) bool { return h[i].step < h[j].step }
func (h stopHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *stopHeap) Push(s any)        { added, _ := s.(*stop); *h = append(*h, added) }

func (h *stopHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
