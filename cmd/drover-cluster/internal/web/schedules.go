package web

import (
	"context"
	"net/http"
	"strings"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
)

const driftsShown = 100

type schedulesPage struct {
	View      view
	Schedules []client.Schedule
	Drifts    []client.Drift
	Window    window
	Trouble   *trouble // with the drift, which does not hide the schedules
}

func (s *site) schedules(r *http.Request) (_ reply, err error) {
	p := schedulesPage{View: viewOf(r)}
	if p.Schedules, err = client.Schedules(r.Context(), s.client.Cluster); err != nil {
		return nil, err
	}
	all, err := s.drifts.get(r.Context(), struct{}{}, func(ctx context.Context) ([]client.Drift, error) {
		return client.Drifts(ctx, s.client.Cluster)
	})
	p.Trouble = explain(err)
	sought := strings.ToLower(strings.TrimSpace(p.View.Query.Get("q")))
	for _, d := range all {
		if containsFold(d.Host, sought) || containsFold(d.Job, sought) {
			p.Drifts = append(p.Drifts, d)
		}
	}
	p.Drifts, p.Window = windowOf(p.View, p.Drifts, driftsShown, false)
	return page{Template: "schedules", Title: "Schedules", Section: "schedules", Refresh: seldom, Data: p}, nil
}
