package check

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
)

func (c *checker) tasks(list []*playbook.Task, at place) {
	for _, t := range list {
		if c.ctx.Err() == nil {
			c.visit(t, at)
		}
	}
}

// descend returns the place inside a task, unless that is a role which has been seen.
func (c *checker) descend(t *playbook.Task, at place) (_ place, first bool) {
	if t.Block != nil && t.Block.Role != nil {
		use := roleVisit{t, at.severity, at.defaults}
		if c.visited[use] {
			return at, false
		}
		c.visited[use] = true
		role := t.Block.Role
		at.roles = append(slices.Clip(at.roles), role)
		at.vars = slices.Concat(role.Defaults, at.vars, role.Vars).With(role.Params)
	}
	at.vars = at.vars.With(t.Vars)
	return at, true
}

func (c *checker) task(t *playbook.Task, at place) {
	at, first := c.descend(t, at)
	if !first {
		return
	}
	if t.Block != nil && t.Block.Role != nil {
		role := t.Block.Role
		c.define(slices.Concat(role.Defaults, role.Vars).With(role.Params)...)
	}
	c.define(t.Vars)
	if c.declare(slices.Collect(t.Registered())...); t.SeesItself {
		c.declare(playbook.CurrentTask)
	}
	if l := t.Loop; l != nil {
		c.declare("item", value.Str(l.Var), value.Str(l.IndexVar))
	}
	if mayHold(t.IgnoreErrors) {
		at.severity = Warning
	}
	at.defaults = at.defaults || len(t.ModuleDefaults) > 0
	before := c.errorsSeen
	c.grants(c.UngrantedTask(t))
	c.keywords(t.Pos, &t.Keywords, t.Values(), at)
	if at.handlers {
		at.handler(t)
	}
	if block := t.Block; block != nil {
		guarded := at
		if len(block.Rescue) > 0 {
			guarded.severity = Warning
		}
		c.tasks(block.Body, guarded)
		c.tasks(slices.Concat(block.Rescue, block.Always), at)
		return
	}
	if t.Action == nil {
		c.tally.Unrunnable++
		return
	}
	args := c.arguments(t, at)
	bridged := c.action(t, args, at)
	switch {
	case t.Faulty || c.errorsSeen > before:
		c.tally.Unrunnable++
	case bridged:
		c.tally.Bridged++
	default:
		c.tally.Native++
	}
	if registry.TraitsOf(t.Action.Name).Has(trait.IncludesTasks | trait.IncludesRole) {
		c.include(t, args, at)
	}
}

// arguments returns those of a task's arguments whose names are written out.
func (c *checker) arguments(t *playbook.Task, at place) (args value.Dict) {
	for _, part := range t.Action.Args {
		written, ok := lang.Parts(part).(value.Dict)
		if ok && registry.TraitsOf(t.Action.Name).Has(trait.Shows) {
			// It shows that a variable is undefined, and does not fail.
			part = lang.Dict(written.Delete("var"))
		}
		c.use(part, t.Pos, at)
		args = args.Merge(written)
	}
	return args
}

// action checks what is particular to a task's action, and reports whether it is bridged.
func (c *checker) action(t *playbook.Task, args value.Dict, at place) bool {
	defer c.noteWritten(args)
	switch action, traits := t.Action, registry.TraitsOf(t.Action.Name); {
	case action.Late != nil:
		c.use(action.Late.Name, t.Pos, at)
	case action.Module != nil:
		c.moduleArguments(t, action.Module, args)
	case traits.Has(trait.SetsArguments | trait.AddsHosts):
		for name := range args.All() {
			c.declare(value.Str(name))
		}
	case traits.Has(trait.IncludesVars):
		c.includeVars(t, args, at)
	default:
		if plugin, ok := c.Plugins.Action(action.Name); ok {
			c.files(t, plugin.Declaration(), args, at)
		}
	}
	return t.Action.Bridged
}

// moduleArguments only warns, since a module may take more than it documents.
func (c *checker) moduleArguments(t *playbook.Task, module *playbook.Module, args value.Dict) {
	options := c.Actions.Module(module).Options()
	for key := range args.All() {
		name := value.Str(key)
		if _, ok := options[name]; !ok && len(options) > 0 {
			c.add(Warning, problem.At(t.Pos, "%s documents no argument %q", t.Action.Written, name).
				Fix("see ansible-doc %s", module.Name).Suggest(name, maps.Keys(options)))
		}
	}
}

// include goes through what an include brings in, as far as that can be told.
func (c *checker) include(t *playbook.Task, args value.Dict, at place) {
	if t.Action.Apply != nil {
		c.visit(t.Action.Apply, at)
		at.vars = at.vars.With(t.Action.Apply.Vars)
	}
	follow := c.includeTasks
	if registry.TraitsOf(t.Action.Name).Has(trait.IncludesRole) {
		follow = c.includeRole
	}
	if !follow(t, args, at) {
		c.tally.Unfollowed++
		at.opaque = true
	}
}

func (c *checker) includeTasks(t *playbook.Task, args value.Dict, at place) (followed bool) {
	written := args.At("file")
	var paths []string
	name, known := c.static(written, at).(string)
	if known {
		path, err := c.Loader.FindTasks(name, t, at.context())
		if err != nil {
			c.add(unlessConstant(c.missing(name, at), written), problem.Locate(t.Pos, err))
			return lang.Constant(written)
		}
		paths = []string{path}
	} else if like := pattern(written); strings.Trim(strings.TrimSuffix(like, filepath.Ext(like)), "*") != "" {
		// setup-{{ os }}.yml means each of its kind, but perhaps no host means this one.
		paths, at.severity = glob(filepath.Dir(t.Pos.File), like), Warning
	}
	for _, path := range paths {
		c.enter(path, t.Pos, at, func() (*playbook.Included, error) {
			return c.Loader.Tasks(c.ctx, cmp.Or(name, path), path, at.context())
		})
	}
	return len(paths) > 0
}

func (c *checker) includeRole(t *playbook.Task, args value.Dict, at place) (followed bool) {
	ref := playbook.RoleRef{Validate: true}
	for key, into := range map[string]*string{
		"name": &ref.Name, "tasks_from": &ref.TasksFrom, "vars_from": &ref.VarsFrom,
		"defaults_from": &ref.DefaultsFrom, "handlers_from": &ref.HandlersFrom,
	} {
		if written := args.At(key); written != nil {
			if *into, followed = c.static(written, at).(string); !followed {
				return false
			}
			at.severity = unlessConstant(at.severity, written)
		}
	}
	if ref.Name == "" {
		return false
	}
	key := fmt.Sprint(ref)
	ref.Pos = t.Pos
	c.enter(key, t.Pos, at, func() (*playbook.Included, error) { return c.Loader.Role(c.ctx, ref, at.context()) })
	return true
}

// enter checks what load gives, once in a play, so that a cycle of includes ends.
func (c *checker) enter(key string, pos problem.Pos, at place, load func() (*playbook.Included, error)) {
	if role := at.role(); role != nil {
		key += " in " + role.Path
	}
	if key += " " + string(at.severity); at.entered[key] {
		return
	}
	at.entered[key], c.loading = true, at.severity
	included, err := load()
	if err != nil {
		c.add(at.severity, problem.Locate(pos, err))
		return
	}
	// Only the include itself can be notified.
	at.handlers = false
	c.tasks(included.Tasks, at)
	at.handlers = true
	c.tasks(included.Handlers, at)
}

// glob finds the files below dir that match a pattern.
func glob(dir, like string) []string {
	paths, _ := filepath.Glob(filepath.Join(pattern(dir), like)) // a bad pattern matches none
	return slices.DeleteFunc(paths, isDir)
}
