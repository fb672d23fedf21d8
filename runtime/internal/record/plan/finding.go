package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/drover-run/drover/runtime/internal/action/registry"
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
	case changes && (unseen || d.kind == Ran || d.kind == WillRun && !d.judged), unseen && f.standing.Opens == opensInside && (d.blind || status == event.Skipped),
		unseen && f.standing.Opens == opensStrangers, d.blind && e.has(trait.IncludesVars):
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
	case !e.has(trait.ChangesNothing) || f.standing.Opens != 0 || f.Outlook == MayChange || e.has(trait.Stops) && d.remark != "":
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

// markRescue gives a block's rescue its step. Where a task of the block may fail unforeseen, that may change something.
func (e *entry) markRescue(block *playbook.Task) {
	f := e.mark(block, opensRescue, "its rescue runs only if a task of the block fails")
	i := slices.IndexFunc(e.findings, func(f *finding) bool { return f.kind == WillRun && !f.judged || f.blind })
	if i < 0 || f.Outlook == MayChange || slices.Contains(e.site.Task.FailedWhen, false) {
		return
	}
	by := "the rescue at " + f.Place
	f.Why = "its rescue runs if " + e.title() + " fails"
	e.track.host.blurTasks(block.Block.Rescue, by)
	for t := range playbook.Walk(block.Block.Rescue) {
		if t.Action != nil && (!registry.TraitsOf(t.Action.Name).Has(trait.ChangesNothing) || registry.TraitsOf(t.Action.Name).Has(trait.Includes)) {
			f.Outlook = MayChange
		}
	}
	if cause := e.findings[i]; f.Outlook == MayChange && cause.machine != nil {
		cause.machine.Upset(cause.actor, draft.Upset{Reach: draft.Surroundings, By: "what " + by + " does"}, nil)
	}
}

type marking struct {
	block *playbook.Task
	opens opening
}

// mark returns the step of a block around the task, which it adds the first time.
func (e *entry) mark(block *playbook.Task, opens opening, why string) *finding {
	t := e.track
	if f := t.marked[marking{block, opens}]; f != nil {
		return f
	}
	f := e.finding(0, new(item))
	t.marked[marking{block, opens}] = f
	name, _ := block.Name.(string)
	f.task, f.Task, f.Place, f.Action, f.Kind, f.Why = block, cmp.Or(name, "block"), t.w.place(block), "block", AtApply, why
	f.standing.Once, f.standing.Grade, f.standing.Opens = false, outside.Unknown, opens
	t.w.add(f)
	return f
}

// strangers returns a step for each play after one that is doubtful of its groups, since other hosts may join that.
func (w *planner) strangers() (steps []*finding) {
	done := map[string]bool{} // by host
	for _, f := range w.findings {
		if f.standing.Opens != opensStrangers || done[f.host] {
			continue
		}
		done[f.host] = f.Outlook == MayChange
		for play, number := range w.atlas.plays {
			if number > f.standing.Play {
				name, _ := play.Name.(string)
				steps = append(steps, &finding{host: f.host, Step: Step{
					Play: name, Task: "all tasks, on any host that joins the play", Action: "play", Kind: AtApply, Outlook: f.Outlook,
					Place:    fmt.Sprintf("%s:%d", w.portable(play.Pos.File), play.Pos.Line),
					Why:      fmt.Sprintf("its hosts depend on %s at %s", f.Action, f.Place),
					standing: standing{Order: order(number, "", 0), Play: number, Grade: outside.Unknown, Opens: opensStrangers},
				}})
			}
		}
	}
	return steps
}
