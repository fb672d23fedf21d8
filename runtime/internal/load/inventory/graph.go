package inventory

import (
	"iter"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// The groups that every inventory has.
const (
	all       = "all"
	ungrouped = "ungrouped"
)

// A graph is the hosts and groups of one reading of the sources.
type graph struct {
	hosts      map[string]*host
	hostOrder  []*host
	groups     map[string]*group
	groupOrder []*group
	localhost  *host // what the local machine's names mean: the first defined, or an implicit one

	changes int // counts the joins and links that sources have made

	dirs     []string           // beside the sources, for group_vars and host_vars
	folders  map[string]*folder // by path
	lineages map[lineageKey]lineage
}

type host struct {
	*Host
	groups   []*group   // those that hold it themselves
	joined   []int      // the graph's changes when a source put it in each of groups
	origin   vars.Layer // inventory_file and inventory_dir
	vars     vars.Layer
	implicit bool
}

type group struct {
	name              string
	priority          int
	vars              vars.Layer
	parents, children []*group
	linked            []int // the graph's changes when it got each of parents
	members           []member

	// Made on demand, and dropped by a change.
	hosts []*host
	names []any
}

type member struct {
	*host
	turn Turn
}

func newGraph() *graph {
	g := &graph{
		hosts: map[string]*host{}, groups: map[string]*group{},
		folders: map[string]*folder{}, lineages: map[lineageKey]lineage{},
	}
	g.group(all)
	g.topGroup(ungrouped)
	return g
}

func isLocal(name string) bool { return name == "localhost" || name == "127.0.0.1" || name == "::1" }

// find returns the host that name means, or nil.
func (g *graph) find(name string) *host {
	if h, ok := g.hosts[name]; ok || !isLocal(name) {
		return h
	}
	if g.localhost == nil {
		g.localhost = &host{Host: &Host{name}, implicit: true}
	}
	return g.localhost
}

func (g *graph) addHost(name string, origin vars.Layer) (h *host, added bool) {
	if h, ok := g.hosts[name]; ok {
		return h, false
	}
	h = &host{Host: &Host{name}}
	if g.localhost != nil && g.localhost.Name == name {
		h = g.localhost
	} else if g.localhost == nil && isLocal(name) {
		g.localhost = h
	}
	h.origin, h.implicit = origin, false
	g.hosts[name], g.hostOrder = h, append(g.hostOrder, h)
	g.groups[all].forget()
	return h, true
}

// keepHandles gives g's hosts the pointers that their namesakes had in old.
func (g *graph) keepHandles(old *graph) {
	if old.localhost != nil && old.localhost.implicit {
		if h := g.find(old.localhost.Name); h.implicit || h.Name == old.localhost.Name {
			h.Host = old.localhost.Host
		}
	}
	for name, h := range g.hosts {
		if before, ok := old.hosts[name]; ok {
			h.Host = before.Host
		}
	}
}

// set adds variables, and reports whether any was new or different.
func (h *host) set(layer vars.Layer) bool {
	old := h.vars
	h.vars = vars.Join(old, layer)
	for name, v := range layer {
		if before, ok := old[name]; !ok || !value.Equal(lang.Plain(before.Value), lang.Plain(v.Value)) {
			return true
		}
	}
	return false
}

// grouped reports whether h is in a group of the user's.
func (h *host) grouped() bool { return slices.ContainsFunc(h.groups, (*group).custom) }

func (g *group) custom() bool { return g.name != all && g.name != ungrouped }

// place puts a host with no group in ungrouped.
func (g *graph) place(h *host) {
	if !h.grouped() {
		g.groups[ungrouped].add(h, Turn{})
	}
}

// group returns the group of that name, which it makes if need be.
func (g *graph) group(name string) *group {
	if g.groups[name] == nil {
		g.groups[name] = &group{name: name, priority: 1}
		g.groupOrder = append(g.groupOrder, g.groups[name])
	}
	return g.groups[name]
}

func (g *graph) topGroup(name string) *group {
	found := g.group(name)
	g.adopt(found)
	return found
}

// adopt puts a group with no parent in all.
func (g *graph) adopt(child *group) {
	if len(child.parents) == 0 && child.name != all {
		g.attach(g.groups[all], child)
	}
}

// link makes child a child of parent, and reports whether that is new.
func (g *graph) link(parent, child *group, pos problem.Pos) (bool, error) {
	if slices.Contains(child.parents, parent) {
		return false, nil
	}
	if child.name == all {
		return false, problem.At(pos, "the group all holds every other, so it cannot be a child of %s", parent.name).Fix("remove it from those children")
	}
	if child == parent || len(child.children) > 0 {
		if path := parent.pathFrom(child, map[*group]bool{}); path != nil {
			return false, problem.At(pos, "groups form a cycle: %s > %s", strings.Join(path, " > "), child.name).Fix("remove %s from the children of %s", child.name, parent.name)
		}
	}
	g.attach(parent, child)
	return true, nil
}

func (g *graph) attach(parent, child *group) {
	parent.children, child.parents = append(parent.children, child), append(child.parents, parent)
	g.changes++
	child.linked = append(child.linked, g.changes)
	if len(child.members)+len(child.children) > 0 {
		parent.forget()
		clear(g.lineages)
	}
}

// pathFrom returns the names from ancestor down to g, or nil if it is not one.
func (g *group) pathFrom(ancestor *group, seen map[*group]bool) []string {
	if g == ancestor {
		return []string{g.name}
	}
	for _, parent := range g.parents {
		if !seen[parent] {
			seen[parent] = true
			if path := parent.pathFrom(ancestor, seen); path != nil {
				return append(path, g.name)
			}
		}
	}
	return nil
}

// join is [group.add] for a source.
func (g *graph) join(to *group, h *host) {
	if to.add(h, Turn{}) {
		g.changes++
		h.joined = append(h.joined, g.changes)
	}
}

// add makes h a member, and reports whether that is new.
func (g *group) add(h *host, turn Turn) bool {
	if slices.Contains(h.groups, g) {
		return false
	}
	at := len(g.members)
	for turn.Task != nil && at > 0 && g.members[at-1].turn.Task == turn.Task && g.members[at-1].turn.Rank > turn.Rank {
		at--
	}
	g.members, h.groups = slices.Insert(g.members, at, member{h, turn}), append(h.groups, g)
	hosts, names := g.hosts, g.names
	for _, holder := range h.groups {
		if holder == g || holder.name == ungrouped {
			holder.forget()
		}
	}
	// A loop may read a group between its additions to it.
	if names != nil && at == len(g.members)-1 && len(g.children) == 0 && g.custom() {
		hosts = append(hosts, h)
		g.hosts, g.names = hosts, value.Append(names, h.Name)
	}
	return true
}

// forget drops the lists of hosts that g is part of.
func (g *group) forget() {
	for _, above := range reach([]*group{g}, parentsOf) {
		above.hosts, above.names = nil, nil
	}
}

func parentsOf(g *group) []*group  { return g.parents }
func childrenOf(g *group) []*group { return g.children }

// reach returns from and every group that next leads to, breadth first.
func reach(from []*group, next func(*group) []*group) []*group {
	found := slices.Clone(from)
	seen := map[*group]bool{}
	for _, g := range from {
		seen[g] = true
	}
	for n := 0; n < len(found); n++ {
		for _, g := range next(found[n]) {
			if !seen[g] {
				seen[g], found = true, append(found, g)
			}
		}
	}
	return found
}

// holds reports whether a member still counts. A host leaves ungrouped by joining
// another group; asking here spares a search through the members then.
func (g *group) holds(h *host) bool { return g.name != ungrouped || !h.grouped() }

func (g *group) ownHosts() iter.Seq[*host] {
	return func(yield func(*host) bool) {
		for _, m := range g.members {
			if g.holds(m.host) && !yield(m.host) {
				return
			}
		}
	}
}

// allHosts returns g's own hosts, then its children's, then its grandchildren's.
func (g *group) allHosts() []*host {
	if g.hosts == nil {
		var set hostSet
		for _, below := range reach([]*group{g}, childrenOf) {
			for h := range below.ownHosts() {
				if !h.implicit || g.name != all {
					set.add(h)
				}
			}
		}
		g.hosts = set.list
	}
	return g.hosts
}

func (g *group) hostNames() []any {
	if g.names == nil {
		hosts := g.allHosts()
		g.names = make([]any, len(hosts))
		for n, h := range hosts {
			g.names[n] = h.Name
		}
	}
	return g.names
}

func groupNames(groups []*group) []string {
	names := make([]string, len(groups))
	for n, g := range groups {
		names[n] = g.name
	}
	return names
}

// A hostSet is hosts in order, each once.
type hostSet struct {
	list []*host
	has  map[*host]bool
}

func (s *hostSet) add(hosts ...*host) {
	if s.has == nil {
		s.has = make(map[*host]bool, len(hosts))
	}
	for _, h := range hosts {
		if !s.has[h] {
			s.has[h], s.list = true, append(s.list, h)
		}
	}
}

// keep leaves the hosts that are among others, or else those that are not.
func (s *hostSet) keep(others []*host, among bool) {
	var other hostSet
	other.add(others...)
	s.list = slices.DeleteFunc(s.list, func(h *host) bool {
		s.has[h] = other.has[h] == among
		return !s.has[h]
	})
}
