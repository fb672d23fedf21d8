package playbook

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/source"
)

// moduleDefaults gives an entry for each action, those from groups first, since
// an action's own defaults beat its group's.
func (b *builder) moduleDefaults(f source.Field, collections []string, at place) []ModuleDefault {
	at.collections = slices.Concat(collections, at.collections)
	var grouped, own []ModuleDefault
	for _, table := range items(f.Node) {
		if table.Kind != source.Map {
			b.mistyped(source.Field{Key: f.Key, Pos: table.Pos, Node: table}, "a map of actions to their arguments")
		}
		for _, entry := range table.Fields {
			args := entry.Value()
			if entry.Kind != source.Map && lang.Constant(args) {
				b.mistyped(entry, "a map of arguments")
				continue
			}
			if group, ok := strings.CutPrefix(entry.Name(), "group/"); ok {
				for _, action := range b.actionGroup(group, entry.Pos, at) {
					grouped = append(grouped, ModuleDefault{action, args})
				}
				continue
			}
			spec, fault := b.resolve(entry.Name(), entry.Pos, at)
			if fault == nil {
				b.numericModes(entry.Node, spec)
				own = append(own, ModuleDefault{spec.Name, args})
			} else if !b.isPython(entry.Name(), at) { // a task that used it would be refused
				b.add(fault)
			}
		}
	}
	return append(grouped, own...)
}

func (b *builder) isPython(name string, at place) bool {
	return slices.ContainsFunc(candidates(name, at.collections), func(full string) bool { return b.pythonModule(full) != "" })
}

// oldGroups are the groups from before collections, which need no full name.
// They hold only cloud modules, none of which is built in.
var oldGroups = []string{"acme", "aws", "azure", "cpm", "docker", "gcp", "k8s", "os", "ovirt", "vmware"}

// actionGroup returns the canonical names of a group's actions that drover has.
func (b *builder) actionGroup(name string, pos problem.Pos, at place) []string {
	for _, full := range candidates(name, at.collections) {
		if members, ok := b.groupMembers(full, pos, map[string]bool{}); ok {
			var actions []string
			for _, member := range members {
				if spec, ok := b.Actions.Find(builtinName(member)); ok && !slices.Contains(actions, spec.Name) {
					actions = append(actions, spec.Name)
				}
			}
			return actions
		}
	}
	switch collection, _, full := splitName(builtinName(name)); {
	case slices.Contains(oldGroups, builtinName(name)):
	case full && b.collection(collection) == "":
		b.add(notInstalled(pos, "action group", name, collection))
	default:
		b.add(problem.At(pos, "there is no action group %q", name).Fix("name one from the action_groups of a collection's meta/runtime.yml"))
	}
	return nil
}

func (b *builder) groupMembers(name string, pos problem.Pos, seen map[string]bool) (members []string, found bool) {
	collection, short, _ := splitName(name)
	root := b.collection(collection)
	path := filepath.Join(root, "meta", "runtime.yml")
	if seen[name] || root == "" || !isFile(path) {
		return nil, false
	}
	seen[name] = true
	runtime, err := b.Reader.File(path)
	b.report(pos, err)
	groups := runtime.Field("action_groups")
	group := cmp.Or(groups.Field(short), groups.Field(name))
	for _, member := range items(group) {
		if action, ok := member.Text(); ok {
			members = append(members, candidates(action, []string{collection})[0])
		}
		for _, other := range items(member.Field("metadata").Field("extend_group")) {
			text, _ := other.Text()
			more, _ := b.groupMembers(candidates(text, []string{collection})[0], pos, seen)
			members = append(members, more...)
		}
	}
	return members, group != nil
}
