package engine

import (
	"cmp"
	"errors"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/run/sched"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/sdk/abi"
)

// task takes the host through one task that stands in the frame outer.
func (c *cursor) task(outer *frame, step sched.Step, t *playbook.Task) flow {
	c.regain()
	f := outer.enter(t)
	e := c.schedulingEvaluator(f)
	if !c.selects(&e, f, t) && e.Err == nil {
		return onward
	}
	// Run-once is a throttle of one: whoever comes first leaves its result for the
	// others before any of them gets in.
	once := c.runsOnce(&e, f, t)
	throttle := sched.Throttle{Task: t, Limit: e.Int("throttle", f.keywords.Throttle, 0)}
	if once {
		throttle.Limit = 1
	}
	fatal := e.Bool("any_errors_fatal", f.keywords.AnyErrorsFatal, c.run.project.Settings.AnyErrorsFatal) && c.errand == nil

	c.replayed = c.track.Replays(c.site(f, t, nil, once))
	if next := c.enterEarly(f, t, sched.Stop{Step: step, Throttle: throttle, Task: f, Replay: c.replayed}); next != onward {
		return next
	}
	if c.errand == nil && c.play.hasLeft(c.host) {
		return ended
	}
	if cutoff := c.batch.cutoff.Load(); cutoff != nil && step > *cutoff && !f.handler {
		c.cutShort = true
		return ended
	}
	var performer string
	if once {
		performer = c.performer(f, t)
	}
	standsIn := performer != "" && performer != c.host.Name
	if standsIn {
		// In lockstep, this lets the performer go first.
		if next := c.enter(f, t, sched.Stop{Step: step.Child(settlePart), Throttle: throttle, Replay: c.replayed}); next != onward {
			return next
		}
	}
	if shared := c.shared.take(c.host, step); shared != nil {
		c.track.Follow(c.site(f, t, nil, true))
		if performer == c.host.Name && !c.notify(t, shared.Notify) {
			return ended
		}
		return c.follow(f, t, shared)
	}
	work, out, next := c.perform(f, step, t, once, e.Err)
	if out == nil {
		return next
	}
	if next == ended { // while it was held
		c.record(f, work, out)
		return ended
	}

	included, err := c.resolveIncludes(outer, f.traits, work, out)
	if err != nil {
		c.batch.abort(err)
		return ended
	}
	if f.traits.Has(trait.Steers) && !out.Broken() {
		c.explainMeta(metaAction(t), out)
	}
	if once {
		c.broadcast(step, c.shareable(f, out))
		if out.Broken() && c.errand == nil && c.batch.sched.WindsUp {
			c.batch.fate.makeFatal() // before the strategy sends on a host that is sure to share it
		}
	}
	if standsIn {
		out = new(*out) // the performer still gets the notifications
		out.Notify = nil
	}
	next = c.record(f, work, out)
	if fatal && !once {
		next = c.settle(f, step, t, next)
	}
	switch {
	case next == unreachable:
		return c.awaitClear()
	case next != onward || len(out.Directives) == 0:
		return next
	case f.traits.Has(trait.Steers):
		return c.meta(f, step, metaAction(t))
	}
	return c.include(outer, step, work, included)
}

// joint is a stop that follows a task, and is part of its replay.
func (c *cursor) joint(step sched.Step) sched.Stop { return sched.Stop{Step: step, Replay: c.replayed} }

// enter waits for the host's turn at a step.
func (c *cursor) enter(f *frame, t *playbook.Task, at sched.Stop) flow {
	err := c.seat.Enter(at)
	if err == nil && c.run.runner.Stopping.Err() == nil {
		c.at = at.Step
		return onward
	}
	failure, ok := errors.AsType[*sched.Failure](err)
	switch {
	case !ok:
		return ended
	case failure.Reason == "":
		return c.fall()
	}
	// The task did not run, so its ignore_errors has no say.
	strict := *f
	strict.ignoreNothing()
	return c.failAt(&strict, at.Step, t, errors.New("strategy "+c.play.strategyName+" failed this host: "+failure.Reason))
}

func (c *cursor) work(f *frame, step sched.Step, t *playbook.Task) (*task.Work, error) {
	e, scope := c.evaluator(f)
	return &task.Work{
		Task: t, Keywords: f.keywords, Info: c.describe(e, f, step, t),
		Host: c.host.Host, Scope: scope, Place: place{c, f}, Entry: realEntry{}, Guarded: c.rescuers > 0, Dialect: c.play.dialect,
	}, e.Err
}

// site describes a task to the world.
func (c *cursor) site(f *frame, t *playbook.Task, info *event.Task, once bool) Site {
	return Site{
		Host: c.host.Name, Task: t, Nest: f.nest, Info: info, Name: t.Name, Digest: f.digest, Params: f.params, Once: once,
		AfterFailure: c.host.health() != onward || c.cutShort,
	}
}

// obey takes the host out of the play for an error of the world's.
func (c *cursor) obey(err error) flow {
	if !errors.Is(err, ErrHalt) {
		c.batch.abort(err)
	}
	return ended
}

// perform runs a task, unless err keeps it from running. There is no outcome if the
// operator passes over it or the world stops the host, and next then says which. With an
// outcome, next is ended if the strategy held the host and then dropped it.
func (c *cursor) perform(f *frame, step sched.Step, t *playbook.Task, once bool, err error) (work *task.Work, out *task.Outcome, next flow) {
	work, workErr := c.work(f, step, t)
	if c.run.stepping.Load() && !c.consents(step, work.Info) {
		return work, nil, onward
	}
	entry, stop := c.track.Begin(c.site(f, t, work.Info, once))
	if stop != nil {
		return work, nil, c.obey(stop)
	}
	if work.Entry = entry; !entry.Replayed() {
		c.run.emit(event.TaskStart{Task: work.Info, Host: c.host.Name})
		if c.ctx.Err() != nil { // as a callback may see to, when it hears of the task
			err = cmp.Or(err, errors.New("the run was stopped before this task began"))
		}
	}
	began := c.run.world.Now()
	if err := cmp.Or(workErr, err); err != nil {
		out = c.run.runner.Fail(c.ctx, work, err)
	} else {
		out, next = c.try(work, once)
		out.Took = c.run.world.Now().Sub(began)
	}
	out.Began = began
	return work, out, next
}

// failAt fails the host at a task or block, for a cause that is not its action.
func (c *cursor) failAt(f *frame, step sched.Step, t *playbook.Task, cause error) flow {
	work, out, next := c.perform(f, step, t, false, cause)
	if next != onward {
		return next
	}
	if out == nil {
		out = c.run.runner.Fail(c.ctx, work, cause)
	}
	return c.record(f, work, out)
}

var outcomes = [...]abi.HostOutcome{
	event.OK: abi.OK, event.Changed: abi.Changed, event.Skipped: abi.Skipped,
	event.Failed: abi.Failed, event.Unreachable: abi.Unreachable,
}

// record applies an outcome to the host, reports it, and says where the host goes.
func (c *cursor) record(f *frame, work *task.Work, out *task.Outcome) flow {
	t := work.Task
	c.host.Apply(out.Update)
	c.run.observe(t, out)
	c.batch.list(out.Added)
	for delegate, update := range out.Delegated {
		delegate.Apply(*update)
	}
	if out.Refused {
		c.refused = true
	}
	out.Rescued = out.Broken() && out.Status == event.Failed && c.rescuable()
	meta := f.traits.Has(trait.Steers)
	// The strategy decides whether an errand's failure is the host's.
	if out.Broken() && c.errand == nil || !out.Broken() && !meta && len(out.Directives) == 0 {
		c.host.count(out)
	}
	if c.errand != nil {
		c.noteErrand(f, out)
	}
	if out.Status != event.Skipped {
		c.ran++
	}
	if out.Status != event.Skipped && out.Status != event.Unreachable && !meta {
		c.roles.ran(f.role)
	}
	if err := work.Entry.End(out); err != nil {
		return c.obey(err)
	}
	if !work.Entry.Replayed() {
		c.run.emit(out.TaskDone)
	}
	if out.Ignored {
		c.seat.Note(abi.OK, out.Took)
	} else {
		c.seat.Note(outcomes[out.Status], out.Took)
	}

	switch {
	case !c.notify(t, out.Notify):
		return ended
	case !out.Broken():
		return onward
	case out.Status == event.Unreachable:
		if c.errand == nil {
			c.run.setHealth(c.host, unreachable)
		}
		return unreachable
	}
	c.explainFailure(f, t, out)
	return c.fall()
}

// describe names a task as output shows it.
func (c *cursor) describe(e task.Evaluator, f *frame, step sched.Step, t *playbook.Task) *event.Task {
	info := &event.Task{Step: string(step), Name: c.shownTitle(e, t.Name), Action: "block", Pos: t.Pos, Handler: f.handler, Errand: c.errand != nil}
	if t.Action != nil {
		info.Action, info.Traits, info.Bridged = t.Action.Name, registry.TraitsOf(t.Action.Name), t.Action.Bridged
		info.Written = t.Action.Written
	}
	if info.Tags = constantTags(nil, f.keywords.Tags); f.role != nil {
		info.Role = f.role.Name
	}
	includesRole := info.Traits.Has(trait.IncludesRole)
	switch {
	case info.Name != "":
	case includesRole:
		info.Name = t.Action.Written + " : " + c.shownTitle(e, argument(t, "name"))
	case t.Action != nil:
		info.Name = t.Action.Written
	default:
		info.Name = info.Action
	}
	if f.role != nil && !includesRole {
		info.Name = f.role.Name + " : " + info.Name
	}
	return info
}

// shownTitle is a title that may be shown and stored. One that reads a secret stays
// as it was written.
func (c *cursor) shownTitle(e task.Evaluator, name any) string {
	if lang.Constant(name) {
		return title(e, name)
	}
	e.Context = secret.Watch(e.Context)
	text := title(e, name)
	if template, ok := name.(*lang.Template); ok && secret.Touched(e.Context) {
		return template.Source()
	}
	return c.run.project.Mask().Text(text)
}

// title evaluates a name. One that can't be yet, such as a looped task's that
// mentions its item, is shown as it was written.
func title(e task.Evaluator, name any) string {
	e = e.Anew()
	text := e.Text("name", name, "")
	if template, ok := name.(*lang.Template); ok && e.Err != nil {
		return template.Source()
	}
	return text
}

// argument returns one of an action's own arguments, as it was written.
func argument(t *playbook.Task, name string) any {
	var found any
	for _, written := range t.Action.Args {
		if args, ok := lang.Parts(written).(value.Dict); ok && args.Has(name) {
			found = args.At(name)
		}
	}
	return found
}
