package slice

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/facts"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// A Share is one run's part of an inventory. A nil Share is all of it.
type Share struct {
	sliced bool              // other runs have the other hosts; if not, they are only left out
	others map[string]string // where each of those is, as "slice 2"

	mu       sync.RWMutex
	acquired map[string]bool // names that hosts get from tasks
	// unread has the tasks that bring in variables whose names only running them
	// tells. It is false for those that this run has learnt the names from.
	unread map[*playbook.Task]bool
}

// Has reports whether a host is this run's.
func (s *Share) Has(host string) bool { return s == nil || s.others[host] == "" }

// Sliced reports whether other runs work on the rest of the hosts.
func (s *Share) Sliced() bool { return s != nil && s.sliced }

// Expect notes the variables that tasks will register or set.
func (s *Share) Expect(tasks []*playbook.Task) {
	if !s.Sliced() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for t := range playbook.Walk(tasks) {
		for name := range t.Registered() {
			s.acquired[name] = true
		}
		if _, known := s.unread[t]; known || t.Action == nil {
			continue
		}
		switch traits := registry.TraitsOf(t.Action.Name); {
		case traits.Has(trait.IncludesVars | trait.IncludesTasks | trait.IncludesRole):
			s.unread[t] = true
		case traits.Has(trait.SetsArguments):
			for _, written := range t.Action.Args {
				args, isMap := lang.Parts(written).(value.Dict)
				for name := range args.All() {
					s.acquired[value.Str(name)] = true
				}
				if !isMap || args.Has(playbook.FactNames) {
					s.unread[t] = true
				}
			}
		}
	}
}

// Ran notes that a task has succeeded on one of this run's hosts. If its arguments
// are the same for every host, it brings in nothing else for the other runs' hosts.
func (s *Share) Ran(t *playbook.Task) {
	if !s.Sliced() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unread[t] {
		s.unread[t] = slices.ContainsFunc(t.Action.Args, func(args any) bool { return !lang.Evaluated(args) })
	}
}

// Observe notes the variables that one of this run's hosts got. The other runs'
// hosts will have got them too.
func (s *Share) Observe(u vars.Update) {
	if !s.Sliced() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for name := range (vars.Stack{u.Set, u.Included}).Names() {
		s.acquired[name] = true
	}
	for name := range u.Facts.All() {
		s.acquired[value.Str(name)] = true
	}
}

// View returns a host's variables as hostvars may show them. For another run's
// host, what only that run can know is an error that no default hides.
func (s *Share) View(scope *vars.Scope) lang.Scope {
	if !s.Sliced() || s.Has(scope.Host.Name) {
		return scope
	}
	return &foreign{scope, s}
}

type foreign struct {
	*vars.Scope
	share *Share
}

func (f *foreign) Lookup(name string) (any, bool) {
	if name == "ansible_facts" {
		return lang.View{Scope: foreignFacts{f}}, true
	}
	v, ok := f.Scope.Lookup(name)
	if _, extra := f.Extra.Find(name); extra || f.Host.Facts().Given.Has(name) {
		return v, ok
	}
	f.share.mu.RLock()
	defer f.share.mu.RUnlock()
	switch {
	case f.share.acquired[name]:
		return f.unknown(name), true
	case ok || facts.Reserved(name):
		return v, ok
	case strings.HasPrefix(name, "ansible_") && !f.Host.Facts().Gathered():
		return f.unknown(name), true
	}
	if t := f.share.firstUnread(); t != nil {
		return f.unknown(name + ", which the " + t.Action.Name + " at " + t.Pos.String() + " may set,"), true
	}
	return nil, false
}

// Names lists what tasks have given this slice's hosts too, so that reading all of the
// host's variables fails as reading one of those does.
func (f *foreign) Names() iter.Seq[string] {
	names := slices.Collect(f.Scope.Names())
	f.share.mu.RLock()
	defer f.share.mu.RUnlock()
	for _, name := range slices.Sorted(maps.Keys(f.share.acquired)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return slices.Values(names)
}

func (s *Share) firstUnread() (first *playbook.Task) {
	for t, unread := range s.unread {
		if unread && (first == nil || cmp.Or(cmp.Compare(t.Pos.File, first.Pos.File), t.Pos.Line-first.Pos.Line) < 0) {
			first = t
		}
	}
	return first
}

func (f *foreign) unknown(name string) any {
	return Unknown(problem.New("%s is not known here for %s, since that host is in %s", name, f.Host.Name, f.share.others[f.Host.Name]).
		Fix("use inventory variables, or facts in a cache that the slices share; or run this play unsliced"))
}

type foreignFacts struct{ of *foreign }

func (f foreignFacts) Lookup(name string) (any, bool) {
	facts := f.of.Host.Facts()
	if v, ok := facts.Short.Get(name); ok {
		return v, true
	}
	f.of.share.mu.RLock()
	defer f.of.share.mu.RUnlock()
	if !facts.Gathered() || f.of.share.acquired[name] {
		return f.of.unknown("the fact " + name), true
	}
	return nil, false
}

func (f foreignFacts) Names() iter.Seq[string] {
	facts := f.of.Host.Facts()
	var names []string
	if !facts.Gathered() {
		names = append(names, "list") // so that reading them all fails too
	}
	for name := range facts.Short.All() {
		names = append(names, value.Str(name))
	}
	return slices.Values(names)
}

// Unknown returns a value that fails whoever reads it, even under default.
func Unknown(why error) any {
	return lang.Deferred(func() (any, error) { return nil, lang.Refusal{Err: why} })
}
