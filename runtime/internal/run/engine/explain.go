package engine

import (
	"context"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// PlayScopes are what one host sees in a play, before any task has run.
type PlayScopes struct {
	Name  string
	Start *vars.Scope // outside any role; nil if the play is not for that host
	Roles []RoleScope // in the order in which they are entered
}

// A RoleScope is what a host sees inside one use of a role.
type RoleScope struct {
	Role string
	Pos  problem.Pos
	*vars.Scope
}

// Scopes returns what a host sees in a play. No prompt is asked.
func Scopes(ctx context.Context, p *project.Project, written *playbook.Play, name string) (s PlayScopes, _ error) {
	r, err := newRun(p, Options{})
	if err != nil {
		return s, err
	}
	r.runner = &task.Runner{Stopping: ctx}
	play, err := r.newPlay(ctx, written, task.YAML)
	if err != nil {
		return s, err
	}
	h := r.hosts.get(name)
	if s.Name = play.name; !slices.Contains(play.hosts.members, h) {
		return s, nil
	}
	c := &cursor{run: r, play: play, batch: play.newBatch(1, play.hosts.members), host: h, ctx: ctx}
	if s.Start, err = c.scope(play.top, h); err != nil {
		return s, err
	}
	seen := map[*playbook.Task]bool{} // roles share their dependencies' blocks
	var walk func(outer *frame, list []*playbook.Task)
	walk = func(outer *frame, list []*playbook.Task) {
		for _, t := range list {
			if t.Block == nil || seen[t] {
				continue
			}
			seen[t] = true
			f := outer.enter(t)
			if role := t.Block.Role; role != nil {
				scope, _ := c.scope(f, h) // it can fail only as Start did
				s.Roles = append(s.Roles, RoleScope{role.Name, t.Pos, scope})
			}
			walk(f, slices.Concat(t.Block.Body, t.Block.Rescue, t.Block.Always))
		}
	}
	walk(play.top, slices.Concat(written.PreTasks, written.Tasks, written.PostTasks))
	return s, nil
}

// LaterSettings lists the tasks and blocks of a play that give a variable a
// value of their own. It cannot see into what is included at run time.
func LaterSettings(play *playbook.Play, name string) (settings []vars.Setting) {
	note := func(level string, stack ...vars.Layer) {
		if v, ok := vars.Stack(stack).Find(name); ok && !slices.ContainsFunc(settings, func(s vars.Setting) bool { return s.Pos == v.Pos && s.Level == level }) {
			settings = append(settings, vars.Setting{Var: v, Level: level})
		}
	}
	seen := map[*playbook.Task]bool{} // roles may share a dependency
	var walk func(list []*playbook.Task)
	walk = func(list []*playbook.Task) {
		for _, t := range list {
			if seen[t] {
				continue
			}
			seen[t] = true
			if t.Block == nil || t.Block.Role == nil { // a role's are in its scope
				note("task vars", t.Vars)
			}
			switch {
			case slices.Contains(slices.Collect(t.Registered()), name):
				note("register", vars.Layer{name: {Pos: t.Pos}})
			case t.Block == nil && registry.TraitsOf(t.Action.Name).Has(trait.SetsArguments) && argument(t, name) != nil:
				note("set_fact", vars.Layer{name: {Value: argument(t, name), Pos: t.Pos}})
			case t.Block != nil:
				walk(slices.Concat(t.Block.Body, t.Block.Rescue, t.Block.Always))
			}
		}
	}
	walk(slices.Concat(play.PreTasks, play.Tasks, play.PostTasks, play.Handlers))
	return settings
}
