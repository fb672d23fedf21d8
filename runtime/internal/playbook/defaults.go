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

// moduleDefaults gives an entry for each action that is named, or in a group that is.
func (b *builder) moduleDefaults(f source.Field, collections []string, at place) []ModuleDefault {
	at.collections = slices.Concat(collections, at.collections)
	var defaults []ModuleDefault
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
				full, actions := b.actionGroup(group, entry.Pos, at)
				for _, action := range actions {
					defaults = append(defaults, ModuleDefault{action, full, args})
				}
				continue
			}
			if spec, fault := b.find(entry.Name(), entry.Pos, at); fault != nil {
				b.add(fault)
			} else {
				b.numericModes(entry.Node, spec)
				defaults = append(defaults, ModuleDefault{Action: spec.Name, Args: args})
			}
		}
	}
	return defaults
}

// oldGroups are the groups from before collections, which need no full name, and
// the groups that they now stand for. Those collections need not be installed.
var oldGroups = map[string][]string{
	"acme": {"community.crypto.acme"}, "aws": {"amazon.aws.aws", "community.aws.aws"}, "azure": {"azure.azcollection.azure"},
	"cpm": {"wti.remote.cpm"}, "docker": {"community.general.docker", "community.docker.docker"}, "gcp": {"google.cloud.gcp"},
	"k8s": {"community.kubernetes.k8s", "community.general.k8s", "community.kubevirt.k8s", "community.okd.k8s", "kubernetes.core.k8s"},
	"os":  {"openstack.cloud.os"}, "ovirt": {"ovirt.ovirt.ovirt", "community.general.ovirt"}, "vmware": {"community.vmware.vmware"},
}

// actionGroup returns a group's full name, and the canonical names of those of its
// actions that exist.
func (b *builder) actionGroup(name string, pos problem.Pos, at place) (string, []string) {
	for _, full := range candidates(name, at.collections) {
		if members, ok := b.groupMembers(full, pos, map[string]bool{}); ok {
			return full, b.canonical(members, pos)
		}
	}
	switch collection, _, full := splitName(builtinName(name)); {
	case oldGroups[builtinName(name)] != nil:
		var members []string
		for _, group := range oldGroups[builtinName(name)] {
			more, _ := b.groupMembers(group, pos, map[string]bool{})
			members = append(members, more...)
		}
		return builtinName(name), b.canonical(members, pos)
	case full && b.Python.Collection(collection) == "":
		b.add(notInstalled(pos, "action group", name, collection))
	default:
		b.add(problem.At(pos, "there is no action group %q", name).Fix("name one from the action_groups of a collection's meta/runtime.yml"))
	}
	return "", nil
}

func (b *builder) canonical(members []string, pos problem.Pos) []string {
	var actions []string
	for _, member := range members {
		if spec, fault := b.find(member, pos, place{}); fault == nil && !slices.Contains(actions, spec.Name) {
			actions = append(actions, spec.Name)
		}
	}
	return actions
}

func (b *builder) groupMembers(name string, pos problem.Pos, seen map[string]bool) (members []string, found bool) {
	collection, short, _ := splitName(name)
	root := b.Python.Collection(collection)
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
