package playbook

import (
	"context"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// A LateAction is an action whose name only a host knows, as in
// "action: {{ ansible_pkg_mgr }} name=git".
type LateAction struct {
	Name any

	load     func(ctx context.Context, name string) (*Action, error)
	resolved sync.Map // by name
}

// Resolve returns the action, given what its name came to.
func (a *LateAction) Resolve(ctx context.Context, name string) (*Action, error) {
	if action, ok := a.resolved.Load(name); ok {
		return action.(*Action), nil
	}
	action, err := a.load(ctx, name)
	if err == nil {
		a.resolved.Store(name, action)
	}
	return action, err
}

func (b *builder) lateAction(t *Task, n *source.Node, c call, keywords grammar, at place) *LateAction {
	b.ifReached(n, b.fate(t, at), func(b *builder) { b.checkTemplates(t.Pos, c.late) })
	at.dynamic = true
	return &LateAction{Name: c.late, load: func(ctx context.Context, name string) (*Action, error) {
		b, c, t := b.newBuilder(ctx), c, *t
		var fault *problem.Problem
		if c.spec, fault = b.resolve(name, t.Pos, at); fault != nil {
			return nil, fault
		}
		if c.spec.Traits.Has(trait.Directs) { // a run must recognise these before it reaches them
			return nil, problem.At(t.Pos, "%s cannot be named by a template", name).Fix("write its name out, and choose with when")
		}
		c.written, t.Action = name, &Action{Name: c.spec.Name, Written: name}
		b.readArguments(&t, n, c, keywords, at)
		return t.Action, b.err()
	}}
}
