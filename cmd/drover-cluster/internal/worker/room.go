package worker

import (
	"context"
	"sync"
	"time"

	sdk "go.temporal.io/sdk/worker"
)

const (
	// hostsPerProcess is the memory of a slice's process, counted in hosts.
	hostsPerProcess = 250
	// deference is the head start that a busy worker gives idle ones.
	deference = 200 * time.Millisecond
)

// A room counts the hosts of a worker's slices against its capacity. As Temporal's
// slot supplier it asks for one slice at a time, and only while another like the
// last would fit. A slice that is larger than the capacity runs alone.
type room struct {
	capacity, machine int

	mu            sync.Mutex
	changed       chan struct{} // closed and replaced at each change
	hosts, slices int
	last          int
	asking        *sdk.SlotPermit // out for a slice that has not been counted yet
}

func newRoom(capacity, machine int) *room {
	return &room{capacity: capacity, machine: max(machine, capacity), changed: make(chan struct{})}
}

func (r *room) fits(hosts int) bool {
	return r.slices == 0 || r.hosts+hosts <= r.capacity && r.hosts+hosts+r.slices*hostsPerProcess <= r.machine
}

// when makes a change as soon as it can be made.
func (r *room) when(ctx context.Context, change func() bool) error {
	for {
		r.mu.Lock()
		made, changed := change(), r.changed
		if made {
			close(r.changed)
			r.changed = make(chan struct{})
		}
		r.mu.Unlock()
		if made {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (r *room) now(change func()) {
	_ = r.when(context.Background(), func() bool { change(); return true }) // it need not wait
}

// enter waits until a slice fits, and returns the way out.
func (r *room) enter(ctx context.Context, hosts int) (leave func(), err error) {
	err = r.when(ctx, func() bool {
		if !r.fits(hosts) {
			return false
		}
		r.hosts, r.slices, r.last, r.asking = r.hosts+hosts, r.slices+1, hosts, nil
		return true
	})
	return func() { r.now(func() { r.hosts, r.slices = r.hosts-hosts, r.slices-1 }) }, err
}

func (r *room) inUse() (hosts, slices int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.hosts, r.slices
}

func (r *room) ReserveSlot(ctx context.Context, _ sdk.SlotReservationInfo) (*sdk.SlotPermit, error) {
	permit, busy := new(sdk.SlotPermit), false
	err := r.when(ctx, func() bool {
		if r.asking != nil || !r.fits(r.last) {
			return false
		}
		r.asking, busy = permit, r.slices > 0
		return true
	})
	if err == nil && busy {
		err = sleep(ctx, deference) // only a worker that is stopping ends ctx
	}
	return permit, err
}

func (r *room) ReleaseSlot(info sdk.SlotReleaseInfo) {
	r.now(func() {
		if r.asking == info.Permit() {
			r.asking = nil
		}
	})
}

func (*room) TryReserveSlot(sdk.SlotReservationInfo) *sdk.SlotPermit { return nil }
func (*room) MarkSlotUsed(sdk.SlotMarkUsedInfo)                      {}
func (*room) MaxSlots() int                                          { return 0 }
