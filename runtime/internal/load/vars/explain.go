package vars

import "slices"

// A Setting is one place that gives a variable a value.
type Setting struct {
	Var
	Level string // of precedence
}

// Settings lists every setting of a variable, from the strongest to the weakest.
func (s *Scope) Settings(name string) []Setting {
	var magic, fact, included, set Layer
	if v, ok := s.Magic.Lookup(name); ok {
		magic.Put(name, Var{Value: v})
	}
	if v, ok := s.fact(name); ok {
		fact.Put(name, Var{Value: v})
	}
	if s.Host != nil {
		included, set = s.Host.layers()
	}
	var settings []Setting
	for _, level := range []struct {
		name string
		Stack
	}{
		{"built in", Stack{magic}},
		{"extra variables", s.Extra},
		{"parameters", s.Params},
		{"set_fact or register", Stack{set}},
		{"include_vars", Stack{included}},
		{"task vars", s.Task},
		{"role vars", slices.Concat(s.PlayRoles.Stack(), s.Role)},
		{"play vars", s.Play},
		{"cached facts", Stack{fact}},
		{"inventory", s.Inventory},
		{"role defaults", slices.Concat(s.PlayDefaults.Stack(), s.RoleDefaults)},
	} {
		for _, layer := range slices.Backward(level.Stack) {
			v, ok := layer[name]
			// One file may be stacked twice, as is a role that two others depend on.
			if ok && !slices.ContainsFunc(settings, func(s Setting) bool { return s.Level == level.name && s.Pos == v.Pos }) {
				settings = append(settings, Setting{v, level.name})
			}
		}
	}
	return settings
}
