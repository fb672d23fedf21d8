package launch

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/client"
)

// A Worker is one that Temporal has heard from in the last five minutes.
type Worker struct {
	Name     string
	Capacity int // in hosts
	LastPoll time.Time
}

// Gone reports whether the worker has stopped polling. A poll lasts a minute.
func (w Worker) Gone() bool { return time.Since(w.LastPoll) > 75*time.Second }

const identityForm = "%s capacity=%d"

// Identity returns what the worker calls itself to Temporal.
func (w Worker) Identity() string { return fmt.Sprintf(identityForm, w.Name, w.Capacity) }

func workerOf(identity string) (w Worker) {
	if _, err := fmt.Sscanf(identity, identityForm, &w.Name, &w.Capacity); err != nil {
		return Worker{Name: identity}
	}
	return w
}

// Workers returns the cluster's workers, by name.
func (c *Cluster) Workers(ctx context.Context) (workers []Worker, err error) {
	// The plain call asks only one of the queue's partitions, and so misses workers.
	queue, err := c.Temporal.DescribeTaskQueueEnhanced(ctx, client.DescribeTaskQueueEnhancedOptions{
		TaskQueue: c.Queue, TaskQueueTypes: []client.TaskQueueType{client.TaskQueueTypeActivity}, ReportPollers: true,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list the workers: %w", err)
	}
	for _, poller := range queue.VersionsInfo[""].TypesInfo[client.TaskQueueTypeActivity].Pollers {
		w := workerOf(poller.Identity)
		w.LastPoll = poller.LastAccessTime
		workers = append(workers, w)
	}
	slices.SortFunc(workers, func(a, b Worker) int { return strings.Compare(a.Name, b.Name) })
	return workers, nil
}

// A Load is a worker, and the slices that it has now.
type Load struct {
	Worker
	InUse  int // the hosts of its Slices
	Slices []Taken
}

// A Taken is a slice that a worker has.
type Taken struct {
	Launch, Job string
	Slice, Of   int
	Hosts       int
}

func (t Taken) String() string { return fmt.Sprintf("%s %d/%d", t.Launch, t.Slice, t.Of) }

// Loads returns the cluster's workers, by name, with their capacity in use.
func (c *Cluster) Loads(ctx context.Context) ([]Load, error) {
	workers, err := c.Workers(ctx)
	if err != nil {
		return nil, err
	}
	taken, err := c.taken(ctx)
	if err != nil {
		return nil, err
	}
	loads := make([]Load, len(workers))
	for i, w := range workers {
		loads[i].Worker = w
		// One that was restarted with another capacity is listed twice for a while.
		if slices.ContainsFunc(workers, func(other Worker) bool { return other.Name == w.Name && other.LastPoll.After(w.LastPoll) }) {
			continue
		}
		loads[i].Slices = taken[w.Name]
		for _, t := range taken[w.Name] {
			loads[i].InUse += t.Hosts
		}
	}
	return loads, nil
}

// taken returns the slices that each worker has, those of the oldest launch first.
func (c *Cluster) taken(ctx context.Context) (map[string][]Taken, error) {
	runs, err := c.Latest(ctx, math.MaxInt, true)
	if err != nil {
		return nil, err
	}
	taken := map[string][]Taken{}
	for _, run := range slices.Backward(runs) {
		r, err := c.Refresh(ctx, &Record{Run: run})
		if err != nil {
			return nil, err
		}
		o, err := r.Signed.Read()
		if err != nil || o.Launch == nil { // it will be refused
			continue
		}
		for _, a := range r.Attempts {
			if a.Fate == "" && a.Worker != "" {
				taken[a.Worker] = append(taken[a.Worker], Taken{r.ID, o.Launch.Job, a.Slice, r.Pin().Slices, len(r.HostsOf(a.Slice))})
			}
		}
	}
	return taken, nil
}
