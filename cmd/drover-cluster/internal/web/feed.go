package web

import (
	"context"
	"errors"
	"iter"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/internal/problem"
)

const (
	feedsKept = 8
	// A feed that no page has used for feedIdle is dropped.
	feedIdle = 2 * time.Minute
	// maxFeed bounds a feed's memory, in which an entry takes entryCost beside its text.
	maxFeed   = 256 << 20
	entryCost = 200
)

var errFeedFull = problem.New("the console holds only the first %d MB of a launch's logs", maxFeed>>20).Fix("read the rest with: drover-cluster logs")

// An entry is one of the logs', with its place in the feed. It never changes.
type entry struct {
	client.Entry
	N int
}

// A feed reads one launch's logs once, in the background, for all the pages that show them.
type feed struct {
	stop  context.CancelFunc
	idle  *time.Timer
	ended chan struct{}

	mu      sync.Mutex
	entries []*entry
	latest  map[string]*entry // results, by host
	err     error
	endedAt time.Time
}

func (f *feed) fill(logs iter.Seq2[client.Entry, error]) error {
	size := 0
	for e, err := range logs {
		if size += entryCost + len(e.Text); size > maxFeed {
			return errFeedFull
		} else if err != nil {
			return err
		}
		f.mu.Lock()
		f.entries, f.err = append(f.entries, &entry{e, len(f.entries)}), nil
		if e.Status != "" {
			f.latest[e.Host] = f.entries[len(f.entries)-1]
		}
		f.mu.Unlock()
	}
	return nil
}

func (f *feed) end(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.err, f.endedAt = err, time.Now()
	close(f.ended)
}

// read returns the entries so far, and whether more may come.
func (f *feed) read() (_ []*entry, more bool, _ error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.entries, f.endedAt.IsZero(), f.err
}

func (f *feed) latestOn(host string) *entry {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.latest[host]
}

// failure returns the error that ended the feed a while ago, if another try may do better.
func (f *feed) failure() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	wait := time.Minute
	if explain(f.err).passing() {
		wait = seldom
	}
	if f.endedAt.IsZero() || time.Since(f.endedAt) < wait || errors.Is(f.err, errFeedFull) {
		return nil
	}
	return f.err
}

type feeds struct {
	mu   sync.Mutex
	kept *simplelru.LRU[string, *feed]
}

func newFeeds() *feeds {
	kept, _ := simplelru.NewLRU(feedsKept, func(_ string, f *feed) { // it refuses only a size below 1
		f.stop()
		f.idle.Stop()
	})
	return &feeds{kept: kept}
}

// feedOf returns a launch's feed, and starts one if there is none or it has failed.
func (s *site) feedOf(id string) *feed {
	s.feeds.mu.Lock()
	defer s.feeds.mu.Unlock()
	var failure error
	if f, ok := s.feeds.kept.Get(id); ok {
		if failure = f.failure(); failure == nil {
			f.idle.Reset(feedIdle)
			return f
		}
		s.feeds.kept.Remove(id)
	}
	ctx, stop := context.WithCancel(s.life)
	f := &feed{stop: stop, ended: make(chan struct{}), latest: map[string]*entry{}, err: failure} // which stands until it does better
	f.idle = time.AfterFunc(feedIdle, func() {
		s.feeds.mu.Lock()
		defer s.feeds.mu.Unlock()
		if kept, _ := s.feeds.kept.Peek(id); kept == f {
			s.feeds.kept.Remove(id)
		}
	})
	s.feeds.kept.Add(id, f)
	go func() {
		record, err := s.read(ctx, id)
		if err == nil {
			err = f.fill(s.client.Logs(ctx, record, true))
		}
		f.end(err)
	}()
	return f
}
