package connect

import (
	"container/list"
	"context"
	"sync"

	"github.com/drover-run/drover/transport"
)

// A link is a session that its plugin opens at the first use, and again after its
// room has closed it.
type link struct {
	connect func(context.Context) (transport.Session, error)
	room    *room

	mu      sync.Mutex
	session transport.Session

	// These are under the room's lock.
	users int
	idle  *list.Element
}

// use returns the session, which stays open until done is called.
func (l *link) use(ctx context.Context) (session transport.Session, done func(), err error) {
	release := l.room.hold(l)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.session != nil {
		return l.session, release, nil
	}
	settle, err := l.room.enter(ctx)
	if err != nil {
		release()
		return nil, nil, err
	}
	done = func() {
		settle()
		release() // last, as the room may then wait for the link's lock while it holds its own
	}
	if session, err = l.connect(ctx); err != nil {
		done()
		return nil, nil, err
	}
	l.session = session
	return session, done, nil
}

func (l *link) opened() transport.Session {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.session
}

func (l *link) close() {
	if session := l.opened(); session != nil {
		session.Close()
	}
}
