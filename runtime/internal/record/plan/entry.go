package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/record/plan/draft"
	"github.com/drover-run/drover/runtime/internal/run/engine"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// An entry is one task on one host, while it is planned.
type entry struct {
	task.Entry
	track     *track
	site      engine.Site
	inherited outside.Doubt // that the host comes to it at all

	mu    sync.Mutex
	items map[int]*item // that have not ended, and the task itself

	// Only the host's goroutine uses the rest.
	findings []*finding
	ended    bool           // an item has, or the task without a loop
	notice   *outside.Doubt // the least among the items that changed
	failure  string         // of the first item that failed
}

// An item is one execution of a task.
type item struct {
	sense
	// asked is the doubt of what it asks for, and of its target. It is set once its action has
	// run, since what it reads after that bears only on its result.
	asked  *outside.Doubt
	result outside.Grade // at the least
	keys   map[string]outside.Doubt

	deed deed
}

// A deed is what came of an item's action.
type deed struct {
	kind    Kind // WillRun or Ran, or else ""
	judged  bool // a check has said whether it would change something
	blind   bool // it could not be tried, or failed in a way that may not last
	remark  string
	args    value.Dict
	call    string // tells its arguments from any others
	changes []draft.Change
	paths   []string // that it was about to change when it was stopped
	relaxed bool     // packages come before it, so its files may be others by then
	local   bool     // it was stopped at something on the controller
	// derived are the parts of its changes' names that come from a secret. It may be nil.
	derived *secret.Set

	on, address string
	machine     *draft.Machine
	actor       draft.Actor
}

func (e *entry) has(some trait.Set) bool { return e.site.Info.Traits.Has(some) }

func (e *entry) item(n int) *item {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.items[n] == nil {
		e.items[n] = &item{sense: sense{entry: e}}
	}
	return e.items[n]
}

func (e *entry) Context(ctx context.Context, n int) context.Context {
	return context.WithValue(ctx, outside.RecorderKey{}, &e.item(n).sense)
}

// met returns all the doubt that an item has met, with that of its loop and its place.
func (e *entry) met(it *item) (_ outside.Doubt, modal bool) {
	own, modal := it.met()
	loop, loopModal := e.item(0).met()
	return own.Or(loop).Or(e.inherited), modal || loopModal
}

// doubt returns that of what an item does.
func (e *entry) doubt(it *item) outside.Doubt {
	if it.asked != nil {
		return *it.asked
	}
	d, _ := e.met(it)
	return d
}

// outcome returns the doubt of an item's result.
func (e *entry) outcome(it *item) outside.Doubt {
	d, _ := e.met(it)
	if d = d.Or(e.doubt(it)); e.has(trait.Computes) {
		return outside.Doubt{Grade: max(d.Grade, it.result), Why: d.Why}
	}
	return outside.Doubt{Grade: max(d.Grade, it.result), Why: "the result of " + e.title()}
}

func (e *entry) title() string {
	if e.site.Name == nil {
		return "the " + e.site.Info.Action + " task at " + e.track.w.place(e.site.Task)
	}
	return fmt.Sprintf("%q", e.site.Info.Name)
}

func (e *entry) Forecast(n int) *task.Forecast {
	it := e.item(n)
	if d := e.outcome(it); d.Grade > outside.Firm || it.keys != nil {
		return &task.Forecast{Whole: d, Keys: it.keys}
	}
	return nil
}

// Fault goes on past whatever a doubt may be the cause of.
func (e *entry) Fault(f task.Fault) error {
	it := e.item(f.Item)
	if e.suspect(it, f.Cause); f.Part == task.Ending && e.has(trait.Includes|trait.IncludesVars) {
		m, by := e.controller()
		if doubt := m.Begin(by, nil).Behind(); doubt.Grade > outside.Firm { // its file may be yet to come
			it.Meet(doubt)
		}
	}
	if e.outcome(it).Grade == outside.Firm {
		return f.Cause
	}
	it.result = outside.Unknown
	switch f.Part {
	case task.When:
		it.Meet(outside.Doubt{Grade: outside.Unknown, Why: e.outcome(it).Why})
		if e.has(trait.Stops) || e.recurs() {
			return task.ErrSkip
		}
	case task.ChangedWhen, task.FailedWhen, task.Until:
	case task.Ending:
		e.excuse(it, f)
	default:
		return f.Cause // and so to its Ending
	}
	return nil
}

// suspect notes the doubt that an error may come of.
func (e *entry) suspect(it *item, err error) {
	if d, ok := errors.AsType[outside.Doubt](err); ok {
		it.Meet(d)
	} else if hazy := e.track.host.excuse(); hazy != "" && lang.IsUndefined(err) {
		it.Meet(outside.Doubt{Grade: outside.Unknown, Why: "a variable that is not defined, unless by " + hazy})
	}
}

// recurs reports whether the task is an include inside itself, which only its condition would end.
func (e *entry) recurs() bool {
	for n := range e.site.Nest.All {
		if n.Task == e.site.Task && n.Part == engine.InInclude {
			return true
		}
	}
	return false
}

// excuse notes a failure that the real run need not have.
func (e *entry) excuse(it *item, f task.Fault) {
	doubt, d := e.doubt(it), &it.deed
	if doubt.Grade == outside.Firm || d.kind == WillRun {
		return
	}
	if d.blind = true; doubt.Grade < outside.Unknown {
		line, _, _ := strings.Cut(f.Cause.Error(), "\n")
		d.remark = "as things are now it fails: " + line
	}
	if d.machine != nil || e.has(trait.ChangesNothing) && !e.has(trait.Includes) {
		return
	}
	d.args = f.Args()
	if target, err := f.Target(); err == nil {
		d.machine, d.address = e.track.w.machine(target)
		d.actor = e.actor(f.Item, target)
	}
}

func (e *entry) EndItem(n int, label any, r event.Result, cut bool) bool {
	it := e.item(n)
	if _, modal := e.met(it); modal && e.has(trait.Computes) && !e.has(trait.Shows) {
		e.track.host.modal = true
	}
	outcome := e.outcome(it)
	if r.Status == event.Changed && (e.notice == nil || outcome.Grade < e.notice.Grade) {
		e.notice = &outside.Doubt{Grade: outcome.Grade, Why: "whether " + e.title() + " changes anything"}
		if outcome.Grade == outside.Unsettled {
			e.notice.Grade = outside.Guessed
		}
	}
	if r.Status >= event.Failed && e.failure == "" {
		e.failure = message(r.Values)
	}
	e.spread(it, r)
	if f := e.find(n, it, r.Status); f != nil {
		f.label, e.findings = label, append(e.findings, f)
	}
	if e.ended = true; n > 0 {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.items, n)
	}
	return e.Entry.EndItem(n, label, r, cut)
}

func message(values value.Dict) string {
	return value.Str(cmp.Or(values.At("msg"), values.At("failure"), "it failed"))
}

func (e *entry) End(out *task.Outcome) error {
	if !e.ended {
		e.EndItem(0, nil, out.Result, false)
	}
	if out.Notify != nil {
		e.track.notices.give(out.Notify, *cmp.Or(e.notice, new(outside.Doubt)))
	}
	if out.Broken() && !out.Rescued {
		f := e.finding(0, e.item(0))
		f.Kind, f.Outlook, f.Why = Failed, NoChange, cmp.Or(e.failure, message(out.Values))
		e.findings = append(e.findings, f)
	}
	for _, f := range e.findings {
		f.secret, f.noLog = out.Secret, out.NoLog
	}
	if e.findings != nil {
		for n := range e.site.Nest.All {
			if n.Part == engine.InBody {
				e.markRescue(n.Task)
			}
		}
	}
	if out.Status <= event.Changed && e.findings == nil {
		e.track.host.name(e.site.Task, "")
	}
	w := e.track.w
	if w.add(e.findings...); out.NoLog {
		w.locked(func() { w.confided.places[e.site.Task.Pos] = true })
	}
	return e.Entry.End(out)
}
