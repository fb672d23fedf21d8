package web

import (
	"context"
	"sync"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

// A tracker keeps up with one launch, and reads its history again only when that has grown.
type tracker struct {
	mu     sync.Mutex
	record *launch.Record // which a refresh changes, so pages get only a snapshot
	latest *snapshot
}

// snapshot returns what is known of a launch now.
func (s *site) snapshot(ctx context.Context, id string) (*snapshot, error) {
	t, err := s.trackers.get(ctx, id, func(ctx context.Context) (*tracker, error) {
		record, err := s.read(ctx, id)
		return &tracker{record: record}, err
	})
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.record.Open() {
		record, err := s.client.Cluster.Refresh(ctx, t.record)
		if err != nil {
			return nil, err
		}
		t.record, t.latest = record, nil
	}
	if t.latest == nil {
		t.latest = snapshotOf(t.record, time.Now())
	}
	return t.latest, nil
}

// read returns a record that no other request shares.
func (s *site) read(ctx context.Context, id string) (*launch.Record, error) {
	if id == launch.Last { // which would name another launch by the time of a click
		return nil, errNoPage
	}
	run, err := s.client.Cluster.Find(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.client.Cluster.Read(ctx, run)
}
