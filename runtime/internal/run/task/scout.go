package task

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/disturb"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/transport"
)

const (
	// maxScouted is how many executions one scout evaluates, skipped ones included.
	maxScouted = 512
	// maxScoutedFile is the largest of the project's files that a dry run may read.
	maxScoutedFile = 1 << 20
)

var errDryRun = errors.New("this is only a dry run")

// A scout finds what tasks would first ask of their targets, by a dry run: it evaluates
// them, and lets a built-in action run as far as its first operations. Nothing is sent,
// shown or recorded, and no input is read.
//
// Its methods report whether it is worth going on to what follows.
type scout struct {
	ctx    context.Context
	runner *Runner
	// found is given an execution's first operations, which are nil if they are not known.
	found func(*execution, *hostfuncs.Task, []transport.Op) bool
	// certain says not to pass over an execution that cannot be evaluated.
	certain bool

	scouted int
	refused atomic.Bool // an input, or something with an effect, was asked for
}

func newScout(ctx context.Context, r *Runner, found func(*execution, *hostfuncs.Task, []transport.Op) bool) *scout {
	s := &scout{runner: r, found: found}
	s.ctx = disturb.With(outside.DryRun(ctx, s), func() (func(), error) {
		s.refused.Store(true)
		return nil, errDryRun
	})
	s.ctx = secret.Watch(s.ctx)
	return s
}

// Input implements [outside.Recorder].
func (s *scout) Input(context.Context, string, any, func() (any, error)) (any, error) {
	s.refused.Store(true)
	return nil, errDryRun
}

func (s *scout) task(work *Work) bool {
	t := work.Task
	if registry.IsCore(t.Action.Name) {
		return registry.TraitsOf(t.Action.Name).Has(trait.Computes)
	}
	if t.Loop == nil {
		return s.execution(s.dry(work), work.Scope, Item{})
	}
	x := s.runner.newExecution(secret.Watch(s.ctx), s.dry(work), work.Scope, Item{})
	items, err := s.runner.Items(x.ctx, t, x.early())
	if err != nil || s.refused.Load() {
		return s.unknown(x)
	}
	return s.items(work, items, 0)
}

func (s *scout) items(work *Work, items *Items, from int) bool {
	if items.secret || work.Task.Loop.Pause != nil {
		return false
	}
	work = s.dry(work)
	for i := from; i < items.Len(); i++ {
		if !s.execution(work, &itemScope{items.At(i), work.Scope}, items.At(i)) {
			return false
		}
	}
	return true
}

// dry returns work of which the world hears nothing.
func (s *scout) dry(work *Work) *Work {
	dry := *work
	dry.Entry = dryEntry{}
	return &dry
}

// unknown passes over an execution that rests on what earlier tasks have yet to find.
func (s *scout) unknown(x *execution) bool {
	return !s.certain && !s.refused.Load() && !x.has(trait.OneCommand)
}

func (s *scout) execution(work *Work, scope lang.Scope, item Item) bool {
	if s.scouted++; s.scouted > maxScouted || s.ctx.Err() != nil {
		return false
	}
	x := s.runner.newExecution(secret.Watch(s.ctx), work, scope, item)
	if _, res := x.prepare(); s.refused.Load() || res != nil && res.failed() {
		return s.unknown(x)
	} else if res != nil {
		return true // it is skipped
	}
	action := work.Task.Action
	if action.Late != nil || action.Module != nil || work.Task.Async != nil {
		return false
	}
	noLog, err := x.hidden()
	task := x.pluginTask(x.arguments(nil), true)
	if err == nil && x.eval.Err == nil {
		task.Target, err = x.target()
	}
	switch {
	case err != nil || x.eval.Err != nil || s.refused.Load():
		return s.unknown(x)
	case x.has(trait.RunsFactModules):
		return s.found(x, &task, nil)
	case action.StandIn != nil && action.StandIn(task.Args) != nil:
		return false
	}
	ops, asked := s.run(x, task)
	if !asked {
		return s.unknown(x)
	}
	if noLog || secret.Touched(x.ctx) {
		ops = nil
	}
	return s.found(x, &task, ops)
}

// run returns the first operations of a built-in action, if it gets as far as any.
func (s *scout) run(x *execution, task hostfuncs.Task) (ops []transport.Op, asked bool) {
	plugin := x.builtin()
	if plugin == nil {
		s.refused.Store(true)
		return nil, false
	}
	target := &dryTarget{Target: task.Target}
	task.Target, task.Project = target, smallFiles{task.Project}
	_, _ = plugin.Run(x.ctx, task) // it ends at its first operation
	if first := target.first.Load(); first != nil && !s.refused.Load() {
		return *first, true
	}
	return nil, false
}

// A dryTarget keeps the first operations that it is given, and performs none.
type dryTarget struct {
	hostfuncs.Target
	first atomic.Pointer[[]transport.Op]
}

func (t *dryTarget) Do(_ context.Context, ops ...transport.Op) error {
	t.first.CompareAndSwap(nil, &ops)
	return errDryRun
}

func (*dryTarget) Reset(context.Context) error { return errDryRun }

// smallFiles are those of a project that take no time to read.
type smallFiles struct{ hostfuncs.Project }

func (f smallFiles) Content(path string, _ bool) (transport.Content, error) {
	content, err := f.Project.Content(path, false) // decrypting takes time too, and no first look rests on it
	if err == nil && content.Size() > maxScoutedFile {
		return nil, errDryRun
	}
	return content, err
}

// A dryEntry is all of an [Entry] that evaluating a task uses.
type dryEntry struct{ Entry }

func (dryEntry) Replayed() bool                                     { return true } // so nothing is told of it
func (dryEntry) Context(ctx context.Context, _ int) context.Context { return ctx }
func (dryEntry) Forecast(int) *Forecast                             { return nil }
func (dryEntry) Fault(f Fault) error                                { return f.Cause }
