package connect

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/drover-run/drover/runtime/internal/base/capacity"
	"github.com/drover-run/drover/transport"
)

// files stands for a process whose sessions each hold the most files that one may.
type files struct {
	limit, open, logins atomic.Int64
}

type filedSession struct {
	transport.Session
	files  *files
	closed atomic.Bool
}

func (s *filedSession) Close() error {
	s.closed.Store(true)
	s.files.open.Add(-capacity.FilesPerHost)
	return nil
}

func (s *filedSession) Do(context.Context, *transport.Become, ...transport.Op) error {
	if s.closed.Load() {
		return errors.New("the session was closed while it was in use")
	}
	return nil
}

func (f *files) targets(n int) []*target {
	r := newRoom(func() int { return int(f.limit.Load() - f.open.Load()) })
	targets := make([]*target, n)
	for i := range targets {
		targets[i] = &target{link: &link{room: r, connect: func(context.Context) (transport.Session, error) {
			if f.logins.Add(1); f.open.Add(capacity.FilesPerHost) > max(f.limit.Load(), capacity.FilesPerHost) {
				return nil, errors.New("too many open files")
			}
			return &filedSession{files: f}, nil
		}}}
	}
	return targets
}

func TestSessionsStayWithinTheLimitOnFiles(t *testing.T) {
	t.Parallel()
	const hosts, tasks = 200, 5
	for _, sessions := range []int64{0, 1, 7, hosts} {
		var f files
		f.limit.Store(sessions * capacity.FilesPerHost)
		var all sync.WaitGroup
		for _, target := range f.targets(hosts) {
			for range tasks {
				all.Go(func() {
					if err := target.Do(t.Context()); err != nil {
						t.Errorf("with room for %d: %v", sessions, err)
					}
				})
			}
		}
		if all.Wait(); sessions == hosts && f.logins.Load() != hosts {
			t.Errorf("%d hosts that all fit logged in %d times", hosts, f.logins.Load())
		}
	}
}

func TestWaitingForFilesEndsWithItsContext(t *testing.T) {
	t.Parallel()
	var f files
	f.limit.Store(capacity.FilesPerHost)
	targets := f.targets(2)
	_, done, err := targets[0].use(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := targets[1].Do(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want it cancelled", err)
	}
	done()
	if err := targets[1].Do(t.Context()); err != nil {
		t.Error(err)
	}
}
