package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/run/task"
	"github.com/drover-run/drover/sdk/abi"
)

// Vet returns the faults that strategies find in their options, as [Run] would before its first play.
func Vet(ctx context.Context, p *project.Project, book *playbook.Playbook) []error {
	r, err := newRun(p, Options{})
	if err != nil {
		return []error{err}
	}
	r.runner = &task.Runner{Stopping: ctx}
	return r.vet(ctx, book)
}

// vet lets strategies find the faults in their options before any play begins. It leaves
// out whatever has to be evaluated, which the strategy meets when its play does begin.
func (r *run) vet(ctx context.Context, book *playbook.Playbook) (errs []error) {
	for _, written := range book.Plays {
		name, _ := cmp.Or[any](written.Strategy, r.project.Settings.Strategy).(string)
		plugin, ok := r.project.Plugins.Strategy(name)
		if !ok || !plugin.Declaration().Vets {
			continue
		}
		options, ok := constantOptions(plugin.Declaration(), written.StrategyOptions)
		if !ok {
			continue
		}
		p := r.outline(written, task.DialectOf(book))
		p.hosts, p.common, p.vetting = newRoster(nil), p.common.With(written.Vars), true
		p.strategyName, p.strategy = name, Strategy{plugin, options}
		p.gathering = p.gatherTask(new(p.evaluator(ctx, p.top)))
		b := p.newBatch(0, nil)
		err := b.steer(ctx, true)
		if reason := b.fate.get().reason; err == nil && reason != "" {
			err = errors.New(reason)
		}
		if err != nil {
			errs = append(errs, problem.Locate(written.Pos, err))
		}
	}
	return errs
}

// constantOptions returns those that are no templates, and whether the strategy can do without the rest.
func constantOptions(d *abi.Declaration, written any) (value.Dict, bool) {
	options, ok := lang.Parts(written).(value.Dict)
	if lang.Constant(written) {
		return options, true
	}
	for name, v := range options.All() {
		if !lang.Constant(v) {
			options = options.Delete(name)
		}
	}
	missing := func(arg abi.Arg) bool { return arg.Required && !options.Has(arg.Name) }
	return options, ok && len(d.Rules) == 0 && !slices.ContainsFunc(d.Args, missing)
}
