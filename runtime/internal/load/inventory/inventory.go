// Package inventory knows the hosts, their groups and their variables. Call
// [Load] once, then [Inventory.Match] for each play and [Inventory.Vars] for each
// host. Hosts come in Ansible's order. Goroutines may read while others add.
package inventory

import (
	"context"
	"io"
	"iter"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/facts"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// Options are an inventory's settings. The zero Options work.
type Options struct {
	// Collections are the folders in which Ansible looks for an inventory plugin.
	Collections []string
	// Mismatch is what a pattern that matches nothing gives: "error", "ignore",
	// or else a warning.
	Mismatch string
	// EmptyIsAll makes a pattern of only separators mean every host, not none.
	EmptyIsAll bool
	// LimitFiles, if not nil, answers for the files that it has, and is given the others.
	LimitFiles LimitFiles
	// IgnoreExtensions and IgnorePatterns pass over files in a folder, by their
	// names' endings and by regular expressions.
	IgnoreExtensions, IgnorePatterns []string
	// RenameGroups puts _ for whatever a variable's name could not hold in a
	// group's. WarnOfGroups says when there is any such.
	RenameGroups, WarnOfGroups bool
	// MergeDicts is hash_behaviour = merge.
	MergeDicts bool
	// ExtraVars gives files of variables, for a plugin whose file asks for them, or
	// under ShareExtraVars for any.
	ExtraVars      func() ([][]byte, error)
	Extra          vars.Stack // the same variables, as the Reader read them
	ShareExtraVars bool
	MemoryDir      string // the setting, for where those files go
	// Plugin, if set, finds the inventory of a module by its name.
	Plugin func(name string) (Plugin, bool)
	// VarsPlugins, if set, add to group_vars and host_vars. NoVarsFiles leaves those unread.
	VarsPlugins VarsPlugins
	NoVarsFiles bool
	// Facts, if set, opens the fact cache, for the expressions of constructed.
	Facts func() (*facts.Cache, error)
	// ShowSecrets lets a listing have what those make of a secret.
	ShowSecrets bool
	// VaultIDs go to ansible-inventory, when it reads a plugin's file.
	VaultIDs []string
	// LocalPython, if not nil, is the implicit localhost's ansible_python_interpreter.
	LocalPython any

	Warn   func(text string)
	Stderr io.Writer // for what an inventory script tells the user
}

// over returns the variables that layer sets, given those that it is laid over.
func (o *Options) over(lower, layer vars.Layer) vars.Layer {
	if o.MergeDicts {
		return layer.Over(lower)
	}
	return layer
}

// A Host is one host. Its pointer stays the same for the whole run.
type Host struct{ Name string }

// An Inventory is the hosts of a run.
type Inventory struct {
	reader  *source.Reader
	sources []string
	options Options
	version atomic.Uint64
	// groupName gives the name that a group goes by, given how it was written.
	groupName func(string) string

	mu      sync.Mutex
	graph   *graph
	limit   []string
	changes []func(*graph) (bool, error) // by the playbook, to outlive a refresh
	warned  map[string]bool
}

// Load reads sources: files, folders, scripts and lists of hosts.
func Load(ctx context.Context, r *source.Reader, sources []string, o Options) (*Inventory, error) {
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	i := &Inventory{reader: r, sources: sources, options: o, graph: newGraph(), warned: map[string]bool{}, groupName: groupNamer(o)}
	if err := i.Refresh(ctx); err != nil {
		return nil, err
	}
	return i, nil
}

// Sources returns the sources that were loaded, with each path made absolute.
func (i *Inventory) Sources() []string {
	sources := slices.Clone(i.sources)
	for n, name := range sources {
		_, absent := os.Stat(name) // then it is a list of hosts
		if abs, err := localpath.Abs(name); err == nil && absent == nil {
			sources[n] = abs
		}
	}
	return sources
}

// Refresh reads the sources again. What the playbook added stays. After an error
// the inventory is as it was.
func (i *Inventory) Refresh(ctx context.Context) error {
	l := loader{reader: i.reader, files: i.reader, options: i.options, graph: newGraph(), groupName: i.groupName}
	if err := l.load(ctx, i.sources); err != nil {
		return err
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, change := range i.changes {
		if _, err := change(l.graph); err != nil {
			return err
		}
	}
	l.graph.keepHandles(i.graph)
	i.graph = l.graph
	i.version.Add(1)
	return nil
}

// Version grows with each change.
func (i *Inventory) Version() uint64 { return i.version.Load() }

// Host finds a host by name. The names of the local machine always find one.
func (i *Inventory) Host(name string) (*Host, bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if h := i.graph.find(name); h != nil {
		return h.Host, true
	}
	return nil, false
}

// Implicit reports whether a name means the localhost that no source defines.
func (i *Inventory) Implicit(name string) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	h := i.graph.find(name)
	return h != nil && h.implicit
}

// Hosts returns every host but the implicit localhost, in the order of their
// definition and whatever the limit.
func (i *Inventory) Hosts() []*Host {
	i.mu.Lock()
	defer i.mu.Unlock()
	return handles(i.graph.hostOrder)
}

// Len is how many [Inventory.Hosts] returns.
func (i *Inventory) Len() int {
	i.mu.Lock()
	defer i.mu.Unlock()
	return len(i.graph.hostOrder)
}

func handles(hosts []*host) []*Host {
	list := make([]*Host, len(hosts))
	for n, h := range hosts {
		list[n] = h.Host
	}
	return list
}

// Groups returns the variable groups: the names of each group's hosts. It always
// shows the present state, and makes a list only when that is read.
func (i *Inventory) Groups() lang.View { return lang.View{Scope: groupLists{i}} }

type groupLists struct{ i *Inventory }

func (s groupLists) Lookup(name string) (any, bool) {
	s.i.mu.Lock()
	defer s.i.mu.Unlock()
	g, ok := s.i.graph.groups[name]
	if !ok {
		return nil, false
	}
	return g.hostNames(), true
}

func (s groupLists) Len() int {
	s.i.mu.Lock()
	defer s.i.mu.Unlock()
	return len(s.i.graph.groupOrder)
}

func (s groupLists) Names() iter.Seq[string] {
	s.i.mu.Lock()
	defer s.i.mu.Unlock()
	return slices.Values(groupNames(s.i.graph.groupOrder))
}

// A Group is what one group holds itself, without what its children hold.
type Group struct {
	Name     string
	Hosts    []*Host
	Children []string
}

// Group finds a group by name.
func (i *Inventory) Group(name string) (Group, bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	g, ok := i.graph.groups[name]
	if !ok {
		return Group{}, false
	}
	return Group{name, handles(slices.Collect(g.ownHosts())), groupNames(g.children)}, true
}

// AddHost adds a host, written NAME or NAME:PORT, or adds groups and variables to
// one that exists.
func (i *Inventory) AddHost(name string, groups []string, v vars.Layer) (changed bool, err error) {
	if name == "" || slices.Contains(groups, "") {
		return false, problem.New("a host's or a group's name cannot be empty")
	}
	return i.change(func(g *graph) (bool, error) {
		h, changed := g.addHost(name, vars.Layer{"inventory_file": {}, "inventory_dir": {}})
		if changed {
			g.groups[all].add(h, Turn{}) // which lists it before the hosts of other groups
		}
		changed = h.set(i.options.over(h.vars, v)) || changed
		for _, name := range groups {
			changed = g.topGroup(i.groupName(name)).add(h, Turn{}) || changed
		}
		g.place(h)
		return changed, nil
	})
}

// A Turn places a host among those that one task adds to a group, so that the
// group's order does not depend on which host ran first.
type Turn struct {
	Task any // comparable; nil for no order but that of the calls
	Rank int // the host's place in the play
}

// AddToGroup puts a host in a group, and that group in each of parents.
func (i *Inventory) AddToGroup(host, group string, parents []string, turn Turn) (changed bool, err error) {
	if group == "" || slices.Contains(parents, "") {
		return false, problem.New("a group's name cannot be empty")
	}
	return i.change(func(g *graph) (changed bool, err error) {
		h := g.find(host)
		if h == nil { // gone with a refresh
			return false, nil
		}
		child := g.group(i.groupName(group))
		for _, name := range parents {
			if err == nil && (name != all || group != all) {
				var linked bool
				linked, err = g.link(g.topGroup(i.groupName(name)), child, problem.Pos{})
				changed = changed || linked
			}
		}
		if g.adopt(child); err != nil {
			return changed, err
		}
		return child.add(h, turn) || changed, nil
	})
}

func (i *Inventory) change(apply func(*graph) (bool, error)) (bool, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	changed, err := apply(i.graph)
	if err == nil {
		i.changes = append(i.changes, apply)
	}
	if changed {
		i.version.Add(1)
	}
	return changed, err
}
