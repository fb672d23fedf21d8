package journal

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/run/engine"
)

// Rehearse replays the finished part of a run, unseen and without changing a host, and
// fails if that part has changed. Each host halts after its finished tasks, and nothing
// is written. O must have a World. Afterwards p is fit for the run that resumes.
func (r *Resumption) Rehearse(ctx context.Context, p *project.Project, books []*playbook.Playbook, o engine.Options) error {
	if r.Gap && r.past.rollouts[r.past.plays].remembers() {
		return problem.New("cannot resume: a part of the journal is missing, so the strategy cannot tell what it has done to its hosts, or undone").Fix(anew)
	}
	// A replayed lookup or prompt does not say again that its answer is a secret.
	for _, text := range r.secrets {
		p.Reader.Secrets().Add(text)
	}
	w := newWriter(r.ID, nil, Options{Secrets: p.Reader.Secrets()})
	w.past, w.rehearsal, r.rehearsal = r.past, true, w
	linear, _ := p.Plugins.Strategy("linear")
	o.World, o.Events = rehearsal{w.Record(o.World), w, linear}, nil

	version := p.Inventory.Version()
	code, fault := engine.Run(ctx, p, books, o)
	if code == engine.ExitInterrupted {
		return context.Canceled
	}
	// The run itself will meet a fault after the finished part again, and report it in its place.
	if unmet := w.unmet(); unmet != nil {
		return cmp.Or(r.past.difference, fault, unmet)
	}
	if err := r.past.difference; err != nil || p.Inventory.Version() == version {
		return err
	}
	return p.ResetInventory(ctx)
}

// A rehearsal is the world of [Resumption.Rehearse].
type rehearsal struct {
	engine.World
	w      *Writer
	linear *hostfuncs.Strategy
}

func (rehearsal) Sleep(ctx context.Context, _ time.Duration) error { return context.Cause(ctx) }

// Strategy passes over the play's own, which could ask, wait, send requests, or stop
// short of finished tasks.
func (r rehearsal) Strategy(engine.Strategy) engine.Strategy {
	return engine.Strategy{Plugin: r.linear}
}

// Recall gives that strategy nothing of the other's.
func (rehearsal) Recall() engine.Memory { return engine.Memory{} }

func (r rehearsal) HostVars(own lang.Scope, host *vars.Host, all engine.Hosts) lang.Scope {
	own = r.World.HostVars(own, host, all)
	if _, absent := r.w.absent.Load(host.Name); absent {
		return &absentScope{own, host, all}
	}
	return own
}

// An absentScope holds the variables of a host that had failed. It is yet to get what the
// others have got since, so a finished task that looks for one of those would not do the
// same again.
type absentScope struct {
	lang.Scope
	host *vars.Host
	all  engine.Hosts
}

func (s *absentScope) Lookup(name string) (any, bool) {
	if !s.host.Acquired(name) && s.all.Acquired(name) {
		return lang.Deferred(func() (any, error) { return nil, errors.New("the host has yet to get " + name) }), true
	}
	return s.Scope.Lookup(name)
}

// unmet returns, after a rehearsal, an error for a finished task that its host did not
// come to again.
func (w *Writer) unmet() error {
	var first *past
	note := func(p *past) {
		if p.finished() && (first == nil || p.end < first.end) {
			first = p
		}
	}
	for _, t := range w.tracks {
		note(t.next())
	}
	for _, p := range w.past.tasks {
		if p.key.play > w.play { // its host may be in no other play
			note(p)
		}
	}
	if first == nil || w.past.blind.Load() {
		return nil
	}
	return problem.New("cannot resume: %s had finished %q (%s), which it does not come to now", first.host, first.task.Name, first.task.Place).Fix(putBack)
}
