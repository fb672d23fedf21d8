package client

import (
	"context"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

// A Schedule is one that Temporal has for the cluster.
type Schedule struct {
	Name     string    `json:"name"`
	Job      string    `json:"job"`
	Cron     string    `json:"cron"`
	TimeZone string    `json:"time_zone"`
	Plan     bool      `json:"plan"` // it makes a plan, and so watches for drift
	Check    bool      `json:"check"`
	Paused   bool      `json:"paused"`
	Next     time.Time `json:"next,omitzero"`
	Last     string    `json:"last,omitempty"`    // the ID of its latest launch
	Skipped  string    `json:"skipped,omitempty"` // why its latest time has launched nothing
}

// Schedules returns the cluster's schedules, by name.
func Schedules(ctx context.Context, c *launch.Cluster) (schedules []Schedule, err error) {
	names, err := c.ScheduleNames(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		s, err := c.ScheduleState(ctx, name)
		if err != nil {
			return nil, err
		}
		if s != nil {
			schedules = append(schedules, Schedule{name, s.Job, s.Cron, s.TimeZone, s.Plan, s.Check, s.Paused, s.Next, s.Last, s.Skipped})
		}
	}
	return schedules, nil
}
