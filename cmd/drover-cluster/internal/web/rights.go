package web

import (
	"context"
	"time"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

const (
	// rightsAge is how long a change of the user's roles may take to show in a launch's buttons.
	rightsAge = time.Minute
	// rightsWait is how long a page waits for a worker to tell them.
	rightsWait = 2 * time.Second
)

// rights say which buttons an open launch has. The workers judge each order all the same.
type rights struct{ MayAnswer, MayCancel bool }

func (s *site) rightsTo(ctx context.Context, l *snapshot) rights {
	if !l.Open {
		return rights{}
	}
	ctx, cancel := context.WithTimeout(ctx, rightsWait)
	defer cancel()
	// Whatever comes of asking, the last catalog serves until there is a newer one.
	_, _ = s.askedRights.get(ctx, struct{}{}, func(ctx context.Context) (struct{}, error) {
		if catalog, err := s.client.Jobs(ctx); err == nil || is[client.Refusal](err) {
			s.catalog.Store(&catalog)
		}
		return struct{}{}, nil
	})
	return rightsIn(s.catalog.Load(), l.summary)
}

// rightsIn offers everything while no worker has given a catalog, since an order can wait for one.
func rightsIn(catalog *order.Catalog, l summary) rights {
	if catalog == nil {
		return rights{MayAnswer: true, MayCancel: true}
	}
	// Until a launch is admitted, it may be any user's own.
	own := catalog.User != "" && (l.User == "" || l.User == catalog.User)
	job := catalog.Job(l.Job)
	if job == nil {
		return rights{MayCancel: own}
	}
	return rights{MayAnswer: job.MayAnswer, MayCancel: own || job.MayRun || l.Mode != "run"}
}
