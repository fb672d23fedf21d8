package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/config"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/store"
	"github.com/drover-run/drover/internal/problem"
)

// maxPlan bounds a slice's plan, which workers and callers hold in memory.
const maxPlan = 256 << 20

// storePatience is how long to wait for a Temporal that takes no page.
func storePatience(a *warrant) time.Duration { return max(a.file.HeartbeatTimeout/2, 10*time.Second) }

// create begins a stream for all who may read a launch.
func (w *worker) create(ctx context.Context, a *warrant, name string) (*store.Writer, error) {
	pin := a.record.Pin()
	key, err := launchKey(a.file, a.record.ID, a.asked.Job, pin.Inventory)
	if err != nil && !errors.Is(err, config.ErrNoKey) {
		return nil, w.unreadable(err)
	}
	return store.Create(ctx, w.cluster, store.Options{
		Launch: a.record.Run, Name: name, Readers: a.file.Readers(a.User, a.asked.Job, pin.Inventory), LaunchKey: key,
		// Temporal Cloud counts each page against the same rate as the heartbeats.
		Every: max(time.Second, time.Duration(pin.Slices)*time.Second/50),
	})
}

func launchKey(file *config.File, id, job, inventory string) (store.LaunchKey, error) {
	key, err := file.WorkersKey()
	if err != nil {
		return nil, err
	}
	return store.DeriveLaunchKey(key.Private, id, job, inventory)
}

// storePlan seals a slice's plan for those who may read the launch, and for the workers.
func (w *worker) storePlan(ctx context.Context, a *warrant, slice int, file []byte) (digest string, err error) {
	if len(file) > maxPlan {
		return "", problem.New("the plan of slice %d is larger than %d MB", slice, maxPlan>>20).Fix("launch with more --slices")
	}
	stream, err := w.create(ctx, a, store.Plan(slice))
	if err == nil {
		stream.Add(file)
		err = stream.Close(ctx, storePatience(a))
	}
	if err != nil {
		return "", fmt.Errorf("cannot store the plan of slice %d: %w", slice, err)
	}
	return stream.Ref(), nil
}

// loadPlan returns what storePlan stored, on any worker, or an error if its digest is another.
func (w *worker) loadPlan(ctx context.Context, a *warrant, slice int, digest string) (file []byte, err error) {
	key, err := launchKey(a.file, a.record.ID, a.asked.Job, a.record.Pin().Inventory)
	if err != nil {
		return nil, err
	}
	shelf, err := store.Open(ctx, w.cluster, a.record.Run, store.Access{LaunchKey: func() (store.LaunchKey, error) { return key, nil }})
	if err == nil {
		file, err = shelf.ReadAll(ctx, store.Plan(slice), digest)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the plan of slice %d: %w", slice, err)
	}
	return file, nil
}
