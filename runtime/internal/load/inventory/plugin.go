package inventory

import (
	"context"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// A Plugin finds hosts and groups, given the keys of the file that names it.
type Plugin func(ctx context.Context, args value.Dict) (hosts, groups []Entry, err error)

// An Entry is a host or a group that a [Plugin] found.
type Entry struct {
	Name   string
	Groups []string // those that a host is in, or a group's children
	Vars   value.Dict
}

// Reserved reports whether a name is that of one of Ansible's own inventory plugins.
func Reserved(name string) bool {
	return slices.Contains([]string{constructedName, "advanced_host_list", "auto", "generator", "host_list", "ini", "script", "toml", "yaml"}, name)
}

// plugin reads a file that names a plugin: the built-in one, a module's, or else one of Ansible's.
func (l *loader) plugin(ctx context.Context, name, path string, data []byte) error {
	root, err := l.reader.Live().Parse(data, path)
	if err != nil {
		return err
	}
	if l.options.Plugin != nil {
		if plugin, ok := l.options.Plugin(name); ok {
			return l.module(ctx, plugin, root)
		}
	}
	if short, _ := fqcn.CutLegacy(name); fqcn.Bare(short) == constructedName {
		return l.constructed(ctx, name, path, root)
	}
	return l.throughAnsible(ctx, name, path, root)
}

// module adds what a module's inventory finds, and constructs on those hosts.
func (l *loader) module(ctx context.Context, plugin Plugin, root *source.Node) error {
	c, err := l.newConstruction(root)
	if err == nil {
		err = c.fault()
	}
	if err != nil {
		return err
	}
	var args value.Dict
	for _, f := range root.Fields {
		if f.Name() == "plugin" || isConstructing(f.Name()) {
			continue
		}
		v, err := l.reader.Eval(ctx, f.Variable(), c.scope(nil, c.extra))
		if err != nil {
			return problem.Locate(f.Pos, err)
		}
		args = args.Set(f.Key, lang.Plain(v))
	}
	pos := problem.Pos{File: root.Pos.File}
	hosts, groups, err := plugin(ctx, args)
	if err != nil {
		return problem.Locate(pos, err)
	}
	var found hostSet
	for _, e := range hosts {
		layer := l.layerOf(e.Vars, pos)
		if len(e.Groups) == 0 {
			e.Groups = []string{ungrouped}
		}
		for _, name := range e.Groups {
			if err := l.addHost(l.graph.group(l.groupName(name)), e.Name, layer, pos); err != nil {
				return err
			}
			layer = nil
		}
		found.add(l.graph.hosts[e.Name])
	}
	for _, e := range groups {
		g := l.graph.group(l.groupName(e.Name))
		if err := l.setGroup(g, l.layerOf(e.Vars, pos)); err != nil {
			return err
		}
		for _, name := range e.Groups {
			if _, err := l.graph.link(g, l.graph.group(l.groupName(name)), pos); err != nil {
				return err
			}
		}
	}
	return c.apply(ctx, found.list)
}

func (l *loader) layerOf(data value.Dict, pos problem.Pos) (layer vars.Layer) {
	for name, v := range data.All() {
		if name != priorityVar { // which is read at once
			v = l.reader.Data(v)
		}
		layer.Put(value.Str(name), vars.Var{Value: v, Pos: pos})
	}
	return layer
}
