package inventory

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/realansible"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/facts"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/sdk/abi"
)

const constructedName = "constructed"

// Constructed declares the built-in inventory plugin. The file of a module's inventory takes its keys too.
var Constructed = abi.Declaration{
	Kind: abi.Inventory, Name: fqcn.InBuiltin(constructedName),
	Doc: "Gives the hosts of earlier sources variables and groups, by expressions on their variables and cached facts.",
	Args: []abi.Arg{
		{Name: "compose", Type: abi.TypeDict, Doc: "An expression for each variable to set. None of them sees what another sets."},
		{Name: "groups", Type: abi.TypeDict, Doc: "A condition for each group to join."},
		{Name: "keyed_groups", Type: abi.TypeList, Elements: abi.TypeDict, Doc: "Groups that are named after the value of `key`, an expression. " +
			"An entry may also have `prefix`, `separator`, `parent_group`, and `default_value` or `trailing_separator`."},
		{Name: "leading_separator", Type: abi.TypeBool, Default: true, Doc: "A keyed group without a prefix begins with its separator."},
		{Name: "strict", Type: abi.TypeBool, Default: false, Doc: "An expression that fails for a host is an error, and is not passed over."},
		{Name: "use_extra_vars", Type: abi.TypeBool, Default: false, Doc: "`compose` and `keyed_groups` see the extra variables."},
		{Name: "use_vars_plugins", Type: abi.TypeBool, Default: false, Doc: "Expressions see the `group_vars` and `host_vars` beside earlier sources."},
	},
}

func isConstructing(key string) bool {
	return slices.ContainsFunc(Constructed.Args, func(a abi.Arg) bool { return a.Name == key })
}

// A construction is the keys of one file that make variables and groups from expressions.
type construction struct {
	*loader
	compose, groups []rule
	keyed           []keyedGroup

	strict, leadingSeparator, useFiles bool
	extra                              vars.Stack
	facts                              *facts.Cache
	dirs                               []string // beside the earlier sources, if useFiles
	warned                             map[problem.Pos]bool
}

// A rule is a name, and the expression that is written for it.
type rule struct {
	name       string
	pos        problem.Pos
	expression any
}

func ruleOf(f source.Field) rule { return rule{f.Name(), f.Pos, f.Condition()} }

func (l *loader) constructed(ctx context.Context, name, path string, root *source.Node) error {
	c, err := l.newConstruction(root)
	if err != nil {
		return err
	}
	for _, f := range root.Fields {
		if key := f.Name(); key != "plugin" && !isConstructing(key) {
			l.options.Warn(problem.At(f.Pos, "constructed has no key %q, which is skipped", key).Fix(`"drover doc constructed" lists its keys`).Error())
		}
	}
	if err = c.fault(); err == nil {
		err = c.apply(ctx, l.graph.hostOrder)
		if _, absent := errors.AsType[lang.Absent](err); !absent {
			return err
		}
	}
	// Passing over a filter that only Python has would give other groups than Ansible does.
	if _, ok := realansible.Find("ansible-inventory"); ok && root.Syntax == lang.Jinja {
		return l.throughAnsible(ctx, name, path, root)
	}
	return err
}

func (l *loader) newConstruction(root *source.Node) (*construction, error) {
	c := &construction{loader: l, leadingSeparator: true, warned: map[problem.Pos]bool{}}
	useExtra := l.options.ShareExtraVars
	flags := map[string]*bool{"strict": &c.strict, "leading_separator": &c.leadingSeparator, "use_vars_plugins": &c.useFiles, "use_extra_vars": &useExtra}
	rules := map[string]*[]rule{"compose": &c.compose, "groups": &c.groups}
	for _, f := range root.Fields {
		ok, want := true, ""
		switch key := f.Name(); {
		case f.Null():
		case flags[key] != nil:
			*flags[key], ok = value.Bool(f.Scalar)
			want = "true or false"
		case rules[key] != nil:
			ok, want = f.Kind == source.Map, "a map of names to expressions"
			for _, entry := range f.Fields {
				*rules[key] = append(*rules[key], ruleOf(entry))
			}
		case key == "keyed_groups":
			ok = f.Kind == source.List && !slices.ContainsFunc(f.Items, func(n *source.Node) bool { return len(n.Fields) == 0 })
			want = "a list of maps, each with a key"
			for _, entry := range f.Items {
				c.keyed = append(c.keyed, keyedGroupOf(entry))
			}
		}
		if !ok {
			return nil, problem.At(f.Pos, "%s must be %s", f.Name(), want).Fix(`"drover doc constructed" describes it`)
		}
	}
	if useExtra {
		c.extra = l.options.Extra
	}
	return c, nil
}

func (c *construction) rules() []rule {
	all := slices.Concat(c.compose, c.groups)
	for _, k := range c.keyed {
		all = append(all, k.key)
	}
	return all
}

// fault returns the first error that an expression has for every host, such as an unknown filter.
func (c *construction) fault() error {
	for _, r := range c.rules() {
		if t, ok := r.expression.(*lang.Template); ok && len(t.Survey().Faults) > 0 {
			return t.Survey().Faults[0]
		}
	}
	return nil
}

func (c *construction) apply(ctx context.Context, hosts []*host) (err error) {
	if len(c.rules()) == 0 {
		return nil
	}
	if c.facts = facts.NewCache(); c.options.Facts != nil {
		if c.facts, err = c.options.Facts(); err != nil {
			return err
		}
	}
	if c.useFiles {
		c.dirs = c.earlierFolders()
	}
	for _, h := range hosts {
		if err := cmp.Or(ctx.Err(), c.setVariables(ctx, h)); err != nil {
			return err
		}
		if err := c.joinGroups(ctx, h); err != nil {
			return err
		}
	}
	return nil
}

func (c *construction) setVariables(ctx context.Context, h *host) error {
	if len(c.compose) == 0 {
		return nil
	}
	stack, err := c.variables(h)
	if err != nil {
		return err
	}
	var layer vars.Layer
	for _, r := range c.compose {
		ctx := secret.Watch(ctx)
		v, err := c.evaluate(ctx, r, c.scope(stack, c.extra))
		if err != nil {
			if err := c.excuse(r.pos, err, "cannot set "+r.name, h); err != nil {
				return err
			}
			continue
		}
		if v = c.reader.Data(v); secret.Touched(ctx) {
			v = c.concealed(r, v)
		}
		layer.Put(r.name, vars.Var{Value: v, Pos: r.pos})
	}
	h.vars = vars.Join(h.vars, c.options.over(h.vars, layer))
	return nil
}

// concealed returns a variable that was made from a secret. A listing keeps vault values
// encrypted, which it can do for this one only if it is a plain copy.
func (c *construction) concealed(r rule, v any) any {
	if !c.reader.IsVerbatim() {
		return lang.Secret(v)
	}
	if tagged, _ := v.(source.Tagged); tagged.Tag == source.Vault || c.options.ShowSecrets {
		return v
	}
	c.warnOnce(r.pos, problem.At(r.pos, "%s is made from a secret, and is shown as %s", r.name, secret.Mask).Fix("to see it, set show_secrets"))
	return secret.Mask
}

func (c *construction) joinGroups(ctx context.Context, h *host) error {
	if len(c.groups)+len(c.keyed) == 0 {
		return nil
	}
	stack, err := c.variables(h)
	if err != nil {
		return err
	}
	for _, r := range c.groups {
		holds, err := c.reader.Test(ctx, r.expression, c.scope(stack, nil))
		if err != nil {
			err = c.excuse(r.pos, err, "cannot decide on the group "+r.name, h)
		} else if holds {
			_, err = c.enrol(h, r.name, r.pos)
		}
		if err != nil {
			return err
		}
	}
	for _, k := range c.keyed {
		if err := c.joinKeyed(ctx, h, k, c.scope(stack, c.extra)); err != nil {
			return err
		}
	}
	return nil
}

// enrol puts h in a group, whose name is made valid whatever the settings say.
func (c *construction) enrol(h *host, name string, pos problem.Pos) (*group, error) {
	if name == "" {
		return nil, problem.At(pos, "the host %s would be in a group without a name", h.Name).Fix("give a prefix or a default_value")
	}
	g := c.graph.group(validName(name))
	c.graph.join(g, h)
	return g, nil
}

func (c *construction) evaluate(ctx context.Context, r rule, scope lang.Scope) (any, error) {
	switch t, ok := r.expression.(*lang.Template); {
	case !ok:
		return nil, problem.New("it needs an expression, as text").Fix(`quote it, as in "22"`)
	case !t.Bare() && t.Syntax() == lang.Jinja:
		return nil, problem.New("it needs a bare expression").Fix("remove the braces around it")
	}
	v, err := c.reader.Eval(ctx, r.expression, scope)
	if v == lang.Omit {
		return nil, lang.Undef("it gives omit")
	}
	return v, err
}

// excuse returns nil for the error of an expression that is to be passed over. A host
// that lacks a variable is usual; of any other fault it warns, once.
func (c *construction) excuse(pos problem.Pos, err error, what string, h *host) error {
	_, refused := errors.AsType[lang.Refusal](err)
	_, absent := errors.AsType[lang.Absent](err)
	switch {
	case c.strict || refused || absent || errors.Is(err, context.Canceled):
		return problem.At(pos, "%s for the host %s: %w", what, h.Name, err)
	case !lang.IsUndefined(err):
		c.warnOnce(pos, problem.At(pos, "%s for the host %s, and perhaps for others, so that is skipped: %w", what, h.Name, err))
	}
	return nil
}

func (c *construction) warnOnce(pos problem.Pos, warning error) {
	if !c.warned[pos] {
		c.warned[pos] = true
		c.options.Warn(warning.Error())
	}
}
