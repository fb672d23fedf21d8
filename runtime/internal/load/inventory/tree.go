package inventory

import (
	"context"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// document reads an inventory in YAML, JSON or TOML.
func (l *loader) document(ctx context.Context, data []byte, path string) error {
	root, err := l.reader.Parse(data, path)
	if err != nil {
		return err
	}
	if plugin, ok := root.Field("plugin").Text(); ok {
		return l.plugin(ctx, plugin, path, data)
	}
	return tree{loader: l}.read(root)
}

// A tree reads groups of hosts, vars and children, which all formats but INI
// share. Hosts and children may be maps or lists.
type tree struct {
	*loader
	generated bool // by a program: names hold no ranges or ports
}

func (t tree) read(root *source.Node) error {
	if !root.Null() && root.Kind != source.Map {
		return problem.At(root.Pos, "an inventory must be a map of groups, not %s", root.Describe()).Fix("start with a group, such as all, and put the hosts under its key hosts")
	}
	for _, f := range root.Fields {
		if f.Key != "_meta" {
			if _, err := t.group(f); err != nil {
				return err
			}
		}
	}
	hostvars := root.Field("_meta").Field("hostvars")
	if hostvars.Null() {
		return nil
	}
	if hostvars.Kind != source.Map {
		return problem.At(hostvars.Pos, "_meta.hostvars must be a map of hosts, not %s", hostvars.Describe())
	}
	for _, f := range hostvars.Fields {
		if err := t.setHost(f.Name(), f.Node); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) setHost(name string, variables *source.Node) error {
	layer, err := variables.Layer()
	if h, ok := l.graph.hosts[name]; ok {
		h.vars = vars.Join(h.vars, l.options.over(h.vars, layer))
	}
	return err
}

var groupKeys = []string{"hosts", "vars", "children"}

func (t tree) group(f source.Field) (*group, error) {
	name, err := t.name("Group name", f)
	if err != nil {
		return nil, err
	}
	g := t.graph.group(t.groupName(name))
	switch {
	case f.Null():
		return g, nil
	case f.Kind == source.List && t.generated:
		return g, t.hosts(g, f.Node)
	case f.Kind != source.Map:
		return nil, problem.At(f.Pos, "the group %s must be a map of hosts, vars and children, not %s", name, f.Describe()).Fix("put its hosts under the key hosts")
	}
	for _, part := range f.Fields {
		switch part.Key {
		case "hosts":
			err = t.hosts(g, part.Node)
		case "children":
			err = t.children(g, part.Node)
		case "vars":
			err = t.vars(g, part.Node)
		default:
			t.options.Warn(problem.At(part.Pos, "the group %s has the key %q, which is skipped", name, part.Name()).
				Fix("put it under hosts, vars or children").Suggest(part.Name(), slices.Values(groupKeys)).Error())
		}
		if err != nil {
			return nil, err
		}
	}
	return g, nil
}

func (t tree) vars(g *group, n *source.Node) error {
	layer, err := n.Layer()
	if err != nil {
		return err
	}
	return t.setGroup(g, layer)
}

func (t tree) hosts(g *group, n *source.Node) error {
	add := t.addHosts
	if t.generated {
		add = t.addHost
	}
	for _, f := range entries(n) {
		name, err := t.name("Host pattern", f)
		if err != nil {
			return err
		}
		layer, err := f.Layer()
		if err != nil {
			return err
		}
		if err := add(g, name, layer, f.Pos); err != nil {
			return err
		}
	}
	return nil
}

func (t tree) children(g *group, n *source.Node) error {
	for _, f := range entries(n) {
		child, err := t.group(f)
		if err == nil {
			_, err = t.graph.link(g, child, f.Pos)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// entries gives a list of names, or one name, as a map with nothing under its keys.
func entries(n *source.Node) []source.Field {
	if n.Null() || n.Kind == source.Map {
		return n.Fields
	}
	items := n.Items
	if n.Kind == source.Scalar {
		items = []*source.Node{n}
	}
	fields := make([]source.Field, len(items))
	for i, item := range items {
		fields[i] = source.Field{Key: item.Scalar, Pos: item.Pos}
	}
	return fields
}

// name refuses a number, since YAML has already made 010 into 8.
func (tree) name(what string, f source.Field) (string, error) {
	if name, ok := f.Key.(string); ok && name != "" {
		return name, nil
	}
	if f.Key == nil || f.Key == "" {
		return "", problem.At(f.Pos, "a host's or a group's name must be text").Fix("write no dash before a name with variables")
	}
	return "", problem.At(f.Pos, "%s %s must be a string", what, f.Name()).Fix("quote a name that looks like a number or a boolean")
}
