package inventory

import (
	"context"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// A keyedGroup is one entry of keyed_groups.
type keyedGroup struct {
	key               rule
	prefix, separator string
	parent            any // may be a template
	fallback          any // default_value
	trailing          any // trailing_separator
}

func keyedGroupOf(n *source.Node) keyedGroup {
	k := keyedGroup{key: rule{pos: n.Pos}, separator: "_"}
	for _, f := range n.Fields {
		switch f.Name() {
		case "key":
			k.key = ruleOf(f)
		case "prefix":
			k.prefix = value.Str(f.Scalar)
		case "separator":
			k.separator = value.Str(f.Scalar)
		case "parent_group":
			k.parent = f.Value()
		case "default_value":
			k.fallback = f.Scalar
		case "trailing_separator":
			k.trailing = f.Scalar
		}
	}
	return k
}

func blank(v any) bool { return v == nil || v == "" }

// names returns what follows the prefix in each group that a key's value stands for.
func (k keyedGroup) names(key any) (names []string, ok bool) {
	orFallback := func(v any) string {
		if blank(v) && k.fallback != nil {
			v = k.fallback
		}
		return value.Str(v)
	}
	if items, isList := value.List(key); isList {
		for _, item := range items {
			names = append(names, orFallback(item))
		}
		return names, true
	}
	switch key := key.(type) {
	case value.Dict:
		for name, v := range key.All() {
			if blank(v) && k.trailing == false {
				names = append(names, value.Str(name))
			} else {
				names = append(names, value.Str(name)+k.separator+orFallback(v))
			}
		}
		return names, true
	case string, nil:
		if blank(key) && k.fallback == nil {
			return nil, false
		}
		return []string{orFallback(key)}, true
	}
	return nil, false
}

func (c *construction) joinKeyed(ctx context.Context, h *host, k keyedGroup, scope lang.Scope) error {
	pos := k.key.pos
	key, err := c.evaluate(ctx, k.key, scope)
	if err != nil {
		return c.excuse(pos, err, "cannot name a group", h)
	}
	key = lang.Plain(key)
	names, ok := k.names(key)
	switch {
	case k.fallback != nil && k.trailing != nil:
		return problem.At(pos, "a keyed group cannot have both default_value and trailing_separator").Fix("keep one of the two")
	case !ok && value.Truthy(key):
		return problem.At(pos, "the key is %s for the host %s, but must be text, a list or a dict", value.TypeName(key), h.Name).Fix("pass it through the string filter")
	case !ok && c.strict:
		return problem.At(pos, "the key is empty for the host %s", h.Name).Fix("give a default_value, or turn strict off")
	case len(names) == 0:
		return nil
	}
	parent, err := c.reader.Eval(ctx, k.parent, scope)
	if err != nil {
		return c.excuse(pos, err, "cannot name the parent group", h)
	}
	parent = lang.Plain(parent)
	parentName, isText := parent.(string)
	if !isText && parent != lang.Omit && value.Truthy(parent) {
		return problem.At(pos, "parent_group is %s for the host %s, but must be text", value.TypeName(parent), h.Name).Fix("pass it through the string filter")
	}
	start := k.prefix + k.separator
	if k.prefix == "" && !c.leadingSeparator {
		start = ""
	}
	for _, name := range names {
		g, err := c.enrol(h, start+name, pos)
		if err == nil && parentName != "" {
			_, err = c.graph.link(c.graph.group(validName(parentName)), g, pos)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
