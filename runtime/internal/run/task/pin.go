package task

import (
	"maps"
	"slices"

	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// Pin evaluates a block's keywords and variables now, so that they mean the same to all
// tasks inside it. Conditions and tags stay as they are.
func (e *Evaluator) Pin(block *playbook.Task) (playbook.Keywords, vars.Layer) {
	k := block.Keywords
	for _, v := range []*any{
		&k.Become, &k.BecomeUser, &k.BecomeMethod, &k.BecomeFlags, &k.BecomeExe, &k.Connection, &k.RemoteUser, &k.Port,
		&k.CheckMode, &k.Diff, &k.NoLog, &k.IgnoreErrors, &k.IgnoreUnreachable, &k.AnyErrorsFatal,
		&k.DelegateFacts, &k.RunOnce, &k.Throttle, &k.Timeout, &k.Notify,
	} {
		*v = e.pinned(*v)
	}
	// An empty delegate is a fault only as long as it is a template.
	if delegate := e.pinned(k.DelegateTo); delegate != nil && delegate != "" {
		k.DelegateTo = delegate
	}
	k.Environment, k.ModuleDefaults = slices.Clone(k.Environment), slices.Clone(k.ModuleDefaults)
	for i, level := range k.Environment {
		k.Environment[i] = e.pinned(level)
	}
	for i, d := range k.ModuleDefaults {
		k.ModuleDefaults[i].Args = e.pinned(d.Args)
	}
	layer := maps.Clone(block.Vars)
	for name, v := range layer {
		v.Value = e.pinned(v.Value)
		layer[name] = v
	}
	return k, layer
}

// pinned leaves what cannot be evaluated yet to the task that reads it.
func (e *Evaluator) pinned(written any) any {
	if lang.Evaluated(written) {
		return written
	}
	ctx := secret.Watch(e.Context)
	switch v, err := e.Lang.EvalMarked(ctx, written, e.Scope); {
	case err != nil:
		return written
	case secret.Touched(ctx):
		return lang.Secret(v)
	default:
		return v
	}
}
