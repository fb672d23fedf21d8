package cli

import (
	"context"

	"github.com/drover-run/drover/runtime/internal/command/inspect"
	"github.com/drover-run/drover/runtime/internal/project"
)

func (a *app) openForList(ctx context.Context) (*project.Project, error) {
	if err := a.refuseForList(); err != nil {
		return nil, err
	}
	return a.open(ctx)
}

func (a *app) listAdHoc(ctx context.Context, pattern string) error {
	p, err := a.openForList(ctx)
	if err != nil {
		return err
	}
	hosts, err := p.AdHocHosts(pattern, a.request.Limit)
	if err == nil {
		inspect.PrintHosts(a.screen, "  ", hosts)
	}
	return err
}

func (a *app) list(ctx context.Context, what inspect.Listing) error {
	p, err := a.openForList(ctx)
	if err != nil {
		return err
	}
	r := &a.request
	books, err := p.Load(ctx, r.Playbooks, r.Limit, r.StartAtTask != "" || r.Step)
	if err != nil {
		return err
	}
	return what.Print(ctx, a.screen, p, books, r.Slice)
}
