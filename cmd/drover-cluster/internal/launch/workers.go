package launch

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	enums "go.temporal.io/api/enums/v1"
)

// A Worker is one that Temporal has heard from in the last five minutes.
type Worker struct {
	Name     string
	Capacity int // in hosts
	LastPoll time.Time
}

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
	queue, err := c.Temporal.DescribeTaskQueue(ctx, c.Queue, enums.TASK_QUEUE_TYPE_ACTIVITY)
	for _, poller := range queue.GetPollers() {
		w := workerOf(poller.GetIdentity())
		w.LastPoll = poller.GetLastAccessTime().AsTime()
		workers = append(workers, w)
	}
	slices.SortFunc(workers, func(a, b Worker) int { return strings.Compare(a.Name, b.Name) })
	return workers, err
}
