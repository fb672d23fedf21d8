package engine

import (
	"context"
	"slices"

	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/run/task"
)

// PlayScope returns a play's name, and what a host sees as it begins that play. The
// scope is nil if the play is not for that host. No prompt is asked.
func PlayScope(ctx context.Context, p *project.Project, written *playbook.Play, name string) (string, *vars.Scope, error) {
	r, err := newRun(p, Options{})
	if err != nil {
		return "", nil, err
	}
	r.runner = &task.Runner{Stopping: ctx}
	play, err := r.newPlay(ctx, written, task.YAML)
	if err != nil {
		return "", nil, err
	}
	h := r.hosts.get(name)
	if !slices.Contains(play.hosts.members, h) {
		return play.name, nil, nil
	}
	c := &cursor{run: r, play: play, batch: play.newBatch(play.hosts.members), host: h, ctx: ctx}
	scope, err := c.scope(play.top, h)
	return play.name, scope, err
}

// LaterSettings lists the tasks, blocks and roles of a play that give a variable a
// value of their own. It cannot see into what is included at run time.
func LaterSettings(play *playbook.Play, name string) (settings []vars.Setting) {
	note := func(level string, stack ...vars.Layer) {
		if v, ok := vars.Stack(stack).Find(name); ok {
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
			note("task vars", t.Vars)
			switch {
			case t.Register == name:
				note("register", vars.Layer{name: {Pos: t.Pos}})
			case t.Block == nil && registry.TraitsOf(t.Action.Name).Has(trait.SetsArguments) && argument(t, name) != nil:
				note("set_fact", vars.Layer{name: {Value: argument(t, name), Pos: t.Pos}})
			case t.Block != nil:
				if role := t.Block.Role; role != nil {
					note("inside role "+role.Name+", its parameter", role.Params)
					note("inside role "+role.Name+", its vars", role.Vars...)
					note("inside role "+role.Name+", its default", role.Defaults...)
				}
				walk(slices.Concat(t.Block.Body, t.Block.Rescue, t.Block.Always))
			}
		}
	}
	walk(slices.Concat(play.PreTasks, play.Tasks, play.PostTasks, play.Handlers))
	return settings
}
