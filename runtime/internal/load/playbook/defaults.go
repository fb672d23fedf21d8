package playbook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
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
				b.postpone(entry.Pos, mistyped(entry, "a map of arguments"))
			}
			if group, ok := strings.CutPrefix(entry.Name(), "group/"); ok {
				full, actions := b.actionGroup(group, entry.Pos, at)
				for _, action := range actions {
					defaults = append(defaults, ModuleDefault{action, full, args})
				}
				continue
			}
			if spec, fault := b.find(entry.Name(), entry.Pos, at); fault != nil {
				b.add(b.unquoted(fault, entry, b.isAction))
			} else {
				b.numericModes(entry.Node, spec)
				defaults = append(defaults, ModuleDefault{Action: spec.Name, Args: args})
				// As in Ansible, the defaults of the project's own action also serve the built-in one that it replaces.
				if short, own := fqcn.CutLegacy(spec.Name); own && spec.Module != nil {
					defaults = append(defaults, ModuleDefault{Action: short, Args: args})
				}
			}
		}
	}
	return defaults
}

// actionGroup returns a group's full name, and the canonical names of those of its
// actions that exist.
func (b *builder) actionGroup(name string, pos problem.Pos, at place) (string, []string) {
	for _, full := range fqcn.Candidates(name, at.collections) {
		if short, legacy := fqcn.CutLegacy(full); legacy {
			full = fqcn.InBuiltin(short)
		}
		if members, ok := b.groupMembers(full, pos, map[string]bool{}); ok {
			return full, b.canonical(members, pos)
		}
	}
	if collection, _, full := fqcn.Split(fqcn.Bare(name)); full && b.Installed.Collection(collection) == "" {
		b.add(notInstalled(pos, "action group", name, collection))
	} else {
		b.add(problem.At(pos, "there is no action group %q", name).
			Fix("give the full name of one from the action_groups of a collection's meta/runtime.yml; the old short names need ansible-core here"))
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
	collection, short, _ := fqcn.Split(name)
	path := b.Installed.RuntimeFile(collection)
	if seen[name] || !isFile(path) {
		return nil, false
	}
	seen[name] = true
	runtime, err := b.Reader.File(path)
	b.report(pos, err)
	groups := runtime.Field("action_groups")
	group := cmp.Or(groups.Field(short), groups.Field(name))
	if faults := metadataFaults(items(group)); faults != nil && b.Settings.ValidateActionGroups {
		b.warn(fmt.Sprintf("Invalid metadata was found for action_group %s while loading module_defaults. %s", name, strings.Join(faults, " ")))
	}
	for _, member := range items(group) {
		if action, ok := member.Text(); ok {
			members = append(members, fqcn.Candidates(action, []string{collection})[0])
		}
		for _, other := range items(member.Field("metadata").Field("extend_group")) {
			text, _ := other.Text()
			more, _ := b.groupMembers(fqcn.Candidates(text, []string{collection})[0], pos, seen)
			members = append(members, more...)
		}
	}
	return members, group != nil
}

// metadataFaults says, in Ansible's words, what is wrong with the entries of a group that name no action.
func metadataFaults(group []*source.Node) (faults []string) {
	entries := 0
	for _, entry := range group {
		if entry.Kind != source.Map {
			continue
		}
		keys, metadata := slices.Sorted(entry.Names()), entry.Field("metadata")
		if entries++; entries == 2 {
			faults = append(faults, "The group contains multiple metadata entries.")
		}
		if !slices.Equal(keys, []string{"metadata"}) {
			faults = append(faults, "The only expected key is metadata, but got keys: "+strings.Join(keys, ", "))
			continue
		}
		if metadata.Kind != source.Map {
			faults = append(faults, "The metadata is not a dictionary. Got "+value.Repr(metadata.Shown()))
			continue
		}
		if others := slices.Sorted(without(metadata, "extend_group").Names()); others != nil {
			faults = append(faults, "The metadata contains unexpected keys: "+strings.Join(others, ", "))
		}
		if extend := metadata.Field("extend_group"); extend != nil && extend.Kind == source.Map {
			faults = append(faults, "The metadata contains unexpected key types: extend_group is "+value.Repr(extend.Shown())+" (expected type list)")
		}
	}
	return faults
}
