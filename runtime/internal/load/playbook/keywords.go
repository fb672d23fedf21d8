package playbook

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// A grammar holds the keys that one kind of map may have, and how each is read.
type grammar map[string]func(source.Field)

// later stands for a key that the grammar's user reads for itself.
func later(source.Field) {}

func (g grammar) with(others ...grammar) grammar {
	for _, other := range others {
		maps.Copy(g, other)
	}
	return g
}

// read reads the keys of n that g knows, and returns the others.
func (g grammar) read(n *source.Node) (unknown []source.Field) {
	for _, f := range n.Fields {
		if read, ok := g[f.Name()]; !ok {
			unknown = append(unknown, f)
		} else if !f.Null() {
			read(f)
		}
	}
	return unknown
}

// strictly reads n, and reports each key that g does not know.
func (b *builder) strictly(g grammar, n *source.Node, what string) {
	for _, f := range g.read(n) {
		b.add(unknownKeyword(f, g, what))
	}
}

func unknownKeyword(f source.Field, g grammar, what string) *problem.Problem {
	p := problem.At(f.Pos, "%q is not a keyword of %s", f.Name(), what)
	if modern, ok := retiredKeywords[f.Name()]; ok {
		return p.Fix("use %s", modern)
	}
	return p.Fix("remove it, or move it to where it belongs").Suggest(f.Name(), maps.Keys(g))
}

var retiredKeywords = map[string]string{
	"sudo": "become", "sudo_user": "become_user", "su": "become", "su_user": "become_user",
	"always_run": "check_mode", "static": "import_tasks or include_tasks", "include": "import_playbook",
}

// inherited is the grammar that plays, roles, blocks and tasks share.
func (b *builder) inherited(k *Keywords, layer *vars.Layer, at place) grammar {
	return grammar{
		"vars":               func(f source.Field) { *layer = b.vars(f) },
		"tags":               func(f source.Field) { k.Tags = b.tags(f) },
		"environment":        func(f source.Field) { k.Environment = b.environment(f) },
		"collections":        func(f source.Field) { k.Collections = b.names(f) },
		"module_defaults":    func(f source.Field) { k.ModuleDefaults = b.moduleDefaults(f, k.Collections, at) },
		"become":             b.boolean(&k.Become),
		"become_user":        b.scalar(&k.BecomeUser),
		"become_method":      b.scalar(&k.BecomeMethod),
		"become_flags":       b.scalar(&k.BecomeFlags),
		"become_exe":         b.scalar(&k.BecomeExe),
		"connection":         b.scalar(&k.Connection),
		"remote_user":        b.scalar(&k.RemoteUser),
		"port":               b.number(&k.Port),
		"check_mode":         b.boolean(&k.CheckMode),
		"diff":               b.boolean(&k.Diff),
		"no_log":             b.boolean(&k.NoLog),
		"ignore_errors":      b.boolean(&k.IgnoreErrors),
		"ignore_unreachable": b.boolean(&k.IgnoreUnreachable),
		"any_errors_fatal":   b.boolean(&k.AnyErrorsFatal),
		"run_once":           b.boolean(&k.RunOnce),
		"throttle":           b.number(&k.Throttle),
		"timeout":            b.number(&k.Timeout),
		"debugger":           b.debugger,
	}
}

// step is the grammar of whatever a host passes through: a role, a block or a task.
func (b *builder) step(t *Task, n *source.Node, at place) grammar {
	if f, ok := field(n, "collections"); ok { // module_defaults may come before it
		t.Collections = b.names(f)
	}
	return b.inherited(&t.Keywords, &t.Vars, at).with(grammar{
		"name":           b.scalar(&t.Name),
		"when":           b.conditions(&t.When),
		"delegate_to":    b.scalar(&t.DelegateTo),
		"delegate_facts": b.boolean(&t.DelegateFacts),
	})
}

// field returns n's entry under a key, unless that is null.
func field(n *source.Node, name string) (source.Field, bool) {
	for _, f := range n.Fields {
		if f.Key == name {
			return f, !f.Null()
		}
	}
	return source.Field{}, false
}

// items returns a list's items, or n as the only one.
func items(n *source.Node) []*source.Node {
	switch {
	case n.Null():
		return nil
	case n.Kind == source.List:
		return n.Items
	}
	return []*source.Node{n}
}

func (b *builder) mistyped(f source.Field, want string) { b.add(mistyped(f, want)) }

func mistyped(f source.Field, want string) *problem.Problem {
	got := f.Describe()
	if f.Kind == source.Scalar && f.Tag != source.Vault && !f.Null() {
		got = value.Repr(f.Scalar)
	}
	p := problem.At(f.Pos, "%s must be %s, not %s", f.Name(), want, got)
	if f.Kind == source.Map && f.Syntax == lang.Jinja && len(f.Fields) == 1 {
		p.Fix(`if this is text that holds ": " or starts with "{", put it in quotes`)
	}
	return p
}

// typed reads a keyword whose value, unless it is a template, must be valid by the
// time that it is used.
func (b *builder) typed(into *any, want string, valid func(any) bool) func(source.Field) {
	return func(f source.Field) {
		*into = f.Value()
		if f.Kind != source.Scalar || lang.Constant(*into) && !valid(*into) {
			b.postpone(f.Pos, mistyped(f, want))
		}
	}
}

func (b *builder) scalar(into *any) func(source.Field) {
	return func(f source.Field) {
		if *into = f.Value(); f.Kind != source.Scalar {
			b.mistyped(f, "text")
		}
	}
}

func (b *builder) boolean(into *any) func(source.Field) {
	return b.typed(into, "true or false", func(v any) bool {
		_, ok := value.Bool(v)
		return ok
	})
}

func (b *builder) number(into *any) func(source.Field) {
	return b.typed(into, "a number", isNumber)
}

func isNumber(v any) bool {
	var n float64
	var rest string
	parsed, _ := fmt.Sscan(strings.TrimSuffix(value.Str(v), "%"), &n, &rest)
	return parsed == 1
}

func (b *builder) oneOf(into *any, choices ...string) func(source.Field) {
	return b.typed(into, "one of "+strings.Join(choices, ", "), func(v any) bool {
		return slices.Contains(choices, value.Str(v))
	})
}

func anything(into *any) func(source.Field) {
	return func(f source.Field) { *into = f.Value() }
}

// fixed reads a boolean that is needed before any template can be evaluated.
func (b *builder) fixed(into *bool) func(source.Field) {
	return func(f source.Field) {
		var ok bool
		if *into, ok = value.Bool(f.Scalar); !ok {
			b.mistyped(f, "true or false")
		}
	}
}

func mayBeTrue(v any) bool {
	b, ok := value.Bool(v)
	return v != nil && (b || !ok)
}

func (b *builder) conditions(into *[]any) func(source.Field) {
	return func(f source.Field) {
		for _, item := range items(f.Node) {
			if item.Null() && f.Key == "when" {
				continue // a dash whose condition is commented out
			}
			if item.Kind != source.Scalar {
				b.postpone(item.Pos, mistyped(source.Field{Key: f.Key, Pos: item.Pos, Node: item}, "a condition"))
			}
			*into = append(*into, item.Condition())
		}
	}
}

// names reads one name or a list of them, which cannot be templates.
func (b *builder) names(f source.Field) []string {
	var names []string
	for _, item := range items(f.Node) {
		if item.Kind != source.Scalar || item.Null() || item.Tag == source.Vault {
			b.mistyped(source.Field{Key: f.Key, Pos: item.Pos, Node: item}, "a name")
			continue
		}
		if !lang.Constant(item.Value()) {
			b.needless(f.Syntax, problem.At(item.Pos, "%s takes no template, so this one stands for its own text", f.Name()).Fix("write the name out"))
		}
		names = append(names, value.Str(item.Scalar))
	}
	return names
}

func (b *builder) tags(f source.Field) []any {
	if text, ok := f.Text(); ok && lang.Constant(f.Value()) {
		var tags []any
		for tag := range strings.SplitSeq(text, ",") {
			tags = append(tags, strings.TrimSpace(tag))
		}
		return tags
	}
	var tags []any
	for _, item := range items(f.Node) {
		switch v := item.Value(); {
		case item.Kind == source.List:
			tags = append(tags, b.tags(source.Field{Key: f.Key, Pos: item.Pos, Node: item})...)
		case item.Kind == source.Map:
			b.mistyped(source.Field{Key: f.Key, Pos: item.Pos, Node: item}, "text")
		case item.Null():
		case lang.Constant(v):
			tags = append(tags, value.Str(v))
		default:
			tags = append(tags, v)
		}
	}
	return tags
}

func (b *builder) environment(f source.Field) []any {
	var dicts []any
	for _, item := range items(f.Node) {
		if item.Kind != source.Map && lang.Constant(item.Value()) && (item.Scalar != "" || item.Syntax == lang.Expr) {
			b.needless(f.Syntax, mistyped(source.Field{Key: f.Key, Pos: item.Pos, Node: item}, "a map of names to values"))
			continue
		}
		b.slid(item, "environment", nil)
		dicts = append(dicts, item.Value())
	}
	return dicts
}

func (b *builder) vars(f source.Field) vars.Layer {
	layer, err := f.Layer()
	b.report(f.Pos, err)
	for _, entry := range f.Fields {
		b.variableName(entry.Pos, entry.Name())
	}
	// YAML's variables are lazy, and a broken one that nothing uses does no harm.
	if f.Syntax == lang.Expr {
		b.slid(f.Node, "vars", nil)
		b.report(f.Pos, lang.Check(f.Value()))
	}
	return layer
}

func isIdentifier(name string) bool {
	for i, r := range name {
		if r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != ""
}

func (b *builder) variableName(pos problem.Pos, name string) {
	if !isIdentifier(name) {
		b.add(problem.At(pos, "%q cannot be a variable's name", name).
			Fix("use letters, digits and underscores, and do not start with a digit"))
	}
}

func (b *builder) debugger(f source.Field) {
	lacking := problem.At(f.Pos, "drover has no task debugger").Fix("remove the debugger keyword, and go through the play with --step")
	switch f.Scalar {
	case "never":
	case "always": // the operator counts on a stop after each task
		b.add(lacking)
	default:
		b.needless(f.Syntax, lacking)
	}
}

// checkTemplates reports the syntax errors in values.
func (b *builder) checkTemplates(pos problem.Pos, values ...any) {
	for _, v := range values {
		b.report(pos, lang.Check(v))
	}
}

func (k *Keywords) values() []any {
	return slices.Concat(k.When, k.Tags, k.Environment, []any{
		k.Become, k.BecomeUser, k.BecomeMethod, k.BecomeFlags, k.BecomeExe, k.Connection, k.RemoteUser, k.Port,
		k.CheckMode, k.Diff, k.NoLog, k.IgnoreErrors, k.IgnoreUnreachable, k.AnyErrorsFatal,
		k.DelegateTo, k.DelegateFacts, k.RunOnce, k.Throttle, k.Timeout, k.Notify,
	})
}
