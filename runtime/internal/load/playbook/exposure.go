package playbook

import (
	"slices"

	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// RoleFiles are the variables in the files of some roles, from the weakest.
type RoleFiles struct{ Defaults, Vars vars.Stack }

// filesOf returns those of roles, each after those of all that it depends on.
func filesOf(roles []*Role) (all RoleFiles) {
	for _, r := range roles {
		all.Defaults = append(append(all.Defaults, r.Below.Defaults...), r.Defaults...)
		all.Vars = append(append(all.Vars, r.Below.Vars...), r.Vars...)
	}
	return RoleFiles{all.Defaults.Compact(), all.Vars.Compact()}
}

// Exposed are the variables of the roles that a whole play sees.
type Exposed struct{ Defaults, Vars *vars.Pile }

// With makes some roles the strongest, whether or not they are exposed already. Under
// private, only those count that ask to be public.
func (e Exposed) With(roles []*Role, private bool) Exposed {
	files := filesOf(slices.DeleteFunc(slices.Clone(roles), func(r *Role) bool { return private && !r.Public }))
	return Exposed{e.Defaults.With(files.Defaults), e.Vars.With(files.Vars)}
}

// An exposure follows a list of roles that grows while its play is loaded.
type exposure struct {
	Exposed
	play  *Play
	roles int // how many it has taken in
}

func (e *exposure) catchUp(play *Play, roles []*Role, private bool) {
	if e.play != play {
		*e = exposure{play: play}
	}
	e.Exposed, e.roles = e.With(roles[e.roles:], private), len(roles)
}
