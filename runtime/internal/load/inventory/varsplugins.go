package inventory

import (
	"slices"

	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// VarsPlugins give variables to hosts and groups, as group_vars and host_vars do.
type VarsPlugins interface {
	// Stages returns those at which any plugin runs.
	Stages() ([]Stage, error)
	// Vars returns what the plugins have for a host or for some groups, given the folder of
	// an inventory or a playbook. The files in that folder beat under, and over beats them.
	Vars(r *source.Reader, stage Stage, dir string, of []Entity) (under, over vars.Stack, err error)
}

// A Stage is when Ansible runs a vars plugin, which decides what its variables beat.
type Stage string

// The stages.
const (
	InventoryStage Stage = "inventory" // they count as the inventory's own
	TaskStage      Stage = "task"      // they count as group_vars and host_vars
)

// An Entity is a host or a group, as a vars plugin sees it.
type Entity struct {
	Name   string
	IsHost bool
	Groups []string // a host's
	Vars   vars.Stack
}

// A subject is a host, or some groups, whose variables are wanted.
type subject struct {
	host   *host
	groups []*group
}

func (s subject) entities() []Entity {
	if h := s.host; h != nil {
		return []Entity{{h.Name, true, groupNames(reach(h.groups, parentsOf)), vars.Stack{h.origin, h.vars}}}
	}
	entities := make([]Entity, len(s.groups))
	for n, g := range s.groups {
		entities[n] = Entity{Name: g.name, Vars: vars.Stack{g.vars}}
	}
	return entities
}

func (i *Inventory) pluginVars(stage Stage, dir string, of subject) (under, over vars.Stack, err error) {
	plugins := i.options.VarsPlugins
	if plugins == nil {
		return nil, nil, nil
	}
	if stages, err := plugins.Stages(); err != nil || !slices.Contains(stages, stage) {
		return nil, nil, err
	}
	return plugins.Vars(i.reader, stage, dir, of.entities())
}

// withOwn adds what the sources say of a host or a group, and what plugins add to that.
func (i *Inventory) withOwn(stack vars.Stack, own vars.Layer, of subject) (vars.Stack, error) {
	stack = stack.With(own)
	for _, dir := range i.graph.dirs {
		under, over, err := i.pluginVars(InventoryStage, dir, of)
		if err != nil {
			return nil, err
		}
		stack = stack.With(under...).With(over...)
	}
	return stack, nil
}

// withFiles adds the variables of group_vars or host_vars, and of plugins. Every file
// beside the playbook beats every file beside an inventory.
func (i *Inventory) withFiles(stack vars.Stack, playbookDir string, of subject) (vars.Stack, error) {
	kind, names := "group_vars", groupNames(of.groups)
	if of.host != nil {
		kind, names = "host_vars", []string{of.host.Name}
	}
	for _, dir := range slices.Concat(i.graph.dirs, []string{playbookDir}) {
		if dir == "" {
			continue
		}
		under, over, err := i.pluginVars(TaskStage, dir, of)
		if stack = stack.With(under...); err == nil && !i.options.NoVarsFiles {
			stack, err = i.graph.withFiles(i.reader, stack, []string{dir}, kind, names...)
		}
		if err != nil {
			return nil, err
		}
		stack = stack.With(over...)
	}
	return stack, nil
}

// ForgetVars has every host's variables worked out again, as when there is a new plugin.
func (i *Inventory) ForgetVars() {
	i.mu.Lock()
	defer i.mu.Unlock()
	clear(i.graph.lineages)
	i.version.Add(1)
}

// SetHostVars adds to the variables of a host, if there is one of that name.
func (i *Inventory) SetHostVars(name string, v vars.Layer) error {
	_, err := i.change(func(g *graph) (bool, error) {
		h := g.find(name)
		return h != nil && h.set(v), nil
	})
	return err
}

// SetPriority gives a group its ansible_group_priority, if there is one of that name.
func (i *Inventory) SetPriority(name string, priority int) error {
	_, err := i.change(func(g *graph) (bool, error) {
		group := g.groups[name]
		if group == nil || group.priority == priority {
			return false, nil
		}
		group.priority = priority
		clear(g.lineages)
		return true, nil
	})
	return err
}
