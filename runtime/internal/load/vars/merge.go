package vars

import (
	"slices"

	"github.com/drover-run/drover/runtime/internal/lang"
)

// Merged is [Stack.Find] under hash_behaviour = merge: each setting of name that is
// a dict is laid over the weaker ones.
func (s Stack) Merged(name string) (merged Var, found bool) {
	for _, layer := range s {
		if v, ok := layer[name]; ok {
			merged, found = Var{Value: lang.Overlay(merged.Value, v.Value), Pos: v.Pos}, true
		}
	}
	return merged, found
}

// merged is the same for all of s. As in Ansible, a task's variable still replaces
// its block's, and set_fact what it set before.
func (s *Scope) merged(name string) (Var, bool) {
	only := func(v Var, ok bool) Stack {
		if !ok {
			return nil
		}
		return Stack{{name: v}}
	}
	var fact, own Stack
	if v, ok := s.fact(name); ok {
		fact = only(Var{Value: s.Host.guarded(name, v)}, true)
	}
	if s.Host != nil {
		s.Host.mu.RLock()
		defer s.Host.mu.RUnlock()
		own = Stack{s.Host.included, s.Host.set}
	}
	return slices.Concat(s.PlayDefaults.setting(name), s.RoleDefaults, s.Inventory, fact, s.Play, s.PlayRoles.setting(name), s.Role,
		only(s.Task.Find(name)), own, s.Params, s.Extra).Merged(name)
}

// Over returns l with its dicts laid over those of lower.
func (l Layer) Over(lower Layer) (merged Layer) {
	for name := range l.Names() {
		v, _ := Stack{lower, l}.Merged(name)
		merged.Put(name, v)
	}
	return merged
}

// setting returns a stack that holds every layer of p which sets name.
func (p *Pile) setting(name string) Stack {
	if _, set := p.Squashed().Find(name); !set {
		return nil
	}
	return p.Stack()
}
