package task

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// A progress is what the variable _task shows of the task under way.
type progress struct {
	latest *result  // nil before the first
	loop   *looping // nil without one
	whole  *result  // the loop's summary, once it has ended
}

func (p *progress) Names() iter.Seq[string] {
	return slices.Values([]string{"result", "loop_result", "polymorphic_result"})
}

func (p *progress) Lookup(name string) (any, bool) {
	var res *result
	switch {
	case name == "result":
		res = p.latest
	case name == "polymorphic_result":
		res = cmp.Or(p.whole, p.latest)
	case name == "loop_result" && p.whole != nil:
		res = p.whole
	case name == "loop_result" && p.loop != nil:
		res = p.loop.summary()
	}
	if res == nil {
		return nil, false
	}
	return res.registered(), true
}

// A registering scope adds _task, and the variables of a register that is a map.
type registering struct {
	lang.Scope
	task     *playbook.Task
	progress *progress
}

func (s *registering) Lookup(name string) (any, bool) {
	if v, ok := s.task.Projections[name]; ok && s.progress.latest != nil {
		return v.Value, true
	}
	v, ok := s.Scope.Lookup(name)
	// Older playbooks are free to have a variable of that name.
	if own, isView := v.(lang.View); name == playbook.CurrentTask && (!ok || isView && isProgress(own.Scope)) {
		return lang.View{Scope: s.progress}, true
	}
	return v, ok
}

func isProgress(s lang.Scope) bool {
	_, ok := s.(*progress)
	return ok
}

// project evaluates a register that is a map. If a task did not succeed, what cannot be
// evaluated is left undefined, so that no earlier value passes for its result.
func (r *Runner) project(ctx context.Context, work *Work, p *progress) (vars.Layer, error) {
	x := r.newExecution(ctx, work, work.Scope, Item{})
	last := cmp.Or(p.whole, p.latest)
	var set, values vars.Layer
	last.expose(&set)
	if p.loop != nil {
		set = p.loop.seen
	}
	scope := &registering{&overlay{set, assuming{x}}, work.Task, p}
	var failure error
	for name := range work.Task.Projections.Names() {
		written := work.Task.Projections[name]
		v, err := r.Lang.EvalMarked(x.ctx, written.Value, scope)
		if err != nil || v == lang.Omit {
			v = lang.Undef("%s was registered at %s by an expression that gave no value", name, written.Pos)
		}
		if err != nil && failure == nil && !last.failed() && !last.is("skipped") {
			failure = x.fault(Keywords, problem.Locate(written.Pos, err))
		}
		values.Put(name, vars.Var{Value: work.Entry.Forecast(0).doubted(v), Pos: written.Pos})
	}
	return values, failure
}
