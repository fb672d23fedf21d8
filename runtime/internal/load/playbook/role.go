package playbook

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// A roleUse is one request for a role.
type roleUse struct {
	RoleRef
	included bool  // by include_role or import_role, whose AllowDuplicates counts
	block    *Task // the use's own keywords, if it has any
	params   vars.Layer
	identity string // whatever else makes this use differ from another
}

// ShortName is the role's name without its collection.
func (r *Role) ShortName() string {
	if r.Collection == "" {
		return r.Name
	}
	return strings.TrimPrefix(r.Name, r.Collection+".")
}

// listedRole loads an entry of a play's roles or of a role's dependencies.
func (b *builder) listedRole(n *source.Node, at place) (tasks, handlers []*Task) {
	use := roleUse{RoleRef: RoleRef{Pos: n.Pos, Validate: true}, block: &Task{Pos: n.Pos}}
	name := n
	if n.Kind == source.Map {
		name = cmp.Or(n.Field("role"), n.Field("name"))
		t := use.block
		t.Block = &Block{}
		params := without(n)
		params.Fields = b.roleGrammar(t, n, at).read(n)
		b.checkTask(t, n, at)
		use.params, _ = params.Layer() // a map always gives one
		use.identity = fingerprint(params, n.Field("vars"), n.Field("when")) + tagsIdentity(t.Tags, n)
	}
	if name.Null() {
		b.add(problem.At(n.Pos, "this entry does not name a role").Fix("give it a role key"))
		return nil, nil
	}
	var ok bool
	if use.Name, ok = b.staticName(name.Value(), n.Pos, "a role's name", at); !ok {
		return nil, nil
	}
	return b.useRole(use, at)
}

func (b *builder) roleGrammar(t *Task, n *source.Node, at place) grammar {
	return b.step(t, n, at).with(grammar{"role": later, "name": later})
}

// tagsIdentity is the same for "a,b" and [a, b].
func tagsIdentity(tags []any, n *source.Node) string {
	if list := lang.List(tags); len(tags) > 0 && lang.Constant(list) {
		return value.Repr(list)
	}
	return fingerprint(n.Field("tags"))
}

// fingerprint is equal for values that are written alike, whatever their keys'
// order, and empty for empty ones.
func fingerprint(nodes ...*source.Node) string {
	var parts []string
	for i, n := range nodes {
		var inner []string
		switch {
		case n == nil:
		case n.Kind == source.Map:
			for _, f := range n.Fields {
				inner = append(inner, fmt.Sprintf("%q:%s", f.Name(), fingerprint(f.Node)))
			}
			slices.Sort(inner)
		case n.Kind == source.List:
			for _, item := range n.Items {
				inner = append(inner, fingerprint(item))
			}
		default:
			inner = []string{value.Repr(n.Scalar)}
		}
		if len(inner) > 0 {
			parts = append(parts, fmt.Sprintf("%d.%d(%s)", i, n.Kind, strings.Join(inner, ",")))
		}
	}
	return strings.Join(parts, "")
}

// useRole returns a role's block, and the block of its handlers if it has any.
func (b *builder) useRole(use roleUse, at place) (tasks, handlers []*Task) {
	if !b.spend(use.Pos) {
		return nil, nil
	}
	role, err := b.findRole(use.Name, use.Pos, at)
	if err != nil {
		b.report(use.Pos, err)
		return nil, nil
	}
	b.Installed.AddPlugins(role.Path)
	meta := b.roleMeta(role.Path)
	role.Key = fmt.Sprintf("%q", []any{role.Name, role.Path, use.TasksFrom, use.VarsFrom, use.DefaultsFrom, use.HandlersFrom, fmt.Sprint(use.included)}) + use.identity
	role.Params = use.params
	role.Defaults = b.roleVars(role, "defaults", use.DefaultsFrom, use.Pos)
	role.Vars = b.roleVars(role, "vars", use.VarsFrom, use.Pos)
	entries := b.readMeta(role, meta)
	if use.included {
		role.AllowDuplicates, role.Included = use.AllowDuplicates, true
	}

	t := cmp.Or(use.block, &Task{Pos: use.Pos})
	t.Block = &Block{Role: role}
	outer := at.vars
	at = at.inside(t)
	role.Given, at.vars = t.Vars, outer // they rank with the role's own, not with a block's
	at.role, at.roles, at.collections = role, extend(at.roles, role), b.roleCollections(role, meta)

	if len(entries) > 0 && !b.dependencyCycle(meta.Pos.File, use.Pos, at) {
		below := b.dependencies(entries, meta.Pos.File, at)
		role.Dependencies, role.Below = below.roles, below.files
		t.Block.Body, handlers = slices.Clip(below.tasks), slices.Clip(below.handlers)
	}
	if use.Validate {
		t.Block.Body = append(t.Block.Body, b.validateRole(role, use, meta)...)
	}
	t.Block.Body = append(t.Block.Body, b.roleTasks("tasks", use.TasksFrom, use.Pos, at)...)
	own := b.roleTasks("handlers", use.HandlersFrom, use.Pos, at.amongHandlers())
	if role.AllowDuplicates || !replaceable(own) {
		b.pathBound++
	}
	return []*Task{t}, wrap(t, append(handlers, own...))
}

func (b *builder) roleTasks(folder, from string, pos problem.Pos, at place) []*Task {
	path, err := roleFile(at.role.Path, folder, from)
	if b.reportRoleFile(pos, err); path == "" {
		return nil
	}
	at.via = ""
	return b.taskFile(path, pos, at)
}

func (b *builder) roleVars(role *Role, folder, from string, pos problem.Pos) vars.Stack {
	dir := filepath.Join(role.Path, folder)
	path, err := roleFile(role.Path, folder, from)
	if name := cmp.Or(from, "main"); path == "" && filepath.IsLocal(name) && isDir(filepath.Join(dir, name)) {
		stack, err := b.Reader.VarsAt(dir, name)
		b.report(pos, err)
		return stack
	}
	if b.reportRoleFile(pos, err); path == "" {
		return nil
	}
	layer, err := b.Reader.Vars(path)
	b.report(pos, err)
	return vars.Stack{}.With(layer)
}

// reportRoleFile only warns of a file that a role can do without.
func (b *builder) reportRoleFile(pos problem.Pos, err error) {
	if _, ok := errors.AsType[dispensable](err); ok && !source.IsTOML(pos.File) {
		b.warn(problem.Locate(pos, err).Error())
	} else {
		b.report(pos, err)
	}
}

func (b *builder) roleMeta(role string) *source.Node { return b.metaFile(role, "") }

// metaFile returns a map from a role's meta folder, or nil if there is none.
func (b *builder) metaFile(role, name string) *source.Node {
	path, err := roleFile(role, "meta", name)
	if name == "" {
		b.report(problem.Pos{File: role}, err)
	}
	if path == "" {
		return nil
	}
	meta, err := b.Reader.File(path)
	switch b.report(problem.Pos{File: path}, err); {
	case isEmpty(meta):
		return nil
	case meta.Kind != source.Map:
		b.add(problem.At(meta.Pos, "a role's metadata must be a map, not %s", meta.Describe()).Fix("list the roles that it needs under dependencies"))
		return nil
	}
	return meta
}

func (b *builder) readMeta(role *Role, meta *source.Node) (dependencies []*source.Node) {
	if meta == nil {
		return nil
	}
	g := b.inherited(&Keywords{}, new(vars.Layer), place{})
	for key := range g {
		g[key] = b.noEffect("a role's metadata", "put it where the role is used")
	}
	b.strictly(g.with(grammar{
		"allow_duplicates": b.fixed(&role.AllowDuplicates),
		"name":             later, "galaxy_info": later, "argument_specs": later, "collections": later, "dependencies": later,
	}), meta, "a role's metadata")
	if isEmpty(meta.Field("dependencies")) {
		return nil
	}
	for _, entry := range b.list(meta, "dependencies") {
		dependencies = append(dependencies, galaxyDependency(entry))
	}
	return dependencies
}

// roleCollections are where a role's short names are looked up. A role does not
// inherit the play's.
func (b *builder) roleCollections(role *Role, meta *source.Node) []string {
	var names []string
	if role.Collection != "" {
		names = []string{role.Collection}
	}
	if list := meta.Field("collections"); !list.Null() {
		names = append(names, b.names(source.Field{Key: "collections", Pos: list.Pos, Node: list})...)
	}
	return names
}

func (b *builder) validateRole(role *Role, use roleUse, meta *source.Node) []*Task {
	entry := cmp.Or(use.TasksFrom, "main")
	spec := cmp.Or(b.metaFile(role.Path, "argument_specs"), meta).Field("argument_specs").Field(entry)
	if spec.Null() {
		return nil
	}
	name := fmt.Sprintf("Validating arguments against arg spec '%s'", entry)
	if about, ok := spec.Field("short_description").Text(); ok {
		name += " - " + about
	}
	context := value.DictOf("type", "role", "name", role.ShortName(), "argument_spec_name", entry, "path", role.Path)
	return []*Task{validation(spec.Pos, name, spec, role.Params, context)}
}

// validation returns the task that checks variables against an argument spec.
func validation(pos problem.Pos, name string, spec *source.Node, params vars.Layer, context value.Dict) *Task {
	var provided value.Dict
	for _, key := range slices.Sorted(params.Names()) {
		provided = provided.Set(key, params[key].Value)
	}
	args := value.DictOf("argument_spec", specOptions(spec.Field("options")), "provided_arguments", lang.Dict(provided), "validate_args_context", context)
	return &Task{
		Pos: pos, Name: name, Keywords: Keywords{Tags: []any{"always"}},
		Action: &Action{Name: "validate_argument_spec", Written: fqcn.InBuiltin("validate_argument_spec"), Args: []any{lang.Dict(args)}},
	}
}

// specOptions leaves out descriptions, whose examples are not to be evaluated.
func specOptions(options *source.Node) any {
	var all value.Dict
	if options == nil {
		return all
	}
	for _, option := range options.Fields {
		var rules value.Dict
		for _, f := range option.Fields {
			switch f.Key {
			case "description":
			case "options":
				rules = rules.Set(f.Key, specOptions(f.Node))
			default:
				rules = rules.Set(f.Key, f.Value())
			}
		}
		all = all.Set(option.Key, lang.Dict(rules))
	}
	return lang.Dict(all)
}
