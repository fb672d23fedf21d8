package engine

import (
	"slices"
	"sync"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
)

// exposedRoles are those whose variables the whole play sees. Only the latest may be added to.
type exposedRoles struct {
	playbook.Exposed
	roles     []*playbook.Role
	known     map[*playbook.Role]bool // those in the latest's roles
	strongest []*playbook.Role        // the last to be added

	naming                 sync.Once
	listed, dependent, all []any
}

// with makes some roles the strongest, whether or not they are exposed already.
func (e *exposedRoles) with(roles []*playbook.Role, private bool) *exposedRoles {
	if slices.Equal(e.strongest, roles) {
		return e
	}
	next := &exposedRoles{Exposed: e.With(roles, private), roles: e.roles, known: e.known}
	if !private {
		next.strongest = roles
	}
	if next.known == nil {
		next.known = map[*playbook.Role]bool{}
	}
	for _, role := range roles {
		if !next.known[role] {
			next.roles, next.known[role] = append(next.roles, role), true
		}
	}
	return next
}

// names returns one of the variables that list roles.
func (e *exposedRoles) names(variable string) []any {
	e.naming.Do(e.name)
	switch variable {
	case "ansible_dependent_role_names":
		return e.dependent
	case "ansible_role_names":
		return e.all
	}
	return e.listed
}

func (e *exposedRoles) name() {
	var dependent, all value.Builder
	seen := map[*playbook.Role]bool{}
	var visit func(roles []*playbook.Role)
	visit = func(roles []*playbook.Role) {
		for _, role := range roles {
			if !seen[role] {
				seen[role] = true
				visit(role.Dependencies)
				dependent.Set(role.Name, nil)
			}
		}
	}
	for _, role := range e.roles {
		e.listed = append(e.listed, role.Name)
		visit(role.Dependencies)
	}
	e.dependent = dependent.Dict().Keys()
	for _, name := range slices.Concat(e.listed, e.dependent) {
		all.Set(name, nil)
	}
	e.all = all.Dict().Keys()
}
