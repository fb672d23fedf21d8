package inventory

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// This file gives a host's variables while sources are still being read. As in Ansible,
// they are not yet those of a run: a host is in all only if a source has put it there,
// and is still in ungrouped after it has joined another group.

// variables returns what h's expressions see.
func (c *construction) variables(h *host) (vars.Stack, error) {
	groups := reach(h.groups, parentsOf)
	sortByPrecedence(groups)
	var stack vars.Stack
	for _, g := range groups {
		if len(g.vars) > 0 {
			stack = append(stack, g.vars)
		}
	}
	names := slices.DeleteFunc(groupNames(groups), func(name string) bool { return name == all })
	slices.Sort(names)
	identity := vars.Layer{
		"inventory_hostname":       {Value: c.reader.Data(h.Name)},
		"inventory_hostname_short": {Value: c.reader.Data(shortName(h.Name))},
		"group_names":              {Value: c.reader.Data(value.Strings(names))},
	}
	var err error
	if c.useFiles {
		if stack, err = c.graph.withFiles(c.files, stack, c.dirs, "group_vars", groupNames(h.groupsByArrival())...); err != nil {
			return nil, err
		}
	}
	if stack, err = c.graph.withFiles(c.files, stack.With(h.origin, h.vars, identity), c.dirs, "host_vars", h.Name); err != nil {
		return nil, err
	}
	var known vars.Layer
	cached := c.facts.Get(h.Name)
	for key, v := range cached.Given.All() {
		name := value.Str(key)
		if cached.Secret(name) {
			v = lang.Secret(v)
		}
		known.Put(name, vars.Var{Value: revived{v}})
	}
	return stack.With(known), nil
}

// earlierFolders returns the folder of each file read so far, at its last mention.
func (l *loader) earlierFolders() (dirs []string) {
	for _, name := range l.done {
		if dir := filepath.Dir(name); filepath.IsAbs(name) { // or else it is a list of hosts
			dirs = append(slices.DeleteFunc(dirs, func(other string) bool { return other == dir }), dir)
		}
	}
	return dirs
}

// groupsByArrival returns h's groups and their ancestors, in the order in which h came to
// be in each. Here that order decides among group_vars files, whatever the groups' depth.
func (h *host) groupsByArrival() []*group {
	var order []*group
	since := map[*group]int{}
	var visit func(g *group, at int)
	visit = func(g *group, at int) {
		if earlier, seen := since[g]; seen && earlier <= at {
			return
		}
		since[g] = at
		for i, parent := range g.parents {
			visit(parent, max(at, g.linked[i]))
		}
		order = append(slices.DeleteFunc(order, func(other *group) bool { return other == g }), g)
	}
	for i, g := range h.groups {
		visit(g, h.joined[i])
	}
	slices.SortStableFunc(order, func(a, b *group) int { return cmp.Compare(since[a], since[b]) })
	return order
}

// A revived value is ready to be evaluated, whatever the Reader.
type revived struct{ value any }

// An unfinishedScope makes each variable ready to be evaluated as it is looked up.
type unfinishedScope struct {
	stack  vars.Stack
	reader *source.Reader
	merge  bool
}

func (c *construction) scope(stack, extra vars.Stack) lang.Scope {
	return unfinishedScope{stack.With(extra...), c.reader, c.options.MergeDicts}
}

func (s unfinishedScope) Names() iter.Seq[string] { return s.stack.Names() }

func (s unfinishedScope) Lookup(name string) (v any, found bool) {
	for _, layer := range slices.Backward(s.stack) {
		set, ok := layer[name]
		if !ok {
			continue
		}
		weaker, ready := set.Value.(revived)
		if !ready {
			weaker.value = s.reader.Revive(set.Value, set.Pos)
		}
		if !s.merge {
			return weaker.value, true
		}
		if found {
			weaker.value = lang.Overlay(weaker.value, v)
		}
		v, found = weaker.value, true
	}
	return v, found
}
