package launch

import (
	"context"
	"fmt"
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
	for _, poller := range queue.VersionsInfo[""].TypesInfo[client.TaskQueueTypeActivity].Pollers {
		w := workerOf(poller.Identity)
		w.LastPoll = poller.LastAccessTime
		workers = append(workers, w)
	}
	slices.SortFunc(workers, func(a, b Worker) int { return strings.Compare(a.Name, b.Name) })
	return workers, err
}
