package vars

import (
	"iter"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// A Scope is what one task sees on one host. Its fields are the levels of
// precedence, from the weakest to the strongest. Facts come after Inventory,
// and the Host's other variables after Play.
type Scope struct {
	Fallback  lang.Scope // what a connection assumes, such as ansible_host; may be nil
	Defaults  Stack      // of roles
	Inventory Stack      // groups and the host, with group_vars and host_vars
	Play      Stack      // play, vars_files, roles, blocks, the task
	Host      *Host      // nil before hosts are chosen
	Params    Stack      // of roles and includes
	Extra     Stack
	Magic     lang.Scope

	// InjectFacts makes each fact a variable too, beside ansible_facts.
	InjectFacts bool
}

// Lookup implements [lang.Scope].
func (s *Scope) Lookup(name string) (any, bool) {
	if name == "vars" {
		return lang.View{Scope: s}, true
	}
	if v, ok := s.Magic.Lookup(name); ok {
		return v, true
	}
	if v, ok := s.Find(name); ok {
		return v.Value, true
	}
	if s.Fallback != nil {
		return s.Fallback.Lookup(name)
	}
	return nil, false
}

// Find returns the strongest setting of a variable that is not a magic one.
func (s *Scope) Find(name string) (Var, bool) {
	if v, ok := s.Extra.Find(name); ok {
		return v, true
	}
	if v, ok := s.Params.Find(name); ok {
		return v, true
	}
	if s.Host != nil {
		if v, ok := s.Host.find(name); ok {
			return v, true
		}
	}
	if v, ok := s.Play.Find(name); ok {
		return v, true
	}
	if v, ok := s.fact(name); ok {
		return Var{Value: v}, true
	}
	if v, ok := s.Inventory.Find(name); ok {
		return v, true
	}
	return s.Defaults.Find(name)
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
	levels := []lang.Scope{s.Defaults, s.Inventory, s.Play, s.Params, s.Extra, s.Magic}
	var facts value.Dict
	if s.Host != nil {
		included, set := s.Host.layers()
		levels = append(levels, included, set, Layer{"ansible_facts": {}})
		facts = s.Host.Facts().Given
	}
	return func(yield func(string) bool) {
		for _, level := range levels {
			for name := range level.Names() {
				if !yield(name) {
					return
				}
			}
		}
		for key := range facts.All() {
			if name, ok := key.(string); ok && (s.InjectFacts || name == "ansible_local") && !yield(name) {
				return
			}
		}
	}
}
