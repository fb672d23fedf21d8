package inventory

import (
	"cmp"
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// Vars returns every inventory variable of h, with those from the group_vars and
// host_vars beside the sources and in playbookDir, which may be "". A host that
// a refresh has removed keeps those of the group all.
func (i *Inventory) Vars(h *Host, playbookDir string) (vars.Stack, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	found := i.graph.find(h.Name)
	if found == nil {
		found = &host{Host: h}
	}
	line, err := i.lineage(found, playbookDir)
	if err != nil {
		return nil, err
	}
	own, err := i.ownVars(found, playbookDir)
	if err != nil {
		return nil, err
	}
	identity := vars.Layer{
		"inventory_hostname":       {Value: h.Name},
		"inventory_hostname_short": {Value: shortName(h.Name)},
		"group_names":              {Value: line.names},
	}
	return line.vars.With(found.origin).With(append(own, identity)...), nil
}

// HostVars returns only the variables that are set for the host itself.
func (i *Inventory) HostVars(h *Host, playbookDir string) (vars.Stack, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.ownVars(cmp.Or(i.graph.find(h.Name), &host{Host: h}), playbookDir)
}

// GroupVars returns only the variables that are set for the group itself.
func (i *Inventory) GroupVars(name, playbookDir string) (vars.Stack, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	g, ok := i.graph.groups[name]
	if !ok {
		return nil, nil
	}
	of := subject{groups: []*group{g}}
	stack, err := i.withOwn(nil, g.vars, of)
	if err != nil {
		return nil, err
	}
	if g.priority != 1 {
		stack = stack.With(vars.Layer{priorityVar: {Value: g.priority}})
	}
	return i.withFiles(stack, playbookDir, of)
}

func (i *Inventory) ownVars(h *host, playbookDir string) (vars.Stack, error) {
	var stack vars.Stack
	if h.implicit {
		stack = stack.With(vars.Layer{"ansible_connection": {Value: "local"}})
		if python := i.options.LocalPython; python != nil {
			stack = stack.With(vars.Layer{"ansible_python_interpreter": {Value: python}})
		}
	}
	stack, err := i.withOwn(stack, h.vars, subject{host: h})
	if err != nil {
		return nil, err
	}
	return i.withFiles(stack, playbookDir, subject{host: h})
}

func shortName(name string) string {
	if _, err := netip.ParseAddr(name); err == nil {
		return name
	}
	short, _, _ := strings.Cut(name, ".")
	return short
}

// A lineage is what all hosts that are in the same groups share.
type lineage struct {
	names []any // group_names
	vars  vars.Stack
}

type lineageKey struct{ groups, playbookDir string }

func (i *Inventory) lineage(h *host, playbookDir string) (lineage, error) {
	direct := slices.DeleteFunc(slices.Clone(h.groups), func(g *group) bool { return !g.holds(h) })
	key := lineageKey{strings.Join(groupNames(direct), "\x00"), playbookDir}
	if line, ok := i.graph.lineages[key]; ok {
		return line, nil
	}
	groups := slices.DeleteFunc(reach(direct, parentsOf), func(g *group) bool { return g.name == all })
	sortByPrecedence(groups)
	top := []*group{i.graph.groups[all]}
	var stack vars.Stack
	var err error
	for _, g := range slices.Concat(top, groups) {
		if stack, err = i.withOwn(stack, g.vars, subject{groups: []*group{g}}); err != nil {
			return lineage{}, err
		}
	}
	names := groupNames(groups)
	if stack, err = i.withFiles(stack, playbookDir, subject{groups: top}); err == nil {
		stack, err = i.withFiles(stack, playbookDir, subject{groups: groups})
	}
	if err != nil {
		return lineage{}, err
	}
	slices.Sort(names)
	i.graph.lineages[key] = lineage{value.Strings(names), stack}
	return i.graph.lineages[key], nil
}

// sortByPrecedence puts last the group whose variables win.
func sortByPrecedence(groups []*group) {
	depths := map[*group]int{}
	slices.SortFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.depth(depths), b.depth(depths)), cmp.Compare(a.priority, b.priority), cmp.Compare(a.name, b.name))
	})
}

// depth is the longest way down from all.
func (g *group) depth(known map[*group]int) int {
	d, ok := known[g]
	if !ok {
		for _, parent := range g.parents {
			d = max(d, parent.depth(known)+1)
		}
		known[g] = d
	}
	return d
}

// withFiles adds the variables for names in each folder called kind.
func (g *graph) withFiles(r *source.Reader, stack vars.Stack, dirs []string, kind string, names ...string) (vars.Stack, error) {
	for _, dir := range dirs {
		f, err := g.folder(filepath.Join(dir, kind))
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			layers, err := f.vars(r, name)
			if err != nil {
				return nil, err
			}
			stack = append(stack, layers...)
		}
	}
	return stack, nil
}

// A folder is a group_vars or host_vars. It is listed once, so that a host
// without a file costs no system call.
type folder struct {
	path   string
	unread map[string]bool
	read   map[string]vars.Stack
}

func (g *graph) folder(path string) (*folder, error) {
	if f, ok := g.folders[path]; ok {
		return f, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return nil, err
	}
	f := &folder{path, map[string]bool{}, map[string]vars.Stack{}}
	for _, entry := range entries {
		f.unread[entry.Name()] = true
		f.unread[strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name()))] = true
	}
	g.folders[path] = f
	return f, nil
}

func (f *folder) vars(r *source.Reader, name string) (vars.Stack, error) {
	if f.unread[name] {
		stack, err := r.VarsAt(f.path, name)
		if err != nil {
			return nil, err
		}
		f.read[name], f.unread[name] = stack, false
	}
	return f.read[name], nil
}
