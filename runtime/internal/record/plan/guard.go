package plan

import (
	"context"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/runtime/internal/target/connect"
)

// Guard returns a world in which the playbooks may do only what is permitted.
func (p *Permits) Guard(inner engine.World, books []*playbook.Playbook) engine.World {
	return &guard{World: inner, atlas: newAtlas(books), permits: p}
}

type guard struct {
	engine.World
	*atlas
	permits *Permits
	play    int
}

func (g *guard) BeginBatch(start event.PlayStart, play *playbook.Play) {
	g.play = g.plays[play]
	g.World.BeginBatch(start, play)
}

func (g *guard) Track(ctx context.Context, host string) (context.Context, engine.Track) {
	ctx, inner := g.World.Track(ctx, host)
	whole := g.permits.Tasks[key{Play: g.play, Host: host}]
	return ctx, &guardedTrack{Track: inner, guard: g, host: host, open: whole == nil && g.permits.Strangers || whole.opens(opensRest)}
}

func (g *guard) Errand(ctx context.Context, host string) (context.Context, engine.Track) {
	ctx, inner := g.World.Errand(ctx, host)
	return ctx, &guardedTrack{Track: inner, guard: g, host: host, open: g.permits.Tasks[key{Play: g.play, Host: host}].opens(opensErrands)}
}

func (p *permit) opens(some opening) bool { return p != nil && p.Opens&some != 0 }

type guardedTrack struct {
	engine.Track
	guard   *guard
	open    bool // the plan says nothing of what is left of the play
	host    string
	notices notices
	// unplanned says that the latest handler was notified only by tasks that are known only at apply.
	unplanned bool
}

func (t *guardedTrack) permit(of *playbook.Task, once bool) *permit {
	k := key{Play: t.guard.play, Place: t.guard.place(of)}
	if !once {
		k.Host = t.host
	}
	return t.guard.permits.Tasks[k]
}

func (t *guardedTrack) Begin(s engine.Site) (task.Entry, error) {
	inner, err := t.Track.Begin(s)
	e := &guardedEntry{Entry: inner, track: t, site: s, permit: t.permit(s.Task, s.Once)}
	if e.permit == nil {
		e.permit = new(permit)
	}
	if s.Nest != nil && s.Nest.Part == engine.InHandler {
		t.unplanned = t.notices.answer(s).Grade > outside.Firm
	}
	e.open = t.open || e.permit.Any
	for n := range s.Nest.All {
		switch n.Part {
		case engine.InInclude, engine.InRepeat:
			e.open = e.open || t.permit(n.Task, false).opens(opensInside) || t.permit(n.Task, true).opens(opensInside)
		case engine.InRescue:
			e.open = e.open || t.permit(n.Task, false).opens(opensRescue)
		case engine.InHandler:
			e.open = e.open || t.unplanned
		}
	}
	return e, err
}

type guardedEntry struct {
	task.Entry
	track  *guardedTrack
	site   engine.Site
	permit *permit
	open   bool
}

func (e *guardedEntry) Act(ctx context.Context, a task.Act, perform task.Perform) (value.Dict, error) {
	if e.open || a.Task == nil || a.Task.Check || e.site.Info.Traits.Has(trait.ChangesNothing) && !a.Python ||
		e.permit.Calls != nil && e.permit.Calls[callOf(a)] {
		return e.Entry.Act(ctx, a, perform)
	}
	if a.Python || a.Async {
		return value.Dict{}, e.refuse(unforeseen(e.permit))
	}
	if err := a.Reach(); err != nil {
		return value.Dict{}, err
	}
	g := &gate{permit: e.permit}
	g.address, _ = connect.Route(a.Task.Target)
	a.Task.Plan = g
	values, err := e.Entry.Act(ctx, a, perform)
	if refused := g.refused.Load(); refused != nil {
		return value.Dict{}, e.refuse(*refused)
	}
	return values, err
}

func (e *guardedEntry) refuse(why string) error {
	return task.Refuse(problem.New("refused by plan %s: %s", e.track.guard.permits.Plan, why).Fix("make a new plan, and review it"))
}

func (e *guardedEntry) End(out *task.Outcome) error {
	if out.Notify != nil {
		var doubt outside.Doubt
		if e.open || e.permit.Loose {
			doubt.Grade = outside.Guessed
		}
		e.track.notices.give(out.Notify, doubt)
	}
	return e.Entry.End(out)
}
