package playbook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// readArguments fills in the arguments of t's action, and checks them.
func (b *builder) readArguments(t *Task, n *source.Node, c call, keywords grammar, at place) {
	t.Action.Module, t.Action.StandIn, t.Action.Bridged = c.spec.Module, c.spec.StandIn, c.spec.Module != nil
	reach := b.fate(t, at)
	if c.spec.Traits.Has(trait.Imports) {
		reach = fatal // an import's arguments are used now
	}
	if n.Syntax == lang.Expr {
		t.Action.TextModes = c.spec.Modes
	} else {
		t.Action.PassesOver = c.spec.PassesOver
	}
	extra := n.Field("args")
	if !extra.Null() && extra.Kind != source.Map && lang.Constant(extra.Value()) {
		b.mistyped(source.Field{Key: "args", Pos: extra.Pos, Node: extra}, "a map of arguments")
		extra = nil
	}
	if !extra.Null() && extra.Kind != source.Map {
		t.Action.Args = append(t.Action.Args, extra.Value())
		extra = nil
	}
	misspelt := false
	for _, written := range slices.Concat([]*source.Node{extra}, c.args) {
		fields, whole, err := argumentFields(written, c)
		if err != nil {
			whole = lang.Deferred(func() (any, error) { return nil, problem.Locate(written.Pos, err) })
			b.ifReached(n, reach, func(b *builder) { b.report(written.Pos, err) })
		}
		if !written.Null() && written.Kind != source.Map && slices.ContainsFunc(fields, func(f source.Field) bool { return f.Key == c.spec.FreeForm }) {
			t.Action.FreeForm = c.spec.FreeForm
		}
		if whole != nil {
			t.Action.Args = append(t.Action.Args, whole)
		}
		if fields = b.usedFields(fields, t.Action); len(fields) == 0 {
			continue
		}
		table := written.WithScalar(nil)
		table.Kind, table.Fields = source.Map, fields
		b.numericModes(table, c.spec)
		if c.spec.Traits.Has(trait.MakesVariables) {
			b.slid(table, c.written, c.spec.Args)
		}
		args := b.compileArguments(t, fields, c.spec, at)
		t.Action.Args = append(t.Action.Args, lang.Dict(args))
		if standIn := c.spec.StandIn; standIn != nil && standIn(args) != nil {
			// A template may come to omit.
			t.Action.Bridged = t.Action.Bridged || standIn(constantPart(args)) != nil
			c.spec.Required = nil
		} else {
			b.ifReached(n, reach, func(b *builder) { misspelt = !b.checkArguments(n.Pos, fields, args, c, keywords) || misspelt })
		}
	}
	b.judgePostponed(n, reach)
	b.ifReached(n, reach, func(b *builder) {
		if b.checkTemplates(n.Pos, t.Action.Args...); !misspelt { // else a missing argument is likely there
			b.checkRequired(t, c, at)
		}
	})
}

// usedFields leaves out the arguments that an action passes over, and warns of each.
func (b *builder) usedFields(fields []source.Field, a *Action) []source.Field {
	if a.PassesOver == nil {
		return fields
	}
	return slices.DeleteFunc(slices.Clone(fields), func(f source.Field) bool {
		idle := f.Key != "_raw_params" && a.PassesOver(f.Name())
		if idle {
			b.warn(problem.At(f.Pos, "%s has no effect on %s", f.Name(), a.Written).Fix("remove it").Error())
		}
		return idle
	})
}

func constantPart(args value.Dict) value.Dict {
	for name, v := range args.All() {
		if !lang.Constant(v) {
			args = args.Delete(name)
		}
	}
	return args
}

// checkRequired reports a missing argument, where nothing could supply it later.
func (b *builder) checkRequired(t *Task, c call, at place) {
	defaults := at.play.ModuleDefaults
	for _, outer := range at.around {
		defaults = slices.Concat(defaults, outer.ModuleDefaults)
	}
	if at.dynamic || slices.ContainsFunc(defaults, func(d ModuleDefault) bool { return d.Action == c.spec.Name }) {
		return
	}
	for _, names := range c.spec.Required {
		if !slices.ContainsFunc(t.Action.Args, func(part any) bool {
			args, known := lang.Parts(part).(value.Dict)
			return !known || slices.ContainsFunc(names, func(name string) bool { return args.Has(name) })
		}) {
			b.add(problem.At(t.Pos, "%s needs the argument %s", c.written, names[0]).Fix("add it, or give it in module_defaults"))
		}
	}
}

// argumentFields takes apart one way of writing arguments. Whole is a template
// that gives a dict of them.
func argumentFields(n *source.Node, c call) (fields []source.Field, whole any, err error) {
	text, isText := n.Text()
	switch {
	case n.Null():
		return nil, nil, nil
	case n.Kind == source.Map:
		return n.Fields, nil, nil
	case isText:
		return lineFields(n, text, c)
	case n.Tag == source.Expr && c.spec.FreeForm == "":
		return nil, n.Value(), nil
	case (n.Tag == source.Expr || n.Tag == source.Vault) && c.spec.FreeForm != "":
		return []source.Field{{Key: c.spec.FreeForm, Pos: n.Pos, Node: n}}, nil, nil
	}
	p := problem.New("the arguments of %s must be a map or text, not %s", c.written, n.Describe())
	if n.Kind == source.Scalar {
		return nil, nil, p.Fix("put the value in quotes")
	}
	return nil, nil, p.Fix("write them as names and values, not as a list")
}

func lineFields(n *source.Node, text string, c call) (fields []source.Field, whole any, err error) {
	pairs, free, err := splitArguments(text, n.Syntax, c.spec.Command)
	for _, p := range pairs {
		fields = append(fields, source.Field{Key: p.Name, Pos: n.Pos, Node: n.WithScalar(p.Value)})
	}
	if strings.TrimSpace(free) == "" {
		return fields, nil, err
	}
	if !c.spec.Command {
		free = strings.TrimSpace(free)
	}
	switch rest := n.WithScalar(free); {
	case c.spec.FreeForm != "":
		return append(fields, source.Field{Key: c.spec.FreeForm, Pos: n.Pos, Node: rest}), nil, nil
	case strings.HasPrefix(free, "{") && !lang.Constant(rest.Value()):
		return fields, rest.Value(), nil
	}
	// The text is not shown: it may be the tail of a password with a space in it.
	return nil, nil, problem.New("%s takes only arguments of the form name=value, and this line has other words", c.written).
		Fix(`put quotes around a value that holds spaces, as in msg="two words"`)
}

// FactNames is the argument of set_fact that maps each name which was written as
// a template to what it stands for. No other key of a map is ever evaluated.
const FactNames = "_templated names"

func (b *builder) compileArguments(t *Task, fields []source.Field, spec Spec, at place) value.Dict {
	args := value.NewBuilder(len(fields))
	var names value.Dict
	for _, f := range fields {
		key, v := f.Key, f.Value()
		if key == "_raw_params" && spec.FreeForm != "" {
			key = spec.FreeForm
		}
		switch name := f.Name(); {
		case spec.Traits.Has(trait.MakesVariables):
			v = f.Marked()
		case name == "":
		case name == spec.Expression:
			v = f.Condition()
		case name == spec.Conditions:
			var conditions []any
			b.conditions(&conditions)(f)
			// One template may give the whole list.
			if v = lang.List(conditions); f.Kind == source.Scalar && !lang.Constant(f.Value()) {
				v = f.Condition()
			}
		case name == "role" && spec.Traits.Has(trait.IncludesRole|trait.ImportsRole):
			key = "name"
		case name == "apply" && spec.Traits.Has(trait.Includes):
			t.Action.Apply = b.apply(f, at)
			continue
		}
		args.Set(key, v)
		if name := b.Lang.Text(f.Name(), f.Syntax, f.Pos); spec.Traits.Has(trait.SetsArguments) && !lang.Constant(name) {
			names = names.Set(key, name)
		}
	}
	if names.Len() > 0 {
		args.Set(FactNames, lang.Dict(names))
	}
	return args.Dict()
}

func (b *builder) apply(f source.Field, at place) *Task {
	t := &Task{Pos: f.Pos, Block: &Block{}}
	if f.Kind != source.Map && !f.Null() {
		b.mistyped(f, "a map of keywords")
	}
	b.strictly(b.step(t, f.Node, at).with(grammar{"notify": anything(&t.Notify)}), f.Node, "apply")
	b.checkTask(t, f.Node, at)
	return t
}

// checkArguments reports whether the action knows every argument's name.
func (b *builder) checkArguments(pos problem.Pos, fields []source.Field, args value.Dict, c call, keywords grammar) (known bool) {
	known = true
	for _, f := range fields {
		if c.spec.Open || slices.Contains(c.spec.Args, f.Name()) || !args.Has(f.Key) {
			continue
		}
		if text, _ := f.Text(); mayBeOmitted(text) && !lang.Constant(f.Value()) {
			b.needless(f.Syntax, unknownArgument(f, c, keywords)) // it may never be passed
		} else {
			b.add(unknownArgument(f, c, keywords))
		}
		args, known = args.Delete(f.Key), false
	}
	if c.spec.Check != nil {
		b.report(pos, c.spec.Check(args))
	}
	return known
}

// mayBeOmitted reports whether a template is of a form that can give omit.
func mayBeOmitted(text string) bool {
	text = strings.TrimSpace(text)
	return strings.Contains(text, "omit") || strings.LastIndex(text, "{{") == 0 && strings.HasSuffix(text, "}}")
}

func unknownArgument(f source.Field, c call, keywords grammar) *problem.Problem {
	name := f.Name()
	if _, isKeyword := keywords[name]; name != "name" && isKeyword || strings.HasPrefix(name, "with_") || name == "listen" {
		return misplaced(f, c.written)
	}
	return problem.At(f.Pos, "%s has no argument %q", c.written, name).
		Fix("it takes %s", cmp.Or(strings.Join(slices.Sorted(slices.Values(c.spec.Args)), ", "), "none")).
		Suggest(name, slices.Values(c.spec.Args))
}
