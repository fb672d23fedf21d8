package playbook

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// expandImport turns an import_tasks or import_role into a block of what it names.
func (b *builder) expandImport(t *Task, n *source.Node, spec Spec, at place) {
	action := t.Action
	t.Action, t.Block = nil, &Block{}
	if t.Loop != nil {
		b.add(problem.At(t.Pos, "%s cannot loop", action.Name).
			Fix("use %s, or put the loop on a block around it", strings.Replace(action.Name, "import", "include", 1)))
	}
	g := grammar{}
	for _, key := range []string{"register", "changed_when", "failed_when", "async", "poll", "until", "retries", "listen"} {
		g[key] = b.noEffect(action.Name, "put it on the imported tasks")
	}
	g.read(n)
	*t = Task{Pos: t.Pos, Name: t.Name, Keywords: t.Keywords, Vars: t.Vars, Block: t.Block}

	var args value.Dict
	for _, part := range action.Args {
		v, ok := b.static(part, t.Pos, action.Name, at)
		dict, isDict := v.(value.Dict)
		if ok && !isDict {
			b.add(problem.At(t.Pos, "the arguments of %s must be a map, not %s", action.Name, value.TypeName(v)))
		}
		if !isDict {
			return
		}
		args = args.Merge(dict)
	}
	key := spec.FreeForm
	if args.At(key) == nil || args.At(key) == "" {
		b.add(problem.At(t.Pos, "%s does not say what to import", action.Name).Fix("give it a %s", key))
	} else if spec.Traits.Has(trait.ImportsRole) {
		b.importRole(t, n, args, at)
	} else if path, err := findTasks(value.Str(args.At(key)), t.Pos, true, at); err != nil {
		b.report(t.Pos, err)
	} else {
		at.via = filepath.Dir(value.Str(args.At(key)))
		t.Block.Body = b.taskFile(path, t.Pos, at)
	}
}

func (b *builder) importRole(t *Task, n *source.Node, args value.Dict, at place) {
	if at.handlers {
		b.add(roleAsHandler(t.Pos))
		return
	}
	text := func(key string) string {
		if args.At(key) == nil {
			return ""
		}
		return value.Str(args.At(key))
	}
	flag := func(key string) bool {
		on, ok := value.Bool(args.At(key))
		if !ok && args.At(key) != nil {
			b.add(problem.At(t.Pos, "%s must be true or false, not %s", key, value.Repr(args.At(key))))
		}
		return on || !ok
	}
	use := roleUse{included: true, identity: fingerprint(n.Field("vars")), RoleRef: RoleRef{
		Name: text("name"), Pos: t.Pos, AllowDuplicates: flag("allow_duplicates"), Validate: flag("rolespec_validate"),
		TasksFrom: text("tasks_from"), VarsFrom: text("vars_from"), DefaultsFrom: text("defaults_from"), HandlersFrom: text("handlers_from"),
	}}
	b.pathBound++
	body, own := b.useRole(use, at) // what the role itself imports comes before it
	if t.Block.Body = body; len(body) == 0 {
		return
	}
	if flag("public") {
		body[0].Block.Role.Public = args.At("public") != nil
		b.roles = append(b.roles, body[0].Block.Role)
	}
	for _, outer := range slices.Backward(at.around) {
		own = wrap(outer, own)
	}
	b.handlers = append(b.handlers, own...)
}

// wrap gives handlers the keywords, variables and role of a block.
func wrap(block *Task, handlers []*Task) []*Task {
	if len(handlers) == 0 {
		return nil
	}
	return []*Task{{Pos: block.Pos, Keywords: block.Keywords, Vars: block.Vars, Block: &Block{Body: handlers, Role: block.Block.Role}}}
}

func roleAsHandler(pos problem.Pos) *problem.Problem {
	return problem.At(pos, "a role cannot be a handler").Fix("use include_tasks with the role's task file, or put the handler in that role")
}

var includeKeywords = strings.Fields(`
	action args collections debugger ignore_errors listen loop loop_control name no_log register run_once tags timeout vars when`)

// checkInclude refuses the keywords that look as if included tasks inherit them.
func (b *builder) checkInclude(t *Task, n *source.Node, spec Spec, at place) {
	if at.handlers && spec.Traits.Has(trait.IncludesRole) {
		b.add(roleAsHandler(t.Pos))
	}
	t.Action.Identity, t.Action.Via = fingerprint(n.Field("vars")), at.via
	for _, f := range n.Fields {
		key := f.Name()
		if key == t.Action.Written || strings.HasPrefix(key, "with_") || slices.Contains(includeKeywords, key) {
			continue
		}
		if _, isKeyword := b.step(&Task{}, n, at)[key]; !isKeyword && !slices.Contains(slippery, key) && key != "retries" && key != "delay" && key != "poll" {
			continue // already reported
		}
		p := problem.At(f.Pos, "%s does not take %s", t.Action.Name, key).Fix("put it under the include's apply, or on a block around the include")
		if b.Settings.StrictKeywords {
			b.add(p)
			continue
		}
		b.needless(f.Syntax, p)
		*t = Task{
			Pos: t.Pos, Name: t.Name, Vars: t.Vars, Action: t.Action, Loop: t.Loop, Register: t.Register, Projections: t.Projections, Listen: t.Listen,
			Keywords: Keywords{
				When: t.When, Tags: t.Tags, Collections: t.Collections,
				IgnoreErrors: t.IgnoreErrors, NoLog: t.NoLog, RunOnce: t.RunOnce, Timeout: t.Timeout,
			},
		}
	}
}

// static evaluates what must be known before there is a host.
func (b *builder) static(v any, pos problem.Pos, what string, at place) (any, bool) {
	if lang.Constant(v) {
		return v, true
	}
	v, err := b.Lang.Eval(b.ctx, v, b.staticScope(at))
	if lang.IsUndefined(err) {
		b.add(problem.At(pos, "%s is needed before any host is known: %s", what, causeOf(err)).
			Fix("use only play, role and extra variables here, or use include_tasks or include_role, which see a host's"))
	} else {
		b.report(pos, err)
	}
	b.pathBound++
	b.evaluated = append(b.evaluated, value.Repr(v))
	return v, err == nil
}

func causeOf(err error) error {
	for {
		p, ok := err.(*problem.Problem) //nolint:errorlint // only the outer places are dropped
		if !ok {
			return err
		}
		err = p.Cause
	}
}

func (b *builder) staticName(v any, pos problem.Pos, what string, at place) (string, bool) {
	v, ok := b.static(v, pos, what, at)
	if !ok {
		return "", false
	}
	switch v.(type) {
	case string, int, bool:
		if name := strings.TrimSpace(value.Str(v)); name != "" {
			return name, true
		}
	}
	b.add(problem.At(pos, "%s must be a name, not %s", what, value.Repr(v)))
	return "", false
}

// staticScope stacks the variables that no host changes.
func (b *builder) staticScope(at place) lang.Scope {
	b.listed.catchUp(at.play, at.play.Roles, b.Settings.PrivateRoleVars)
	b.imported.catchUp(at.play, b.roles, b.Settings.PrivateRoleVars)
	defaults := slices.Concat(b.listed.Defaults.Squashed(), b.imported.Defaults.Squashed())
	own := slices.Concat(b.listed.Vars.Squashed(), b.imported.Vars.Squashed(), at.roleVars)
	var params vars.Stack
	for _, r := range at.roles {
		defaults = slices.Concat(defaults, r.Below.Defaults, r.Defaults)
		own = own.With(r.Below.Vars...).With(r.Given).With(r.Vars...)
		params = params.With(r.Params)
	}
	magic := vars.Layer{"playbook_dir": {Value: at.play.Dir}, "ansible_search_path": {Value: []any{at.play.Dir}}}
	if r := at.role; r != nil {
		own = own.With(r.Given)
		magic["role_path"] = vars.Var{Value: r.Path}
		magic["role_name"] = vars.Var{Value: r.ShortName()}
		magic["ansible_search_path"] = vars.Var{Value: []any{r.Path, at.play.Dir}}
	}
	weak := defaults.With(at.play.Vars)
	strong := slices.Concat(own, at.vars, params, b.ExtraVars).With(magic)
	for _, file := range at.play.VarsFiles {
		weak = weak.With(b.staticVarsFile(file, at.play.Dir, slices.Concat(weak, strong)))
	}
	return slices.Concat(weak, strong)
}

// staticVarsFile reads an entry of vars_files, unless its name depends on a host.
func (b *builder) staticVarsFile(file VarsFile, dir string, scope vars.Stack) vars.Layer {
	for _, name := range file.Names {
		v, err := b.Lang.Eval(b.ctx, name, scope)
		if err != nil {
			return nil
		}
		for _, path := range []string{under(filepath.Join(dir, "vars"), value.Str(v)), under(dir, value.Str(v))} {
			if isFile(path) {
				layer, err := b.Reader.PlayVars(path)
				b.report(file.Pos, err)
				return layer
			}
		}
	}
	return nil
}
