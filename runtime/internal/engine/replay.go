package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/journal"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/playbook"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/task"
	"github.com/drover-run/drover/runtime/internal/world"
)

// Rehearse replays the finished part of a run, unseen and without changing a host. It
// fails if that part has changed. Afterwards p is fit for the run that resumes.
func Rehearse(ctx context.Context, p *project.Project, books []*playbook.Playbook, o Options, from *journal.Resumption) error {
	o.Journal, o.Events = from.Rehearsal(p.Reader.Secrets()), nil
	o.World = hurried{o.world()}
	version := p.Inventory.Version()
	_, fault := Run(ctx, p, books, o)
	if errors.Is(fault, errInterrupted) {
		return context.Canceled
	}
	// The run itself will meet a fault after the finished part again, and report it in its place.
	if unmet := o.Journal.Unmet(); unmet != nil {
		return cmp.Or(o.Journal.Difference(), fault, unmet)
	}
	if err := o.Journal.Difference(); err != nil || p.Inventory.Version() == version {
		return err
	}
	return p.ResetInventory(ctx)
}

// hurried is a world without waits.
type hurried struct{ world.World }

func (hurried) Sleep(ctx context.Context, _ time.Duration) error { return context.Cause(ctx) }

// rehearsed returns a host's variables as other hosts see them. In a rehearsal, a host
// that had failed is yet to get what the others have got since, so a finished task that
// looks for one of those would not do the same again.
func (r *run) rehearsed(name string, scope lang.Scope) lang.Scope {
	if !r.options.Journal.Absent(name) {
		return scope
	}
	return &absentScope{scope, r, r.host(name)}
}

type absentScope struct {
	lang.Scope
	run  *run
	host *host
}

func (s *absentScope) Lookup(name string) (any, bool) {
	if !s.host.Acquired(name) && s.run.anyAcquired(name) {
		return lang.Deferred(func() (any, error) { return nil, errors.New("the host has yet to get " + name) }), true
	}
	return s.Scope.Lookup(name)
}

func (r *run) anyAcquired(name string) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, h := range r.hosts {
		if h.Acquired(name) {
			return true
		}
	}
	return false
}

// journalSite describes a task to the journal.
func (c *cursor) journalSite(f *frame, t *playbook.Task, info *event.Task, once bool) journal.Site {
	s := journal.Site{Info: info, Name: t.Name, Digest: f.digest, Once: once, Aftermath: c.host.health() != onward}
	if once && c.track != nil {
		// Hosts share a run only inside the same item of an include.
		for _, layer := range f.params {
			s.Digest = s.Digest.With(layer)
		}
	}
	return s
}

// performer returns the host of the batch that ran a run-once task before the run was
// resumed, or "". That host should replay it, and is the one whose handlers it notifies.
func (c *cursor) performer(f *frame, t *playbook.Task) string {
	name := c.track.Performer(c.journalSite(f, t, nil, true))
	if name == "" || !slices.ContainsFunc(c.cursors, func(other *cursor) bool { return other.host.Name == name }) {
		return ""
	}
	return name
}

// obey says where the journal's verdict on a task sends the host.
func (c *cursor) obey(v journal.Verdict) flow {
	switch v {
	case journal.Go:
		return onward
	case journal.Differs:
		c.abort(c.options.Journal.Difference())
	case journal.Halt:
	}
	return ended
}

// report records the end of a task, and tells of it unless it was only replayed.
func (c *cursor) report(r *performance, rescued bool) flow {
	out := r.out
	end := journal.Ending{
		TaskDone: event.TaskDone{Result: out.Result, Looped: out.Looped, Ignored: out.Ignored, Rescued: rescued, Secret: out.Secret, Took: r.took},
		Began:    r.began, Keeps: keeps(out),
	}
	took, news, verdict := r.work.Entry.End(&end)
	if r.took = took; news {
		c.emit(end.TaskDone)
	}
	return c.obey(verdict)
}

// keeps reports whether later tasks can see what a task computed.
func keeps(out *task.Outcome) bool {
	return len(out.Update.Set)+out.Update.Facts.Len()+len(out.Delegated)+len(out.Directives) > 0 || out.Task.Action == "add_host"
}

// gathered reports whether the host's facts are cached. A resumed run gets the answer
// that the first one did, whatever that has put in the cache since.
func (c *cursor) gathered() bool {
	cached, _ := world.Input(c.ctx, "cached facts", nil, func() (any, error) { return c.host.Facts().Gathered(), nil })
	return cached == true
}
