package web

import (
	"bytes"
	"cmp"
	"context"
	"net/http"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/notice"
)

// notesShown keeps 500 slices with 20 warnings each from filling a page.
const notesShown = 10

// A tab fills the lower part of a launch's page. It reports whether that is still changing.
type tab func(context.Context, view, *snapshot) (data any, changing bool, err error)

type launchPage struct {
	*snapshot
	rights
	View        view
	Tab         string
	Data        any
	Undelivered []string // notices
	TabTrouble  *trouble // which does not hide the rest
}

// FirstNotes returns those that every tab shows. The tab of slices has them all.
func (p launchPage) FirstNotes() []note { return p.Notes[:min(len(p.Notes), notesShown)] }

func (s *site) tab(name string, fill tab) handler {
	return func(r *http.Request) (reply, error) {
		l, err := s.snapshot(r.Context(), r.PathValue("id"))
		if err != nil {
			return nil, err
		}
		data, changing, err := fill(r.Context(), viewOf(r), l)
		t := explain(err)
		p := page{Template: "launch", Title: cmp.Or(l.Job, l.ID) + ": " + l.Result, Section: "launches", Data: launchPage{l, s.rightsTo(r.Context(), l), viewOf(r), name, data, s.undeliveredOf(r.Context(), l), t}}
		switch {
		case t == nil && (l.Open || changing):
			p.Refresh = often
		case l.Open || t.passing():
			p.Refresh = seldom
		}
		return p, nil
	}
}

func (s *site) undeliveredOf(ctx context.Context, l *snapshot) []string {
	if !l.notifies {
		return nil
	}
	lines, err := s.undelivered.get(ctx, l.run, func(ctx context.Context) ([]string, error) {
		return notice.Undelivered(ctx, s.client.Cluster, l.run)
	})
	if err != nil {
		return []string{err.Error()}
	}
	return lines
}

func (s *site) cancel(r *http.Request) (reply, error) {
	record, err := s.read(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return redirect("/launches/" + record.ID), s.client.Cancel(r.Context(), record, r.PostForm.Has("kill"))
}

func (s *site) report(r *http.Request) (reply, error) {
	record, err := s.read(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	var report bytes.Buffer
	err = s.client.Report(r.Context(), record, &report)
	return download(report.Bytes()), err
}
