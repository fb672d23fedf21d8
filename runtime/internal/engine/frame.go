package engine

import (
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/journal"
	"github.com/drover-run/drover/runtime/internal/playbook"
	"github.com/drover-run/drover/runtime/internal/task"
	"github.com/drover-run/drover/runtime/internal/vars"
)

// A frame is everything that a task inherits from what stands around it. It is
// worked out on the way in, because one parsed file is included from many places.
type frame struct {
	pos      problem.Pos
	keywords playbook.Keywords
	role     *roleUse
	vars     vars.Stack // of blocks, imports and the task
	params   vars.Stack // of roles, includes and looped blocks
	includes int        // how deeply they nest here
	handler  bool
	parallel bool // the task runs several items at once

	digests *journal.Digests
	digest  journal.Digest // of the task and all around it
}

// A roleUse is a role inside those that depend on it or include it.
type roleUse struct {
	*playbook.Role
	parent         *roleUse
	defaults, vars vars.Stack
}

// enter returns the frame of a task or a block that stands in f.
func (f *frame) enter(t *playbook.Task) *frame {
	inner := &frame{
		pos: t.Pos, keywords: task.Inherit(&f.keywords, &t.Keywords), role: f.role,
		vars: f.vars.With(t.Vars), params: f.params, includes: f.includes, handler: f.handler,
		digests: f.digests, digest: f.digests.Task(f.digest, t),
	}
	inner.parallel = t.Loop != nil && t.Loop.Parallel != nil
	if t.Block == nil || t.Block.Role == nil {
		return inner
	}
	role := t.Block.Role
	var outer roleUse
	if f.role != nil {
		outer = *f.role
	}
	inner.role = &roleUse{
		Role: role, parent: f.role,
		defaults: slices.Concat(dependencyLayers(role, roleDefaults), outer.defaults, role.Defaults),
		vars:     slices.Concat(outer.vars, dependencyLayers(role, roleVars), role.Vars),
	}
	inner.params = f.params.With(role.Params)
	return inner
}

// with returns f with further parameters.
func (f *frame) with(params ...vars.Layer) *frame {
	inner := *f
	inner.params = f.params.With(params...)
	return &inner
}

func (f *frame) context(p *play) playbook.Context {
	in := playbook.Context{Play: p.Play, Handlers: f.handler, Vars: slices.Concat(f.vars, f.params)}
	if f.role != nil {
		in.Role = f.role.Role
	}
	return in
}

func roleDefaults(r *playbook.Role) vars.Stack { return r.Defaults }
func roleVars(r *playbook.Role) vars.Stack     { return r.Vars }

// dependencyLayers collects one kind of variables from all that a role depends on.
func dependencyLayers(role *playbook.Role, kind func(*playbook.Role) vars.Stack) vars.Stack {
	var stack vars.Stack
	for _, dependency := range role.Dependencies {
		stack = append(append(stack, dependencyLayers(dependency, kind)...), kind(dependency)...)
	}
	return stack
}

// scope returns the variables of a frame. Without a host, they are those that all
// hosts have in common.
func (p *play) scope(f *frame, b *batch, h *host, own vars.Stack) (*vars.Scope, error) {
	scope := &vars.Scope{Extra: p.ExtraVars, MergeDicts: p.Settings.MergesDicts()}
	var err error
	if h != nil {
		scope, err = p.hostScope(h, p.Dir)
	}
	exposed := p.exposed.Load()
	scope.PlayDefaults, scope.PlayRoles = exposed.defaults, exposed.vars
	if f.role != nil {
		scope.RoleDefaults, scope.Role = f.role.defaults, f.role.vars
	}
	scope.Play, scope.Task, scope.Params = own, f.vars, f.params
	scope.Magic = &taskMagic{p, b, f}
	return scope, err
}
