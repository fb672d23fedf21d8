package task

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

func setFact(x *execution, args value.Dict) (*result, error) {
	cacheable := x.eval.Bool("cacheable", args.At("cacheable"), false)
	marked := x.marked != args
	args = factsIn(args)
	for key := range args.All() {
		if err := vars.CheckName(key); err != nil {
			return nil, err
		}
	}
	if args.Len() == 0 {
		return nil, problem.New("No key/value pairs provided, at least one is required for this action to succeed")
	}
	res := &result{values: value.DictOf("ansible_facts", args, "failed", false, "changed", false), set: args}
	if marked {
		res.set = factsIn(x.marked)
	}
	if cacheable {
		res.facts = args
	}
	return res, nil
}

// factsIn picks the facts from set_fact's arguments. Keys that were written as templates
// get the names that they came to.
func factsIn(args value.Dict) value.Dict {
	if args.Has("cacheable") {
		args = args.Delete("cacheable")
	}
	names, ok := lang.Plain(args.At(playbook.FactNames)).(value.Dict)
	if !ok {
		return args
	}
	args = args.Delete(playbook.FactNames)
	b := value.NewBuilder(args.Len())
	for key, v := range args.All() {
		if name, ok := names.Get(key); ok {
			key = name
		}
		b.Set(key, v)
	}
	return b.Dict()
}

// runStats is the name under which set_stats keeps what belongs to no host.
const runStats = "_run"

// stats are the custom figures of set_stats, by host.
type stats struct {
	mu    sync.Mutex
	hosts map[string]value.Dict
}

func setStats(x *execution, args value.Dict) (*result, error) {
	data := x.eval.Dict("data", args.At("data"))
	perHost := x.eval.Bool("per_host", args.At("per_host"), false)
	aggregate := x.eval.Bool("aggregate", args.At("aggregate"), true)
	if x.eval.Err != nil {
		return nil, x.eval.Err
	}
	owner := runStats
	if perHost {
		owner = x.work.Host.Name
	}
	warnings, err := x.runner.stats.add(owner, data, aggregate)
	if err != nil {
		return nil, err
	}
	values := value.DictOf("changed", false, "ansible_stats", value.DictOf("data", data, "per_host", perHost, "aggregate", aggregate))
	if warnings != nil {
		values = values.Set("warnings", warnings)
	}
	return &result{values: values}, nil
}

// add passes over a value whose type is not the statistic's, as Ansible does, and warns of it.
func (s *stats) add(owner string, data value.Dict, aggregate bool) (warnings []any, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := s.hosts[owner]
	for name, v := range data.All() {
		if err := vars.CheckName(name); err != nil {
			return nil, err
		}
		if old, ok := kept.Get(name); ok && aggregate {
			if value.TypeName(old) != value.TypeName(v) {
				warnings = append(warnings, fmt.Sprintf("the statistic %s is of type %s, so a value of type %s was not added to it", name, value.TypeName(old), value.TypeName(v)))
				continue
			}
			if v, err = accumulate(old, v); err != nil {
				return nil, problem.New("add to the statistic %s: %w", name, err).Fix("set aggregate: false")
			}
		}
		kept = kept.Set(name, v)
	}
	if s.hosts == nil {
		s.hosts = map[string]value.Dict{}
	}
	s.hosts[owner] = kept
	return warnings, nil
}

func accumulate(old, v any) (any, error) {
	if _, ok := old.(value.Dict); ok {
		return lang.Overlay(old, v), nil
	}
	return value.Add(old, v)
}

// Stats returns what set_stats has recorded, by host.
func (r *Runner) Stats() value.Dict {
	r.stats.mu.Lock()
	defer r.stats.mu.Unlock()
	var b value.Builder
	for _, owner := range slices.Sorted(maps.Keys(r.stats.hosts)) {
		b.Set(owner, r.stats.hosts[owner])
	}
	return b.Dict()
}
