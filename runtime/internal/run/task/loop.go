package task

import (
	"context"
	"iter"
	"maps"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// maxParallel bounds loop_control.parallel. Each item in flight holds a shell on
// its target, and no server allows this many.
const maxParallel = 1000

// A looping is one looped task under way.
type looping struct {
	runner *Runner
	ctx    context.Context
	work   *Work
	items  *Items
	out    *Outcome
	// seen is what earlier items set. Later ones see it before the host does, and
	// even if it goes to a delegate.
	seen vars.Layer

	progress    progress
	sum         result
	results     []any
	changed     bool
	ran         bool
	unreachable bool
}

// loop runs each item of a task, and returns their summary.
func (r *Runner) loop(ctx context.Context, work *Work, out *Outcome, ended *progress) *result {
	x := r.newExecution(ctx, work, work.Scope, Item{})
	items, err := r.Items(x.ctx, work.Task, x.early())
	if lang.IsUndefined(err) {
		// The condition may be there to guard against exactly this.
		if hold, broken := x.eval.All(work.Keywords.When); !hold && x.eval.Err == nil {
			return x.settle(r.skip(broken))
		}
	}
	if err != nil && x.fault(Loop, err) == nil {
		return r.newExecution(ctx, work, work.Scope, Item{}).run()
	}
	pause := x.eval.Seconds("pause", work.Task.Loop.Pause, 0)
	width := x.eval.Int("parallel", work.Task.Loop.Parallel, 1)
	switch {
	case err != nil:
		return x.settle(failure(err))
	case x.eval.Err != nil:
		return x.settle(failure(x.eval.Err))
	case width < 1 || width > maxParallel:
		return x.settle(failure(problem.At(x.work.Task.Pos, "parallel is %d", width).Fix("give from 1 to %d", maxParallel)))
	case items.Len() == 0:
		return x.foresee(&result{status: event.Skipped, values: value.DictOf(
			"changed", false, "skipped", true, "skipped_reason", "No items in the list", "results", []any{})})
	}

	out.Looped = true
	l := &looping{runner: r, ctx: ctx, work: work, items: items, out: out, seen: vars.Layer{}}
	l.progress.loop = l
	results := l.oneByOne(pause)
	if width > 1 {
		results = l.sideBySide(pause, width)
	}
	for res := range results {
		l.record(res)
	}
	if !l.changed {
		out.Notify = nil
	}
	l.progress.whole = l.summary()
	*ended = l.progress
	return l.progress.whole
}

func (l *looping) oneByOne(pause time.Duration) iter.Seq[*result] {
	return func(yield func(*result) bool) {
		scope := &overlay{l.seen, l.work.Scope}
		for i := range l.items.Len() {
			if l.work.Task.Async != nil {
				// The action may outlive its item, and read its variables later.
				scope = &overlay{maps.Clone(l.seen), l.work.Scope}
			}
			res := l.item(i, scope, l, l.pace(i, pause))
			if !yield(res) || res.stop {
				return
			}
		}
	}
}

// sideBySide runs up to width items at once, and yields them in order. Each sees
// the variables as they were before the loop. Once one asks to stop no other
// begins, but all that began are reported.
func (l *looping) sideBySide(pause time.Duration, width int) iter.Seq[*result] {
	return func(yield func(*result) bool) {
		var begun []chan *result
		free := make(chan bool, width) // a finished item's stop
		finished := l.runner.World.Clock().Bell()
		reportUntil := func(enough func() bool) {
			for !enough() {
				if len(begun) > 0 && len(begun[0]) > 0 {
					yield(<-begun[0])
					begun = begun[1:]
				} else {
					finished.Wait()
				}
			}
		}
		for i := range l.items.Len() {
			if i >= width {
				if reportUntil(func() bool { return len(free) > 0 }); <-free {
					break
				}
			}
			err := l.pace(i, pause)
			done := make(chan *result, 1)
			begun = append(begun, done)
			l.runner.World.Clock().Go(func() {
				res := l.item(i, l.work.Scope, nil, err)
				free <- res.stop
				done <- res
				finished.Ring()
			})
		}
		reportUntil(func() bool { return len(begun) == 0 })
	}
}

// pace waits before item i, and tells if the run is stopping.
func (l *looping) pace(i int, pause time.Duration) error {
	if i > 0 && pause > 0 {
		return l.runner.wait(l.work, pause)
	}
	return context.Cause(l.runner.Stopping)
}

// item runs one item, unless the run was interrupted before it. It sees the items of
// earlier, which may be nil.
func (l *looping) item(i int, outer lang.Scope, earlier *looping, interrupted error) *result {
	if l.work.Task.SeesItself && earlier != nil {
		outer = &registering{outer, l.work.Task, new(earlier.progress)}
	}
	item, control := l.items.At(i), l.work.Task.Loop
	x := l.runner.newExecution(l.ctx, l.work, &itemScope{item, outer}, item)
	x.loop = earlier
	label, stop := item.Value(), interrupted != nil
	var res *result
	if stop {
		res = x.settle(failure(interrupted))
		res.ignore = false
	} else {
		res = x.run()
	}

	if control.Label != nil {
		e := x.after(res)
		if label = e.Value(control.Label); unlessUnknown(e.Err) != nil {
			res = x.spoil(res, e.Err)
		}
	}
	if len(control.BreakWhen) > 0 && !stop {
		e := x.after(res)
		if stop, _ = e.All(control.BreakWhen); unlessUnknown(e.Err) != nil {
			res, stop = x.spoil(res, e.Err), true
		}
	}

	b := value.NewBuilder(res.values.Len() + 2)
	b.SetAll(res.values)
	for name, v := range item.variables() {
		if b.Set(name, lang.Plain(v)); !lang.Constant(v) {
			res.marked = res.marked.Set(name, v)
		}
	}
	res.values, res.label, res.stop = b.Dict(), label, stop || res.refused
	return res
}

// spoil fails a result for a fault in loop_control or register. What its action gave stays.
func (x *execution) spoil(res *result, err error) *result {
	spoilt := failure(err)
	spoilt.values = res.values.Delete("skipped").Merge(spoilt.values.Delete("changed"))
	return x.settle(spoilt)
}

// record reports an item, and adds it to the summary.
func (l *looping) record(res *result) {
	l.out.absorb(l.work, res)
	res.expose(&l.seen)
	l.progress.latest = res
	if name := l.work.Task.Register; name != "" {
		whole := res.whole()
		l.seen[name] = vars.Var{Value: res.forecast.veil(whole)}
		l.results = append(l.results, whole)
	} else if l.work.Guarded || l.work.Task.SeesItself || res.failed() {
		l.results = append(l.results, lang.Dict(res.values))
	}

	if res.noLog {
		res.label = "(censored due to no_log)"
	}
	shown := res.shown(l.work)
	news := l.work.Entry.EndItem(res.item.number(), res.label, shown, l.runner.cutShort(l.ctx, res))
	switch {
	case res.directs && res.status == event.OK:
		l.out.Directives[len(l.out.Directives)-1].Label = res.label
	case res.failed() || news:
		l.runner.tell(l.work, event.ItemDone{Result: shown, Label: res.label, Secret: secret.Touched(l.ctx)})
	}

	l.changed = l.changed || res.is("changed")
	l.ran = l.ran || res.status != event.Skipped
	l.sum.noLog = l.sum.noLog || res.noLog
	l.sum.check, l.sum.refused, l.sum.forecast = res.check, l.sum.refused || res.refused, l.sum.forecast.join(res.forecast)
	// An item's failure outranks a host that another could not reach, so that rescue
	// and always still run.
	l.unreachable = l.unreachable || res.status == event.Unreachable
	switch {
	case !res.failed():
	case res.status == l.sum.status:
		l.sum.ignore, l.sum.kind = l.sum.ignore && res.ignore, res.kind
	case l.sum.status != event.Failed:
		l.sum.status, l.sum.ignore, l.sum.kind = res.status, res.ignore, res.kind
	}
}

// summary is the result of the items so far.
func (l *looping) summary() *result {
	sum, results := l.sum, lang.List(l.results)
	sum.marked = value.DictOf("results", results)
	values := value.DictOf("results", lang.Plain(results), "skipped", !l.ran)
	if l.unreachable {
		values = values.Set("unreachable", true)
	}
	switch {
	case l.sum.status == event.Failed:
		values = values.Set("failed", true).Set("msg", "One or more items failed")
	case l.ran:
		values = values.Set("msg", "All items completed")
	default:
		values = values.Set("msg", "All items skipped")
	}
	sum.values = values.Set("changed", l.changed)
	if !sum.failed() {
		sum.classify()
	}
	return &sum
}

// expose puts the variables that r sets into a layer.
func (r *result) expose(layer *vars.Layer) {
	for name, v := range r.facts.All() {
		layer.Put(value.Str(name), vars.Var{Value: r.forecast.doubted(v)})
	}
	layer.Absorb(r.forecast.layer(r.included))
	for name, v := range r.set.All() {
		layer.Put(value.Str(name), vars.Var{Value: r.forecast.doubted(v)})
	}
}

// An overlay is a scope with a layer on top.
type overlay struct {
	top   vars.Layer
	under lang.Scope
}

func (o *overlay) Lookup(name string) (any, bool) {
	if v, ok := o.top[name]; ok {
		return v.Value, true
	}
	return o.under.Lookup(name)
}

func (o *overlay) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range o.under.Names() {
			if !yield(name) {
				return
			}
		}
		o.top.Names()(yield)
	}
}
