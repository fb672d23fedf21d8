package vars

import (
	"iter"

	"github.com/drover-run/drover/runtime/internal/lang"
)

// A Scope is what one task sees on one host. Its fields are the levels of
// precedence, from the weakest to the strongest.
type Scope struct {
	PlayDefaults *Pile // of every role that the play exposes
	RoleDefaults Stack // of the task's own role, and those around it
	Inventory    Stack // groups and the host, with group_vars and host_vars
	// The Host's facts come here.
	Play      Stack // vars, vars_prompt, vars_files
	PlayRoles *Pile
	Role      Stack
	Task      Stack // blocks and imports, then the task
	Host      *Host // include_vars, then set_fact and register; nil without a host
	Params    Stack // of roles and includes
	Extra     Stack
	Magic     lang.Scope

	// InjectFacts makes each fact a variable too, beside ansible_facts.
	InjectFacts bool
	// MergeDicts is hash_behaviour = merge.
	MergeDicts bool
}

// Lookup implements [lang.Scope].
func (s *Scope) Lookup(name string) (any, bool) {
	if name == "vars" {
		return lang.View{Scope: s}, true
	}
	if v, ok := s.Magic.Lookup(name); ok {
		return v, true
	}
	v, ok := s.Find(name)
	return v.Value, ok
}

// Find returns the strongest setting of a variable that is not a magic one.
func (s *Scope) Find(name string) (Var, bool) {
	if s.MergeDicts {
		return s.merged(name)
	}
	if v, ok := find(name, s.Extra, s.Params); ok {
		return v, true
	}
	if s.Host != nil {
		if v, ok := s.Host.find(name); ok {
			return v, true
		}
	}
	if v, ok := find(name, s.Task, s.Role, s.PlayRoles.Squashed(), s.Play); ok {
		return v, true
	}
	if v, ok := s.fact(name); ok {
		return Var{Value: s.Host.guarded(name, v)}, true
	}
	return find(name, s.Inventory, s.RoleDefaults, s.PlayDefaults.Squashed())
}

func find(name string, levels ...Stack) (Var, bool) {
	for _, level := range levels {
		if v, ok := level.Find(name); ok {
			return v, true
		}
	}
	return Var{}, false
}

func (s *Scope) fact(name string) (any, bool) {
	switch {
	case s.Host == nil:
		return nil, false
	case name == "ansible_facts":
		return s.Host.Facts().Short, true
	case s.InjectFacts || name == "ansible_local":
		return s.Host.Facts().Given.Get(name)
	}
	return nil, false
}

// Names implements [lang.Scope].
func (s *Scope) Names() iter.Seq[string] {
	var facts, included, set Layer
	if s.Host != nil {
		included, set = s.Host.layers()
		facts.Put("ansible_facts", Var{})
		for key := range s.Host.Facts().Given.All() {
			if name, ok := key.(string); ok && (s.InjectFacts || name == "ansible_local") {
				facts.Put(name, Var{})
			}
		}
	}
	levels := []lang.Scope{
		s.PlayDefaults.Stack(), s.RoleDefaults, s.Inventory, facts, s.Play, s.PlayRoles.Stack(), s.Role,
		s.Task, included, set, s.Params, s.Extra, s.Magic,
	}
	return func(yield func(string) bool) {
		for _, level := range levels {
			for name := range level.Names() {
				if !yield(name) {
					return
				}
			}
		}
	}
}
