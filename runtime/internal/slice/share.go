package slice

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/connect"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/playbook"
	"github.com/drover-run/drover/runtime/internal/vars"
)

// A Share is one run's part of an inventory. A nil Share is all of it.
type Share struct {
	others map[string]int // the slice of each host that another run has

	mu       sync.RWMutex
	acquired map[string]bool // names that hosts get from tasks
}

// Has reports whether a host is this run's.
func (s *Share) Has(host string) bool { return s == nil || s.others[host] == 0 }

// Expect notes the variables that tasks will register or set.
func (s *Share) Expect(tasks []*playbook.Task) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for t := range all(tasks) {
		s.acquired[t.Register] = true
		if t.Action == nil || t.Action.Name != "set_fact" {
			continue
		}
		for _, written := range t.Action.Args {
			args, _ := lang.Parts(written).(value.Dict)
			for name := range args.All() {
				s.acquired[value.Str(name)] = true
			}
		}
	}
}

// Observe notes the variables that one of this run's hosts got. The other runs'
// hosts will have got them too.
func (s *Share) Observe(u vars.Update) {
	if s == nil {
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
	if s.Has(scope.Host.Name) {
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
	acquired := f.share.acquired[name]
	f.share.mu.RUnlock()
	if acquired || !ok && strings.HasPrefix(name, "ansible_") && !connect.Reserved(name) && !f.Host.Facts().Gathered() {
		return f.unknown(name), true
	}
	return v, ok
}

func (f *foreign) unknown(name string) any {
	return Unknown(problem.New("%s of %s is not known here, since that host is in slice %d", name, f.Host.Name, f.share.others[f.Host.Name]).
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
func Unknown(why error) any { return lang.Deferred(func() (any, error) { return nil, why }) }
