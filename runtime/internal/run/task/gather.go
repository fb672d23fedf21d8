package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/load/facts"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/sdk/abi"
)

// This file is gather_facts, which runs the modules that a host's facts come from.

// setupArguments are those of gather_facts that other modules do not know.
var setupArguments = []any{"gather_subset", "gather_timeout", "filter", "fact_path"}

// implementations is [execution.implementation] for any task: gather_facts may stand for several.
func (x *execution) implementations(args value.Dict) (func(hostfuncs.Target) implementation, error) {
	if !x.has(trait.RunsFactModules) || x.eval.Err != nil {
		return x.implementation(args)
	}
	modules, err := x.factModules()
	if err != nil {
		return nil, err
	}
	g, err := x.gathering(modules, args)
	if err != nil {
		return nil, err
	}
	return g.start, nil
}

// factModules returns the actions that gather the host's facts.
func (x *execution) factModules() ([]*playbook.Action, error) {
	names := x.runner.Settings.FactsModules
	if own, err := x.hostVariable(x.ctx, "ansible_facts_modules"); err != nil {
		return nil, err
	} else if list, ok := value.List(own); ok {
		names = nil
		for _, name := range list {
			names = append(names, value.Str(name))
		}
	} else if own != nil {
		names = strings.Split(value.Str(own), ",")
	}
	var actions []*playbook.Action
	for _, name := range names {
		if name = strings.TrimSpace(name); name == "smart" {
			system, err := x.hostVariable(x.ctx, "ansible_network_os")
			if name = "ansible.builtin.setup"; err != nil {
				return nil, err
			} else if value.Truthy(system) {
				name = value.Str(system) + "_facts"
			}
		}
		action, err := x.factModule(name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(actions, func(a *playbook.Action) bool { return a.Name == action.Name }) {
			actions = append(actions, action)
		}
	}
	return actions, nil
}

// factModule finds a name where a task would.
func (x *execution) factModule(name string) (*playbook.Action, error) {
	short := fqcn.Bare(name)
	spec, err := x.runner.Actions.Resolve(name, nil)
	switch _, unknown := errors.AsType[playbook.UnknownAction](err); {
	case unknown || registry.IsCore(spec.Name):
		return nil, problem.New("there is no action %q to gather facts with", short).
			Fix("check facts_modules, ansible_facts_modules and ansible_network_os").Suggest(short, x.runner.Plugins.Names(abi.Action))
	case err != nil:
		return nil, err
	case spec.Module != nil:
		return &playbook.Action{Name: spec.Name, Module: spec.Module}, spec.Refusal()
	}
	if _, asGiven := x.runner.Plugins.Action(short); asGiven {
		spec.Name = short // the result lists its modules as the user named them
	}
	return &playbook.Action{Name: spec.Name}, nil
}

// A gathering runs several fact modules as one action.
type gathering struct {
	sources  []factSource
	parallel bool
	warnings []any
}

type factSource struct {
	name  string
	args  value.Dict
	start func(hostfuncs.Target) implementation
	limit time.Duration // 0 for none
}

// gathering prepares the modules, for a gather_facts task that has args.
func (x *execution) gathering(modules []*playbook.Action, args value.Dict) (*gathering, error) {
	parallel, err := x.hostVariable(x.ctx, "ansible_facts_parallel")
	if err != nil {
		return nil, err
	}
	if parallel == nil {
		parallel = args.At("parallel")
	}
	g := &gathering{parallel: x.eval.Bool("parallel", parallel, true)}
	for _, action := range modules {
		source, given := factSource{name: action.Name}, args.Delete("parallel")
		if !registry.TraitsOf(action.Name).Has(trait.GathersFacts) {
			source.limit, given = x.eval.Seconds("gather_timeout", args.At("gather_timeout"), 0), given.Delete(setupArguments...)
			for _, name := range []string{"gather_subset", "filter", "fact_path"} {
				if args.At(name) != nil {
					g.warnings = append(g.warnings, fmt.Sprintf("%s is only for setup, and is not passed to %s", name, action.Name))
				}
			}
		}
		own := x.withAction(action)
		source.args = own.arguments(nil).Merge(given)
		if source.start, err = own.implementation(source.args); err != nil || own.eval.Err != nil {
			return nil, errors.Join(err, own.eval.Err)
		}
		x.bridged = x.bridged || own.bridged
		g.sources = append(g.sources, source)
	}
	return g, nil
}

// withAction returns a copy of the execution that runs another action.
func (x *execution) withAction(action *playbook.Action) *execution {
	own, work, t := *x, *x.work, *x.work.Task
	own.work, work.Task, t.Action = &work, &t, action
	return &own
}

func (g *gathering) start(direct hostfuncs.Target) implementation {
	return func(ctx context.Context, task hostfuncs.Task) (value.Dict, error) {
		if len(g.sources) == 1 && registry.TraitsOf(g.sources[0].name).Has(trait.GathersFacts) {
			return g.sources[0].run(ctx, direct, task)
		}
		results, errs := make([]value.Dict, len(g.sources)), make([]error, len(g.sources))
		var running sync.WaitGroup
		for i, source := range g.sources {
			running.Go(func() { results[i], errs[i] = source.run(ctx, direct, task) })
			if !g.parallel {
				running.Wait()
			}
		}
		running.Wait()
		if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
			return value.Dict{}, errs[i]
		}
		return g.combine(results), nil
	}
}

var errGatherTimeout = errors.New("gather_timeout has passed")

func (s factSource) run(ctx context.Context, direct hostfuncs.Target, task hostfuncs.Task) (value.Dict, error) {
	task.Args = s.args
	if s.limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, s.limit, errGatherTimeout)
		defer cancel()
	}
	result, err := s.start(direct)(ctx, task)
	if errors.Is(context.Cause(ctx), errGatherTimeout) && (err != nil || value.Truthy(result.At("failed"))) {
		return value.DictOf("failed", true, "msg", fmt.Sprintf("Timeout exceeded: no facts after %v", s.limit), "fix", "raise gather_timeout"), nil
	}
	return result, err
}

// combine merges the results in the modules' order, however they finished.
func (g *gathering) combine(results []value.Dict) value.Dict {
	all := value.DictOf("changed", false, "ansible_facts", value.DictOf(facts.GatheredMark, true))
	if len(g.warnings) > 0 {
		all = all.Set("warnings", g.warnings)
	}
	var failed, skipped value.Dict
	for i, result := range results {
		switch name := g.sources[i].name; {
		case value.Truthy(result.At("failed")):
			failed = failed.Set(name, result)
		case value.Truthy(result.At("skipped")):
			skipped = skipped.Set(name, result)
		default:
			for _, key := range []string{"ansible_facts", "warnings", "deprecations"} {
				if v, ok := result.Get(key); ok {
					all = all.Set(key, mergeFacts(all.At(key), v))
				}
			}
		}
	}
	listed := func(modules value.Dict) string {
		var names []string
		for name := range modules.All() {
			names = append(names, value.Str(name))
		}
		return strings.Join(names, ", ") + "."
	}
	if skipped.Len() > 0 {
		all = all.Merge(value.DictOf("skipped", skipped.Len() == len(results), "skipped_modules", skipped, "msg", "The following modules were skipped: "+listed(skipped)))
	}
	if failed.Len() > 0 {
		all = all.Merge(value.DictOf("failed", true, "failed_modules", failed, "msg", "The following modules failed to execute: "+listed(failed)))
	}
	return all
}

// mergeFacts lays one module's value over an earlier one's. Dicts merge at every
// depth, and a list follows those items of the earlier list that it lacks.
func mergeFacts(earlier, later any) any {
	switch later := later.(type) {
	case value.Dict:
		if merged, ok := earlier.(value.Dict); ok {
			for key, v := range later.All() {
				merged = merged.Set(key, mergeFacts(merged.At(key), v))
			}
			return merged
		}
	case []any:
		if items, ok := earlier.([]any); ok {
			again := make(map[string]bool, len(later))
			for _, item := range later {
				again[value.Repr(item)] = true
			}
			return slices.Concat(slices.DeleteFunc(slices.Clone(items), func(item any) bool { return again[value.Repr(item)] }), later)
		}
	}
	return later
}
