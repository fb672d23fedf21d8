package engine

import (
	"slices"
	"sync/atomic"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// A frame is everything that a task inherits from what stands around it. It is
// worked out on the way in, because one parsed file is included from many places.
type frame struct {
	pos      problem.Pos
	task     *playbook.Task     // the task or block that was entered last
	keywords *playbook.Keywords // shared with other frames, so never changed
	role     *roleUse
	vars     vars.Stack // of blocks, imports and the task
	params   vars.Stack // of roles, and then of includes and looped blocks
	nest     *Nest
	includes int // how deeply they nest here
	handler  bool
	traits   trait.Set // of the task's action
	parallel bool      // the task runs several items at once
	identity string    // what an include adds to the key of the role that is entered next

	latest *atomic.Pointer[inheritance] // of all the play's frames
	world  World                        // which works out digests
	digest Digest                       // of the task and all around it
}

// A roleUse is a role inside those that depend on it or include it.
type roleUse struct {
	*playbook.Role
	key            string
	parent         *roleUse
	defaults, vars vars.Stack
	lineage        lineage
	entered        int // how often a dependency was, at any depth; counted where the role is not one itself
	// Around is set in a role that YAML includes or imports, and in its dependencies:
	// the keywords in force there. Entries are those of the dependencies down to this one.
	around, entries *playbook.Keywords
}

// A lineage is what the roles inside a role get from it and from those around it,
// which is nothing of their dependencies. There, as in Ansible, a role's vars files
// beat the vars that it was given.
type lineage struct{ defaults, vars, params vars.Stack }

// enter returns the frame of a task or a block that stands in f.
func (f *frame) enter(t *playbook.Task) *frame {
	inner := &frame{
		pos: t.Pos, task: t, keywords: f.inherit(t), role: f.role,
		vars: f.vars, params: f.params, nest: f.nest, includes: f.includes, handler: f.handler,
		latest: f.latest, world: f.world, digest: f.world.DigestTask(f.digest, t),
	}
	if t.Action != nil {
		inner.traits = registry.TraitsOf(t.Action.Name)
		if m := t.Action.Module; m != nil && m.RunsOnce {
			inner.traits |= trait.RunsOnce
		}
	}
	inner.parallel = t.Loop != nil && t.Loop.Parallel != nil
	if t.Block == nil || t.Block.Role == nil {
		inner.vars = f.vars.With(t.Vars)
		return inner
	}
	role := t.Block.Role
	var outer lineage
	if f.role != nil {
		outer = f.role.lineage
	}
	own := lineage{
		defaults: outer.defaults.With(role.Defaults...),
		vars:     outer.vars.With(role.Given).With(role.Vars...),
		params:   outer.params.With(role.Params),
	}
	inner.role = &roleUse{
		Role: role, key: role.Key + f.identity, parent: f.role, lineage: own,
		defaults: role.Below.Defaults.With(own.defaults...),
		vars:     own.vars.With(role.Below.Vars...).With(role.Vars...).With(role.Given),
	}
	inner.params = own.params.With(f.params[len(outer.params):]...)
	if f.role != nil && role.Included {
		// As in Ansible, a role's parameters beat the vars with which it includes another.
		inner.params = inner.params.With(f.role.Params)
	}
	inner.rankKeywords(f, t)
	return inner
}

// An inheritance is the keywords of a task that stands among those of outer.
type inheritance struct {
	outer *playbook.Keywords
	task  *playbook.Task
	playbook.Keywords
}

// inherit returns the keywords of a task that stands in f. The hosts of a batch, and the
// items of a loop, mostly ask for the same one after another.
func (f *frame) inherit(t *playbook.Task) *playbook.Keywords {
	in := f.latest.Load()
	if in == nil || in.outer != f.keywords || in.task != t {
		in = &inheritance{f.keywords, t, task.Inherit(f.keywords, &t.Keywords)}
		f.latest.Store(in)
	}
	return &in.Keywords
}

// rankKeywords follows Ansible for the frame of a role's block t, which stands in
// outer: the keywords around an included or imported role beat those of its dependencies.
func (f *frame) rankKeywords(outer *frame, t *playbook.Task) {
	switch use, parent := f.role, outer.role; {
	case use.Included && len(use.Dependencies) > 0 && !source.IsTOML(t.Pos.File):
		use.around, use.entries = f.keywords, &playbook.Keywords{}
	case parent != nil && parent.around != nil && !use.Included:
		use.around, use.entries = parent.around, new(task.Inherit(parent.entries, &t.Keywords))
		k := task.Inherit(use.entries, use.around)
		k.When, k.Tags, k.Collections = f.keywords.When, f.keywords.Tags, f.keywords.Collections
		f.keywords = &k
	}
}

// ignoreNothing clears ignore_errors and ignore_unreachable in a frame that is not shared yet.
func (f *frame) ignoreNothing() {
	f.keywords = new(*f.keywords)
	f.keywords.IgnoreErrors, f.keywords.IgnoreUnreachable = nil, nil
}

// with returns f with further parameters.
func (f *frame) with(params ...vars.Layer) *frame {
	inner := *f
	inner.params = f.params.With(params...)
	return &inner
}

// within returns f inside one more nest.
func (f *frame) within(n Nest) *frame {
	inner := *f
	n.Outer, inner.nest = f.nest, &n
	return &inner
}

func (f *frame) context(p *play) playbook.Context {
	in := playbook.Context{Play: p.written, Handlers: f.handler, Vars: slices.Concat(f.vars, f.params)}
	if f.role != nil {
		in.Role, in.RoleVars = f.role.Role, f.role.lineage.vars
	}
	return in
}

// scope returns the variables of a frame. Without a host, they are those that all
// hosts have in common.
func (p *play) scope(f *frame, b *batch, h *host, own vars.Stack) (*vars.Scope, error) {
	var scope *vars.Scope
	var err error
	if h != nil {
		scope, err = p.run.hostScope(h, p.written.Dir)
	} else {
		scope = &vars.Scope{Extra: p.run.project.ExtraVars, MergeDicts: p.run.project.Settings.MergesDicts()}
	}
	exposed := p.additions.exposed.Load()
	scope.PlayDefaults, scope.PlayRoles = exposed.Defaults, exposed.Vars
	if f.role != nil {
		scope.RoleDefaults, scope.Role = f.role.defaults, f.role.vars
	}
	scope.Play, scope.Task, scope.Params = own, f.vars, f.params
	scope.Magic = &taskMagic{p, b, f}
	return scope, err
}
