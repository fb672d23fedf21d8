package playbook

import (
	"cmp"
	"maps"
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

// imported is what import_playbook hands down to each play.
type imported struct {
	files      []string
	collection string
	vars       vars.Layer
	when, tags []any
}

func (b *builder) playbook(path string, from problem.Pos, outer imported) []*Play {
	if b.cycle(outer.files, path, from) {
		return nil
	}
	outer.files = extend(outer.files, path)
	root, err := b.Reader.File(path)
	if err != nil {
		b.report(from, err)
		return nil
	}
	before := len(b.problems)
	list := b.section(root, "play")
	switch {
	case len(b.problems) > before:
	case list.Null() || list.Kind == source.List && len(list.Items) == 0:
		b.add(problem.At(problem.Pos{File: path}, "this playbook has no plays").Fix(`start one with "- hosts: all" in YAML, or [[play]] in TOML`))
	case list.Kind != source.List:
		b.add(problem.At(list.Pos, "a playbook must be a list of plays, not %s", list.Describe()).Fix(`start each play with "- ", as in "- hosts: all"`))
		return nil
	}
	var plays []*Play
	for _, n := range items(list) {
		if !b.spend(n.Pos) {
			break
		}
		if n.Kind != source.Map {
			b.add(problem.At(n.Pos, "a play must be a map, not %s", n.Describe()).Fix("give it hosts and tasks"))
		} else if key := importKey(n); key != "" {
			plays = append(plays, b.importPlaybook(n, key, outer)...)
		} else {
			plays = append(plays, b.play(n, outer))
		}
	}
	return plays
}

func importKey(n *source.Node) string {
	for name := range n.Names() {
		if fqcn.Bare(name) == "import_playbook" {
			return name
		}
	}
	return ""
}

func (b *builder) importPlaybook(n *source.Node, key string, outer imported) []*Play {
	dir := filepath.Dir(outer.files[len(outer.files)-1])
	at := place{play: &Play{Dir: dir}}
	var t Task
	g := b.inherited(&t.Keywords, &t.Vars, at)
	for name := range g {
		if name != "vars" && name != "tags" {
			g[name] = b.noEffect("import_playbook", "put it on the imported plays")
		}
	}
	b.strictly(g.with(grammar{key: later, "name": later, "when": b.conditions(&t.When)}), n, "import_playbook")
	b.ifReached(n, avoidable, func(b *builder) { b.checkTemplates(n.Pos, t.values()...) })

	outer.vars = vars.Join(t.Vars, outer.vars)
	outer.when, outer.tags = slices.Concat(outer.when, t.When), slices.Concat(outer.tags, t.Tags)
	at.vars = at.vars.With(outer.vars)
	name, ok := b.staticName(n.Field(key).Value(), n.Pos, "import_playbook", at)
	if !ok {
		return nil
	}
	path, collection, err := b.findPlaybook(name, dir)
	if err != nil {
		b.report(n.Pos, err)
		return nil
	}
	outer.collection = collection
	return b.playbook(path, n.Pos, outer)
}

func (b *builder) noEffect(what, remedy string) func(source.Field) {
	return func(f source.Field) {
		b.needless(f.Syntax, problem.At(f.Pos, "%s has no effect on %s", f.Name(), what).Fix("%s", remedy))
	}
}

func (b *builder) play(n *source.Node, outer imported) *Play {
	file := outer.files[len(outer.files)-1]
	p := &Play{Pos: n.Pos, Dir: filepath.Dir(file)}
	b.Installed.AddPlugins(p.Dir)
	if f, ok := field(n, "collections"); ok {
		p.Collections = b.names(f)
	}
	at := place{play: p}
	if outer.collection != "" {
		at.collections = []string{outer.collection}
	}
	b.playKeywords(p, n, at)
	p.Collections = slices.Concat(at.collections, p.Collections)
	p.Vars = vars.Join(p.Vars, outer.vars)
	p.When, p.Tags = outer.when, slices.Concat(p.Tags, outer.tags)
	at.collections, at.handled = p.Collections, mayBeTrue(p.IgnoreErrors)
	at.conditional = len(p.When) > 0 || !b.HasHosts(p)

	b.roles, b.handlers, b.imported, b.mayHaveEnded = nil, nil, exposure{}, false
	var roleHandlers []*Task
	for _, entry := range b.list(n, "roles") {
		tasks, handlers := b.listedRole(entry, at)
		for _, t := range tasks {
			p.Roles = append(p.Roles, t.Block.Role)
		}
		p.Tasks, roleHandlers = append(p.Tasks, tasks...), append(roleHandlers, handlers...)
	}
	p.PreTasks = append(b.validatePlay(p, n, file, at), b.taskList(b.list(n, "pre_tasks"), at)...)
	earlyRoles, earlyHandlers := len(b.roles), len(b.handlers)
	p.Tasks = append(p.Tasks, b.taskList(b.list(n, "tasks"), at)...)
	roles, handlers := len(b.roles), len(b.handlers)
	p.PostTasks = b.taskList(b.list(n, "post_tasks"), at)
	// As in Ansible, what tasks import ranks after what post_tasks do.
	b.roles = slices.Concat(b.roles[:earlyRoles], b.roles[roles:], b.roles[earlyRoles:roles])
	b.handlers = slices.Concat(b.handlers[:earlyHandlers], b.handlers[handlers:], b.handlers[earlyHandlers:handlers])
	at, b.imported = at.amongHandlers(), exposure{}
	p.Handlers = lastUses(slices.Concat(roleHandlers, b.taskList(b.list(n, "handlers"), at), b.handlers))
	p.Roles = append(p.Roles, b.roles...)
	return p
}

func (b *builder) playGrammar(p *Play, at place) grammar {
	return b.inherited(&p.Keywords, &p.Vars, at).with(grammar{
		"name":                b.scalar(&p.Name),
		"hosts":               b.hosts(&p.Hosts),
		"user":                b.scalar(&p.RemoteUser),
		"vars_files":          func(f source.Field) { p.VarsFiles = b.varsFiles(f) },
		"vars_prompt":         func(f source.Field) { p.Prompts = b.prompts(f) },
		"gather_facts":        b.boolean(&p.GatherFacts),
		"gather_subset":       anything(&p.GatherSubset),
		"gather_timeout":      b.number(&p.GatherTimeout),
		"fact_path":           b.scalar(&p.FactPath),
		"strategy":            b.scalar(&p.Strategy),
		"strategy_options":    anything(&p.StrategyOptions),
		"serial":              b.serial(&p.Serial),
		"order":               b.oneOf(&p.Order, "inventory", "reverse_inventory", "sorted", "reverse_sorted", "shuffle"),
		"max_fail_percentage": b.number(&p.MaxFailPercentage),
		"force_handlers":      b.boolean(&p.ForceHandlers),
		"validate_argspec":    later,
		"roles":               later, "pre_tasks": later, "tasks": later, "post_tasks": later, "handlers": later,
	})
}

func (b *builder) playKeywords(p *Play, n *source.Node, at place) {
	g := b.playGrammar(p, at)
	// Only tasks use the keywords that they inherit.
	inherited := slices.Collect(maps.Keys(b.inherited(new(Keywords), nil, at)))
	own := without(n, inherited...)
	g.read(without(n, slices.Collect(own.Names())...))
	b.ifReached(n, avoidable, func(b *builder) { b.checkTemplates(n.Pos, p.values()...) })
	b.judgePostponed(n, avoidable)
	for _, f := range g.read(own) {
		fault := unknownKeyword(f, g, "a play")
		switch {
		case b.Actions.Has(f.Name()) && f.Key != "include":
			fault.Fix("it is an action: put it in one of the play's tasks")
		case f.Key == "when":
			fault.Fix("put it on a block or a role, or on an import_playbook of this play")
		case fqcn.Bare(dottedName(f, 3)) == "import_playbook":
			fault.Fix(quoteIt, dottedName(f, 3))
		}
		b.add(fault)
	}
	if _, ok := field(n, "hosts"); !ok {
		b.add(problem.At(n.Pos, "this play has no hosts").Fix("give it a pattern, such as all or localhost"))
	}
	if f, ok := field(n, "user"); ok && !n.Field("remote_user").Null() {
		b.add(problem.At(f.Pos, "user is an old name for remote_user, and this play has both").Fix("remove user"))
	}
	if name, ok := p.Strategy.(string); ok {
		name = b.Settings.StrategyFor(name)
		p.Strategy = name
		if b.CheckStrategy != nil {
			b.report(n.Field("strategy").Pos, b.CheckStrategy(name))
		}
	}
	b.judgePostponed(n, fatal)
	b.checkTemplates(n.Pos, p.ownValues()...)
}

// Values returns what may hold templates among a play's keywords, but for its name.
func (p *Play) Values() []any { return append(p.values(), p.ownValues()...) }

func (p *Play) ownValues() []any {
	return []any{
		p.Hosts, p.GatherFacts, p.GatherSubset, p.GatherTimeout, p.FactPath,
		p.Strategy, p.StrategyOptions, p.Serial, p.Order, p.MaxFailPercentage, p.ForceHandlers,
	}
}

// list returns the items under one of n's keys.
func (b *builder) list(n *source.Node, key string) []*source.Node {
	f, ok := field(n, key)
	if !ok {
		return nil
	}
	if f.Kind != source.List {
		p := problem.At(f.Pos, "%s must be a list, not %s", key, f.Describe()).Fix(`start each entry with "- "`)
		if f.Syntax == lang.Expr {
			p.Fix("write it in [brackets], or give each table a header in [[double brackets]]")
		}
		b.add(p)
	}
	return f.Items
}

func (b *builder) hosts(into *any) func(source.Field) {
	return func(f source.Field) {
		*into = f.Value()
		patterns := items(f.Node)
		if len(patterns) == 0 || slices.ContainsFunc(patterns, func(n *source.Node) bool {
			text, _ := n.Scalar.(string)
			return strings.TrimSpace(text) == ""
		}) {
			b.mistyped(f, "a pattern or a list of them")
		}
	}
}

func (b *builder) serial(into *any) func(source.Field) {
	return func(f source.Field) {
		for _, item := range items(f.Node) {
			b.typed(new(any), "a number, a percentage or a list of them", isNumber)(source.Field{Key: f.Key, Pos: item.Pos, Node: item})
		}
		*into = f.Value()
	}
}

func (b *builder) varsFiles(f source.Field) []VarsFile {
	var files []VarsFile
	for _, entry := range items(f.Node) {
		file := VarsFile{Pos: entry.Pos}
		for _, name := range items(entry) {
			var v any
			b.scalar(&v)(source.Field{Key: f.Key, Pos: name.Pos, Node: name})
			file.Names = append(file.Names, v)
		}
		b.checkTemplates(entry.Pos, file.Names...)
		files = append(files, file)
	}
	return files
}

func (b *builder) prompts(f source.Field) []Prompt {
	var prompts []Prompt
	for _, n := range items(f.Node) {
		name, ok := n.Field("name").Text()
		if !ok {
			b.add(problem.At(n.Pos, "this entry of vars_prompt has no name").Fix("give it the name of the variable to set"))
			continue
		}
		b.variableName(n.Pos, name)
		p := Prompt{Pos: n.Pos, Name: name, Private: true}
		b.strictly(b.promptGrammar(&p), n, "vars_prompt")
		b.checkTemplates(n.Pos, p.Text, p.Default)
		prompts = append(prompts, p)
	}
	return prompts
}

func (b *builder) promptGrammar(p *Prompt) grammar {
	return grammar{
		"name": later, "prompt": b.scalar(&p.Text), "default": anything(&p.Default),
		"private": b.fixed(&p.Private), "confirm": b.fixed(&p.Confirm),
		"encrypt": b.scalar(&p.Encrypt), "salt": b.scalar(&p.Salt), "salt_size": b.number(&p.SaltSize),
		"unsafe": b.fixed(new(bool)), // an answer is never evaluated
	}
}

// validatePlay returns the task that validate_argspec asks for. Its spec is in
// NAME.meta.yml beside the playbook.
func (b *builder) validatePlay(p *Play, n *source.Node, file string, at place) []*Task {
	f, ok := field(n, "validate_argspec")
	if !ok {
		return nil
	}
	entry, ok := b.staticName(f.Value(), f.Pos, "validate_argspec", at)
	if on, isBool := value.Bool(entry); ok && isBool {
		if !on {
			return nil
		}
		entry, ok = b.staticName(cmp.Or(p.Name, p.Hosts), f.Pos, "the name of a validated play", at)
	}
	stem := strings.TrimSuffix(file, filepath.Ext(file)) + ".meta"
	found := slices.IndexFunc(source.Extensions, func(ext string) bool { return isFile(stem + ext) })
	if !ok {
		return nil
	} else if found < 0 {
		b.add(problem.At(f.Pos, "validate_argspec needs %s.yml, which does not exist", stem).Fix("create it, with argument_specs for %q", entry))
		return nil
	}
	path := stem + source.Extensions[found]
	meta, err := b.Reader.File(path)
	if err != nil {
		b.report(f.Pos, err)
		return nil
	}
	spec := meta.Field("argument_specs").Field(entry)
	if spec.Null() {
		b.add(problem.At(f.Pos, "%s has no argument spec %q", path, entry).Fix("add it under argument_specs"))
		return nil
	}
	context := value.DictOf("type", "play", "name", entry, "argument_spec_name", entry, "path", path)
	return []*Task{validation(f.Pos, "Validating arguments against arg spec "+entry, spec, nil, context)}
}
