package web

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

const (
	launchesShown = 25
	// deepest is how far back the history can be paged.
	deepest = 100_000
)

type historyPage struct {
	Launches       []summary
	Newer, Earlier string
}

func (s *site) history(r *http.Request) (reply, error) {
	v := viewOf(r)
	from, _ := strconv.Atoi(v.Query.Get("from")) // or else from the newest
	from = min(max(from, 0), deepest)
	runs, err := s.client.Cluster.Latest(r.Context(), from+launchesShown+1, false)
	if err != nil {
		return nil, err
	}
	var p historyPage
	if from > 0 {
		p.Newer = v.With("from", strconv.Itoa(max(0, from-launchesShown)))
	}
	if runs = runs[min(from, len(runs)):]; len(runs) > launchesShown {
		runs, p.Earlier = runs[:launchesShown], v.With("from", strconv.Itoa(from+launchesShown))
	}
	p.Launches = make([]summary, len(runs))
	var reading errgroup.Group
	reading.SetLimit(4)
	for i, run := range runs {
		reading.Go(func() error {
			p.Launches[i] = s.summaryOf(r.Context(), run)
			return r.Context().Err()
		})
	}
	return page{Template: "history", Title: "History", Section: "launches", Refresh: seldom, Data: p}, reading.Wait()
}

// summaryOf tells of a launch that cannot be read in its own line, so that it hides no other.
func (s *site) summaryOf(ctx context.Context, run launch.Run) summary {
	if closed, ok := s.summaries.Get(run); ok {
		return closed
	}
	record, err := s.client.Cluster.Refresh(ctx, &launch.Record{Run: run})
	if err != nil {
		return summary{ID: run.ID, Unreadable: err.Error()}
	}
	line := snapshotOf(record, time.Now()).summary
	if !line.Open {
		s.summaries.Add(run, line)
	}
	return line
}
