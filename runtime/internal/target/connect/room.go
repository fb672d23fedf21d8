package connect

import (
	"container/list"
	"context"
	"sync"

	"github.com/drover-run/drover/runtime/internal/base/capacity"
)

// A room keeps a pool's sessions within the limit on open files. When those run
// short it closes the sessions that have been idle longest, and if none is idle, a
// new one waits.
//
// What a session holds open differs by connection, so the files are counted. That
// takes time, so each count gives credit for as many new sessions as surely fit.
type room struct {
	spare func() int    // files that may still be opened
	door  chan struct{} // held by the one who is entering
	freed chan struct{} // signalled when a link comes to rest

	mu      sync.Mutex
	idle    list.List // of *link, the longest idle first
	busy    int       // links in use
	opening int       // of those, the ones whose files may not all be open yet
	waiting int       // and the ones that have yet to enter
	credit  int
}

func newRoom(spare func() int) *room {
	return &room{spare: spare, door: make(chan struct{}, 1), freed: make(chan struct{}, 1)}
}

// hold keeps a link from being closed until release is called.
func (r *room) hold(l *link) (release func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if l.users++; l.users == 1 {
		r.busy++
	}
	if l.idle != nil {
		r.idle.Remove(l.idle)
		l.idle = nil
	}
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if l.users--; l.users == 0 {
			r.busy--
			l.idle = r.idle.PushBack(l)
			r.signal()
		}
	}
}

func (r *room) signal() {
	select {
	case r.freed <- struct{}{}:
	default:
	}
}

// enter returns when there are files for one more session, whose link is held. Call
// settle after its first use, by when it has opened them.
func (r *room) enter(ctx context.Context) (settle func(), err error) {
	r.adjust(&r.waiting, 1)
	defer r.adjust(&r.waiting, -1)
	select {
	case r.door <- struct{}{}:
		defer func() { <-r.door }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	for !r.admit() {
		if r.closeIdle() {
			continue
		}
		select {
		case <-r.freed:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return func() { r.adjust(&r.opening, -1) }, nil
}

func (r *room) adjust(count *int, by int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*count += by
	r.signal()
}

// admit lets a session in if it fits, or if there is none to close or to wait for.
func (r *room) admit() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.credit <= 0 {
		r.credit = r.spare()/capacity.FilesPerHost - r.opening
	}
	if r.credit <= 0 && (r.idle.Len() > 0 || r.busy > r.waiting) {
		return false
	}
	r.credit--
	r.opening++
	return true
}

// closeIdle closes a part of the idle sessions, enough to make the next count worth
// its time. It reports whether there were any.
func (r *room) closeIdle() bool {
	var closing sync.WaitGroup
	defer closing.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.idle.Len() == 0 {
		return false
	}
	for range 1 + r.idle.Len()/16 {
		l := r.idle.Remove(r.idle.Front()).(*link)
		l.mu.Lock() // nobody holds that for long without holding the link
		if l.session != nil {
			session := l.session
			closing.Go(func() { session.Close() })
		}
		l.session, l.idle = nil, nil
		l.mu.Unlock()
	}
	return true
}
