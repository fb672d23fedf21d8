package task

import (
	"slices"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/sdk/abi"
)

// arguments evaluates the action's arguments. Those named in unevaluated stay as
// they were written.
func (x *execution) arguments(unevaluated []any) value.Dict {
	if x.attempt > 0 {
		return x.args
	}
	written := x.writtenArguments()
	var kept value.Dict
	if len(unevaluated) > 0 {
		if parts, ok := lang.Parts(written).(value.Dict); ok {
			for _, name := range unevaluated {
				if v, ok := parts.Get(name); ok {
					kept = kept.Set(name, v)
				}
			}
			written = lang.Dict(parts.Delete(unevaluated...))
		}
	}
	if x.has(trait.MakesVariables) {
		written = x.eval.marked(written)
		x.marked, _ = lang.Parts(written).(value.Dict)
	}
	x.args = x.eval.Dict("args", written).Merge(kept)
	if idle := x.work.Task.Action.PassesOver; idle != nil {
		for name := range x.args.All() {
			if name != "_raw_params" && idle(value.Str(name)) {
				x.args = x.args.Delete(name)
			}
		}
	}
	for _, name := range x.work.Task.Action.TextModes {
		if n, isNumber := x.args.At(name).(int); isNumber {
			x.eval.fail(playbook.NumericMode(name, n))
		}
	}
	return x.args
}

// writtenArguments merges module_defaults, args and the action's own arguments before
// they are evaluated. So one that is overridden need not be defined, and omit removes
// an argument whatever its default.
func (x *execution) writtenArguments() any {
	layers := x.work.Task.Action.Args
	if defaults := x.defaults(x.work.Task.Action.Name); len(defaults) > 0 {
		layers = append(defaults, layers...)
	}
	if len(layers) == 1 {
		return layers[0]
	}
	var merged value.Dict
	for _, layer := range layers {
		if t, whole := layer.(*lang.Template); whole {
			var omitted []any
			var err error
			if layer, omitted, err = x.runner.Lang.EvalOmitting(x.ctx, t, x.eval.Scope); err != nil {
				x.eval.fail(err)
				break
			}
			merged = merged.Delete(omitted...)
		}
		parts, ok := lang.Parts(layer).(value.Dict)
		if !ok {
			parts = x.eval.Dict("args", layer)
		}
		merged = merged.Merge(parts)
	}
	return lang.Dict(merged)
}

// defaultsOf evaluates the module_defaults of an action that the task is handed on to.
func (x *execution) defaultsOf(action string) (merged value.Dict, _ error) {
	e := x.evaluator(assuming{x})
	for _, layer := range x.defaults(abi.ShortName(action)) {
		merged = merged.Merge(e.Dict("module_defaults", layer))
	}
	return merged, e.Err
}

// defaults returns an action's module_defaults, the weakest first: its groups', and
// then its own. Of those under one name, only the innermost count.
func (x *execution) defaults(action string) []any {
	var groups []string
	var layers []any
	var own any
	for _, d := range x.work.Keywords.ModuleDefaults {
		switch i := slices.Index(groups, d.Group); {
		case d.Action != action:
		case d.Group == "":
			own = d.Args
		case i >= 0:
			layers[i] = d.Args
		default:
			groups, layers = append(groups, d.Group), append(layers, d.Args)
		}
	}
	if own != nil {
		layers = append(layers, own)
	}
	return layers
}
