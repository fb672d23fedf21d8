package engine

import (
	"context"
	"errors"
	"time"

	"github.com/drover-run/drover/runtime/internal/event"
	"github.com/drover-run/drover/runtime/internal/journal"
	"github.com/drover-run/drover/runtime/internal/playbook"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/task"
	"github.com/drover-run/drover/runtime/internal/world"
)

// Rehearse replays the finished part of a run, unseen and without touching a host.
// It fails if that part has changed. Afterwards p is fit for the run that resumes.
func Rehearse(ctx context.Context, p *project.Project, books []*playbook.Playbook, o Options, from *journal.Resumption) error {
	o.Journal, o.Events = from.Rehearsal(p.Reader.Secrets()), nil
	o.World = hurried{o.world()}
	version := p.Inventory.Version()
	// The run itself will meet any other fault again, and report it in its place.
	if _, err := Run(ctx, p, books, o); errors.Is(err, errInterrupted) {
		return context.Canceled
	}
	if err := o.Journal.Difference(); err != nil || p.Inventory.Version() == version {
		return err
	}
	return p.ResetInventory(ctx)
}

// hurried is a world without waits.
type hurried struct{ world.World }

func (hurried) Sleep(ctx context.Context, _ time.Duration) error { return context.Cause(ctx) }

// journalSite describes a task to the journal.
func (c *cursor) journalSite(f *frame, info *event.Task, once bool) journal.Site {
	s := journal.Site{Info: info, Digest: f.digest, Once: once, Aftermath: c.host.health() != onward}
	if once && c.track != nil {
		// Hosts share a run only inside the same item of an include.
		for _, layer := range f.params {
			s.Digest = s.Digest.With(layer)
		}
	}
	return s
}

// obey says where the journal's verdict on a task sends the host.
func (c *cursor) obey(v journal.Verdict) flow {
	switch v {
	case journal.Go:
		return onward
	case journal.Fell:
		c.setHealth(c.host, failed)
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
		if r.work.Entry.Replayed() {
			c.emit(event.TaskStart{Task: r.work.Info, Host: c.host.Name})
		}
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
