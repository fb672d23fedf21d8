package client

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.temporal.io/api/serviceerror"
	"golang.org/x/sync/errgroup"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/store"
)

const (
	followEvery = 500 * time.Millisecond
	// followPatience is how long to wait for a Temporal that does not answer.
	followPatience = time.Minute
)

// follow emits the records of an open launch until it has closed. It calls emit only from
// its own goroutine.
func (c *Client) follow(ctx context.Context, r *launch.Record, shelf *store.Shelf, emit func(Logged) bool) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	records := make(chan Logged, 1024)
	group, ctx := errgroup.WithContext(ctx)
	f := &follower{cluster: c.Cluster, shelf: shelf, group: group, tails: map[int]*tail{}, emit: func(l Logged) bool {
		select {
		case records <- l:
			return true
		case <-ctx.Done():
			return false
		}
	}}
	group.Go(func() error { return f.watch(ctx, r) })
	var err error
	go func() {
		err = group.Wait()
		close(records)
	}()
	for l := range records {
		if !emit(l) {
			return errEnough
		}
	}
	if errors.Is(err, errEnough) { // which only a cancelled ctx can cause here
		return context.Canceled
	}
	return err
}

// A follower gives each running attempt a goroutine that waits for its pages.
type follower struct {
	cluster *launch.Cluster
	shelf   *store.Shelf
	group   *errgroup.Group
	emit    func(Logged) bool
	tails   map[int]*tail // by attempt; nil for one that has been read to its end
}

// A tail reads a running attempt's log.
type tail struct {
	*logReader
	stop    context.CancelFunc
	stopped sync.WaitGroup
}

func (f *follower) watch(ctx context.Context, r *launch.Record) error {
	for heard := time.Now(); ; {
		for i := range r.Attempts {
			if err := f.attend(ctx, r, i); err != nil {
				return err
			}
		}
		if !r.Open() {
			return nil
		}
		f.cluster.Await(ctx, r.Run, followEvery)
		fresh, err := f.cluster.Refresh(ctx, r)
		_, gone := errors.AsType[*serviceerror.NotFound](err)
		switch {
		case err == nil:
			r, heard = fresh, time.Now()
		case ctx.Err() != nil:
			return ctx.Err()
		case gone || time.Since(heard) > followPatience:
			return err
		}
	}
}

// attend begins to read an attempt's log, or reads it to its end.
func (f *follower) attend(ctx context.Context, r *launch.Record, index int) error {
	a := r.Attempts[index]
	t, known := f.tails[index]
	switch {
	case a.Fate != "" && !known:
		f.tails[index] = nil
		return readLog(ctx, f.shelf, r, index, f.emit)
	case a.Fate != "" && t != nil:
		f.tails[index] = nil
		t.stop()
		t.stopped.Wait()
		return t.finish(ctx, *a)
	case a.Log != "" && !known:
		l, err := newLogReader(f.shelf, r, index, f.emit)
		if err != nil {
			return err
		}
		t = &tail{logReader: l}
		f.tails[index] = t
		ctx, t.stop = context.WithCancel(ctx)
		t.stopped.Add(1)
		f.group.Go(func() error {
			defer t.stopped.Done()
			return t.wait(ctx)
		})
	}
	return nil
}

// wait emits records as they come. It outlasts Temporal's faults, which the follower meets too.
func (t *tail) wait(ctx context.Context) error {
	for {
		err := t.read(ctx, true)
		if _, lasting := errors.AsType[store.Unreadable](err); lasting || errors.Is(err, errEnough) {
			return err
		}
		if t.pages.Complete() {
			return nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(followEvery):
		}
	}
}
