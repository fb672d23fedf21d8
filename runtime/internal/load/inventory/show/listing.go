// Package show writes an inventory as ansible-inventory does, whose output
// scripts read. Fill in a [Listing] and call one of its methods.
package show

import (
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// A Listing is an inventory, and how to show it.
type Listing struct {
	// Inventory must come from a Reader without an engine, so that its values are
	// as written.
	Inventory   *inventory.Inventory
	Reader      *source.Reader
	ExtraVars   vars.Stack
	PlaybookDir string
	// Export shows each variable where it is set, instead of on every host.
	Export     bool
	MergeDicts bool
	Format     Format
}

// Host shows one host's variables.
func (l Listing) Host(pattern string) (string, error) {
	hosts, err := l.Inventory.MatchAll(pattern)
	if err != nil {
		return "", err
	}
	if len(hosts) != 1 {
		return "", problem.New("--host needs one host, and %q matches %d", pattern, len(hosts)).Fix("see the hosts with: drover inventory --graph")
	}
	variables, err := l.hostVars(hosts[0])
	if err != nil {
		return "", err
	}
	return l.Format.encode(variables, false)
}

// List shows every group, and the hosts within the limit.
func (l Listing) List() (string, error) {
	hosts, err := l.Inventory.Match("all")
	if err != nil {
		return "", err
	}
	w := walk{Listing: l, unshown: map[*inventory.Host]value.Dict{}, within: map[*inventory.Host]bool{}, seen: map[string]bool{}}
	var hostvars, top value.Builder
	for _, h := range hosts {
		variables, err := l.hostVars(h)
		if err != nil {
			return "", err
		}
		w.within[h], w.unshown[h] = true, variables
		setUnlessEmpty(&hostvars, h.Name, variables)
	}
	if l.Format == YAML {
		w.nested(&top, "all")
	} else {
		w.flat(&top, "all")
		top.Set("_meta", value.DictOf("hostvars", hostvars.Dict(), "profile", "inventory_legacy"))
	}
	if w.err != nil {
		return "", w.err
	}
	return l.Format.encode(top.Dict(), true)
}

// A walk visits each group once.
type walk struct {
	Listing
	within  map[*inventory.Host]bool
	unshown map[*inventory.Host]value.Dict // a host's variables appear at its first mention
	seen    map[string]bool
	err     error
}

// flat puts a group and all below it side by side, as JSON has them.
func (w *walk) flat(into *value.Builder, name string) {
	g, _ := w.Inventory.Group(name)
	var entry value.Builder
	setUnlessEmpty(&entry, "children", value.Strings(g.Children))
	setUnlessEmpty(&entry, "hosts", w.hosts(g).Keys())
	setUnlessEmpty(&entry, "vars", w.exported(name))
	setUnlessEmpty(into, name, entry.Dict())
	for _, child := range g.Children {
		if !w.seen[child] {
			w.seen[child] = true
			w.flat(into, child)
		}
	}
}

// nested puts a group's children inside it, as YAML has them.
func (w *walk) nested(into *value.Builder, name string) {
	g, _ := w.Inventory.Group(name)
	var entry, children value.Builder
	for _, child := range g.Children {
		if w.seen[child] {
			children.Set(child, value.Dict{})
			continue
		}
		w.seen[child] = true
		w.nested(&children, child)
	}
	setUnlessEmpty(&entry, "children", children.Dict())
	setUnlessEmpty(&entry, "hosts", w.hosts(g))
	setUnlessEmpty(&entry, "vars", w.exported(name))
	setUnlessEmpty(into, name, entry.Dict())
}

func (w *walk) hosts(g inventory.Group) value.Dict {
	var hosts value.Builder
	for _, h := range g.Hosts {
		if w.within[h] && g.Name != "all" {
			hosts.Set(h.Name, w.unshown[h])
			delete(w.unshown, h)
		}
	}
	return hosts.Dict()
}

func (w *walk) exported(group string) (variables value.Dict) {
	if w.Export && w.err == nil {
		variables, w.err = w.groupVars(group)
	}
	return variables
}

func setUnlessEmpty(b *value.Builder, key string, v any) {
	if value.Truthy(v) {
		b.Set(key, v)
	}
}

func (l Listing) hostVars(h *inventory.Host) (value.Dict, error) {
	if l.Export {
		stack, err := l.Inventory.HostVars(h, l.PlaybookDir)
		return l.shown(stack), err
	}
	stack, err := l.Inventory.Vars(h, l.PlaybookDir)
	return l.shown(stack.With(l.ExtraVars...)), err
}

func (l Listing) groupVars(name string) (value.Dict, error) {
	stack, err := l.Inventory.GroupVars(name, l.PlaybookDir)
	return l.shown(stack), err
}

// shown returns the variables in name order, without those that every host has.
func (l Listing) shown(stack vars.Stack) value.Dict {
	find := stack.Find
	if l.MergeDicts {
		find = stack.Merged
	}
	var b value.Builder
	for _, name := range slices.Compact(slices.Sorted(stack.Names())) {
		switch name {
		case "group_names", "inventory_dir", "inventory_file", "inventory_hostname", "inventory_hostname_short":
		default:
			v, _ := find(name)
			b.Set(name, lang.Plain(v.Value))
		}
	}
	return b.Dict()
}
