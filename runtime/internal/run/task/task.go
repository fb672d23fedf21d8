// Package task runs one task on one host: its loop, conditions, retries and
// action. Start at [Runner.Run]. It changes no host's variables and chooses no
// next task: the [Outcome] says what should follow, and the engine acts on it.
//
// Actions are plugins, except the few that steer the run or handle values by
// reference. Package registry declares those, and core.go lists their code.
package task

import (
	"cmp"
	"context"
	"iter"
	"sync"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/bridge"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/target/ahead"
	"github.com/drover-run/drover/runtime/internal/target/connect"
)

// A Runner holds what all tasks of a run share.
type Runner struct {
	Settings  *config.Settings
	Lang      *lang.Engine
	Reader    *source.Reader
	Inventory *inventory.Inventory
	Plugins   *store.Store
	Actions   *registry.Registry
	Pool      *connect.Pool
	Ahead     *ahead.Reader // may be nil
	World     World
	Emit      func(event.Event)
	// Stopping ends when the operator asks to stop. trait.Waits and loops end with it,
	// while a started action goes on until Run's own context ends.
	Stopping    context.Context
	Check, Diff bool
	Stream      bool      // commands' output is emitted as it comes
	ShowsOutput bool      // it is what the run is for, so it must be whole
	Confide     Confidant // may be nil

	stats      stats
	modules    bridge.Shipper
	noticed    sync.Map // the places of tasks that turned out to be bridged
	borrowed   sync.Map // the delegates whose address has been warned of
	skips      sync.Map // the values of a skipped task, by its condition
	background sync.Map // of *background, by job id
}

// Work is one task on one host.
type Work struct {
	Task     *playbook.Task
	Keywords *playbook.Keywords // with those that it inherits
	Info     *event.Task
	Host     *vars.Host
	Scope    lang.Scope
	Place    Place
	Entry    Entry
	Guarded  bool // a rescue would look at its failure
	Dialect  *Dialect
}

// A Place is the play around some [Work].
type Place interface {
	// Delegate returns the task's scope as another host would see it.
	Delegate(host string) (*vars.Scope, error)
	// Rank is the host's place in its play.
	Rank() int
	// Idle lends the host's fork to others while wait runs.
	Idle(wait func())
	// Later yields the work that is likely to follow, which is only fit for a dry run.
	Later(ctx context.Context) iter.Seq[*Work]
}

// An Outcome is how a task ended, and what is to follow from it.
type Outcome struct {
	event.TaskDone // as it may be shown, once it is masked
	Began          time.Time
	Register       value.Dict // uncensored
	Refused        bool       // it failed by a [Refusal]

	Update    vars.Update
	Delegated map[*vars.Host]*vars.Update // under delegate_facts
	Notify    []string
	Added     []string // the hosts that add_host made or changed
	// Directives are for the engine to carry out: one for each item of an
	// include, or one for a meta task.
	Directives []Directive
}

// A Directive is the evaluated arguments of an action that moves a host's cursor.
type Directive struct {
	Args  value.Dict
	Item  Item // the zero Item outside a loop
	Label any
}

// Broken reports whether the task ended the host's normal path.
func (o *Outcome) Broken() bool {
	return (o.Status == event.Failed || o.Status == event.Unreachable) && !o.Ignored
}

// Keeps reports whether later tasks can see what the task computed.
func (o *Outcome) Keeps() bool {
	return len(o.Update.Set)+o.Update.Facts.Len()+len(o.Delegated)+len(o.Directives) > 0 || o.Task.Traits.Has(trait.AddsHosts)
}

// Run does the work to its end. Whatever goes wrong is the task's failure.
func (r *Runner) Run(ctx context.Context, work *Work) *Outcome {
	ctx = secret.Watch(ctx)
	if noLog := work.Keywords.NoLog; noLog != false && (noLog != nil || r.Settings.NoLog) {
		ctx = secret.NoLog(ctx)
	}
	if scope, ok := work.Scope.(*vars.Scope); ok && r.Confide != nil {
		work.Scope = confiding{scope, ctx, r.Confide}
	}
	out := &Outcome{}
	last := r.given(ctx, work)
	var ended progress
	switch {
	case last != nil:
		out.absorb(work, last)
	case work.Task.Loop == nil:
		last = r.newExecution(ctx, work, work.Scope, Item{}).run()
		out.absorb(work, last)
	default:
		if last = r.loop(ctx, work, out, &ended); !out.Looped {
			out.absorb(work, last)
		}
	}
	if work.leads() && last.status != event.Skipped {
		r.Ahead.Forget()
	}
	var projected vars.Layer
	if work.Task.Projections != nil {
		var err error
		ended.latest = cmp.Or(ended.latest, last)
		if projected, err = r.project(ctx, work, new(ended)); err != nil {
			last = r.newExecution(ctx, work, work.Scope, Item{}).spoil(last, err)
		}
	}

	// A failure sets nothing, even if it is ignored, and notifies no one.
	if last.failed() {
		out.Update, out.Delegated, out.Notify, out.Directives = vars.Update{}, nil, nil, nil
	}
	out.Result, out.Ignored, out.Register = last.shown(work), last.failed() && last.ignore, last.values
	if out.Refused = last.refused; work.Task.Register != "" {
		out.Update.Set.Put(work.Task.Register, vars.Var{Value: last.registered(), Pos: work.Task.Pos})
	}
	for name, v := range projected {
		out.Update.Set.Put(name, v)
	}
	if !out.Looped {
		work.Entry.EndItem(0, nil, out.Result, r.cutShort(ctx, last))
	}
	if out.Secret = secret.Touched(ctx); out.Secret {
		out.Update.Conceal()
		for _, update := range out.Delegated {
			update.Conceal()
		}
	}
	return out
}

// Fail returns the outcome of work that err kept from running.
func (r *Runner) Fail(ctx context.Context, work *Work, err error) *Outcome {
	ctx = secret.Watch(ctx)
	x := r.newExecution(ctx, work, work.Scope, Item{})
	res := x.settle(failure(err))
	return &Outcome{TaskDone: event.TaskDone{Result: res.shown(work), Ignored: res.ignore, Secret: secret.Touched(ctx)}, Register: res.values}
}

// absorb adds the effects of one item, or of a task without a loop.
func (o *Outcome) absorb(work *Work, res *result) {
	update := &o.Update
	if res.owner != nil {
		if o.Delegated == nil {
			o.Delegated = map[*vars.Host]*vars.Update{}
		}
		if update = o.Delegated[res.owner]; update == nil {
			update = &vars.Update{}
			o.Delegated[res.owner] = update
		}
	}
	for name, v := range res.set.All() {
		update.Set.Put(value.Str(name), vars.Var{Value: res.forecast.doubted(v), Pos: work.Task.Pos})
	}
	update.Include(res.forecast.layer(res.included), res.mergesDicts)
	res.forecast.doubtFacts(res.facts, update)
	update.Facts = update.Facts.Merge(res.facts)
	if res.directs && res.status == event.OK {
		o.Directives = append(o.Directives, Directive{Args: res.args, Item: res.item})
	}
	if res.added != "" {
		o.Added = append(o.Added, res.added)
	}
	o.notify(res.notify)
}
