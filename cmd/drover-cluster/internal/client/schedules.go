package client

import (
	"context"
	"errors"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

// A Schedule is one that Temporal has for the cluster.
type Schedule struct {
	Name, Job      string
	Cron, TimeZone string
	Plan           bool // it makes a plan, and so watches for drift
	Paused         bool
	Next           time.Time
	Last           string // the ID of its latest launch, or ""
}

// Schedules returns the cluster's schedules, by name.
func Schedules(ctx context.Context, c *launch.Cluster) ([]Schedule, error) {
	return nil, errors.ErrUnsupported
}

// A Drift is a host that its job's latest plan would change.
type Drift struct {
	Job, Host string
	Since     time.Time // of the first plan in the unbroken row that has found so
	AtLeast   bool      // the history reaches no further back
	Launch    string    // the ID of the latest
}

// Drifts returns the hosts that have drifted, by job and host.
func Drifts(ctx context.Context, c *launch.Cluster) ([]Drift, error) {
	return nil, errors.ErrUnsupported
}
