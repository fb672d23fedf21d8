package check

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// variables takes a name as defined if anything anywhere defines it. Which hosts
// and tasks see it is for a run to find out.
type variables struct {
	defined   map[string][]*lang.Template // with the templates in their values
	optional  map[string]bool
	used      map[string]mention      // the first, or the first that is not handled
	templates map[*lang.Template]bool // those in defined
}

// A mention is a use of a variable, by the task at pos.
type mention struct {
	lang.Use
	pos problem.Pos
	at  place
}

func newVariables() variables {
	return variables{map[string][]*lang.Template{}, map[string]bool{}, map[string]mention{}, map[*lang.Template]bool{}}
}

func (v variables) declare(names ...string) {
	for _, name := range names {
		if _, ok := v.defined[name]; !ok {
			v.defined[name] = nil
		}
	}
}

func (v variables) define(layers ...vars.Layer) {
	for _, layer := range layers {
		for name, variable := range layer {
			v.declare(name)
			lang.EachTemplate(variable.Value, func(t *lang.Template) {
				if !v.templates[t] {
					v.templates[t], v.defined[name] = true, append(v.defined[name], t)
				}
			})
		}
	}
}

// use checks the templates in a value that the task at pos evaluates.
func (c *checker) use(v any, pos problem.Pos, at place) {
	if !lang.Constant(v) {
		lang.EachTemplate(v, func(t *lang.Template) { c.absorb(c.survey(t), pos, at) })
	}
}

func (c *checker) survey(t *lang.Template) *lang.Survey {
	if c.surveys[t] == nil {
		c.surveys[t] = t.Survey()
	}
	return c.surveys[t]
}

func (c *checker) absorb(s *lang.Survey, pos problem.Pos, at place) {
	for _, err := range s.Faults {
		c.add(at.severity, err)
	}
	for _, name := range s.Optional {
		c.optional[name] = true
	}
	for _, use := range s.Variables {
		if old, ok := c.used[use.Name]; !ok || at.severity < old.at.severity {
			c.used[use.Name] = mention{use, pos, at}
		}
	}
	for _, use := range s.Lookups {
		c.lookup(use, pos, at)
	}
}

// undefined follows the variables that are used to those that their values use, and
// warns of each that nothing defines.
func (c *checker) undefined() {
	followed := map[string]bool{}
	for len(followed) < len(c.used) {
		for _, name := range slices.Sorted(maps.Keys(c.used)) {
			if m := c.used[name]; !followed[name] {
				followed[name] = true
				for _, t := range c.defined[name] {
					c.absorb(c.survey(t), m.pos, m.at)
				}
			}
		}
	}
	for name, m := range c.used {
		if _, ok := c.defined[name]; !ok && !c.optional[name] && !given(name) {
			c.add(Warning, problem.At(m.Use.Pos, "nothing defines the variable %q", name).
				Fix("define it, or give the inventory or -e that does").Suggest(name, maps.Keys(c.defined)))
		}
	}
}

// given reports whether a run, or an action that gathers facts, may set a variable.
func given(name string) bool {
	family, _, _ := strings.Cut(name, "_")
	return slices.Contains([]string{"ansible", "inventory", "template", "getent", "facter", "ohai"}, family) && family != name ||
		slices.Contains([]string{
			"hostvars", "groups", "group_names", "playbook_dir", "play_hosts", "role_name", "role_names", "role_path",
			"vars", "environment", "packages", "services", "discovered_interpreter_python", "gather_subset", "module_setup",
		}, name)
}

// static evaluates v from the variables around a task, or gives nil. It runs no lookup.
func (c *checker) static(v any, at place) any {
	if lang.Constant(v) {
		return v
	}
	magic := vars.Layer{"playbook_dir": {Value: at.Dir}}
	if role := at.role(); role != nil {
		magic["role_path"], magic["role_name"] = vars.Var{Value: role.Path}, vars.Var{Value: role.ShortName()}
	}
	scope := &inertScope{checker: c, stack: slices.Concat(at.vars, c.ExtraVars).With(magic)}
	if !c.inert(v) {
		return nil
	}
	v, err := c.Lang.Eval(c.ctx, v, scope)
	if err != nil || scope.lacked {
		return nil
	}
	return v
}

func (c *checker) inert(v any) bool {
	inert := true
	lang.EachTemplate(v, func(t *lang.Template) {
		s := c.survey(t)
		inert = inert && len(s.Lookups)+len(s.Templates) == 0
	})
	return inert
}

// An inertScope leaves out the variables that would run a lookup.
type inertScope struct {
	*checker
	stack  vars.Stack
	lacked bool // a default may have stood in for what a host will have
}

func (s *inertScope) Lookup(name string) (any, bool) {
	v, ok := s.stack.Lookup(name)
	ok = ok && s.inert(v)
	s.lacked = s.lacked || !ok
	return v, ok
}

func (s *inertScope) Names() iter.Seq[string] { return s.stack.Names() }
