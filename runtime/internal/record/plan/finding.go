package plan

import (
	"cmp"
	"slices"

	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/record/plan/draft"
)

// A finding is a step on one host, before it is masked and folded. One without a Kind is not
// shown: its task changes nothing, but its result is doubtful.
type finding struct {
	Step
	deed
	host          string
	task          *playbook.Task
	label         any
	item          int
	secret, noLog bool
	loose         bool // whether it notifies its handlers is known only at apply
}

func (f *finding) key() key { return f.Step.key(f.host) }

func (s *Step) key(host string) key {
	if s.standing.Once {
		host = ""
	}
	return key{s.standing.Play, s.Place, host}
}

func (e *entry) finding(n int, it *item) *finding {
	w, info := e.track.w, e.site.Info
	return &finding{deed: it.deed, host: e.site.Host, task: e.site.Task, item: n, Step: Step{
		Play: w.batch.Name, Task: info.Name, Place: w.place(e.site.Task), Action: info.Action, Handler: info.Handler, Outlook: NoChange,
		standing: standing{Order: order(w.batch.number, info.Step, n), Play: w.batch.number, Once: e.site.Once},
	}}
}

// find returns what there is to say of an item that has ended, or nil.
func (e *entry) find(n int, it *item, status event.Status) *finding {
	d, doubt, loose := &it.deed, e.doubt(it), e.outcome(it).Grade > outside.Firm
	if d.changes == nil && d.kind == "" && !loose {
		return nil
	}
	f := e.finding(n, it)
	f.loose, f.standing.Grade = loose, doubt.Grade
	if f.Why = d.remark; doubt.Grade > outside.Firm {
		if f.Why = "it depends on " + doubt.Why; d.remark != "" {
			f.Why += "; " + d.remark
		}
		f.standing.Opens = e.opening(status)
	}

	// Where only programs run, the action knows best whether that is a change.
	changes := status == event.Changed && (d.kind != "" || d.blind || d.changes != nil) ||
		slices.ContainsFunc(d.changes, func(c draft.Change) bool { return c.What != Run })
	switch unseen := doubt.Grade == outside.Unknown || d.blind; {
	case changes && (unseen || d.kind == Ran || d.kind == WillRun && !d.judged), unseen && f.standing.Opens == opensInside && (d.blind || status == event.Skipped):
		f.Outlook = MayChange
	case changes:
		f.Outlook = WillChange
	}

	switch {
	case d.kind == Ran, d.kind == WillRun && doubt.Grade <= outside.Unsettled:
		f.Kind = d.kind
	case doubt.Grade == outside.Firm && d.changes != nil:
		f.Kind = Certain
	case doubt.Grade == outside.Firm:
	case !e.has(trait.ChangesNothing) || f.standing.Opens != 0 || e.has(trait.Stops) && d.remark != "":
		f.Kind = AtApply
	}
	return f
}

// opening returns what a doubtful task stands for, besides itself.
func (e *entry) opening(status event.Status) opening {
	switch {
	case e.has(trait.Includes) || e.site.Task.Block != nil:
		return opensInside
	case e.has(trait.Regroups):
		return opensStrangers
	case e.ends() && status == event.OK:
		return opensRest
	}
	return 0
}

// mark gives a block around the task a step of its own, the first time.
func (e *entry) mark(block *playbook.Task, opens opening, why string) {
	t := e.track
	if t.marked[block]&opens != 0 {
		return
	}
	t.marked[block] |= opens
	f := e.finding(0, new(item))
	name, _ := block.Name.(string)
	f.task, f.Task, f.Place, f.Action, f.Kind, f.Why = block, cmp.Or(name, "block"), t.w.place(block), "block", AtApply, why
	f.standing.Once, f.standing.Grade, f.standing.Opens = false, outside.Unknown, opens
	t.w.add(f)
}
