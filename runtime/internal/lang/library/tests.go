package library

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/lang/library/version"
)

var typeTests = []definition{
	{"defined", `?value`, func(c *call) any { return !isUndefined(c.Args[0]) }},
	{"undefined", `?value`, func(c *call) any { return isUndefined(c.Args[0]) }},
	{"none", `~value`, func(c *call) any { return c.Args[0] == nil }},
	{"true", `~value`, func(c *call) any { return c.Args[0] == true }},
	{"false", `~value`, func(c *call) any { return c.Args[0] == false }},
	{"boolean", `~value`, isType("bool")},
	{"integer", `~value`, isType("int")},
	{"float", `~value`, isType("float")},
	{"number", `~value`, isType("bool", "int", "float")},
	{"string", `~value`, isType("str")},
	{"mapping", `~value`, isType("dict")},
	{"sequence iterable", `~value`, isType("str", "list", "tuple", "dict")},
	{"callable", `~obj`, func(c *call) any { return lang.Callable(c.Args[0]) }},
	{"filter", `value`, func(c *call) any { return c.known(lang.Filter) }},
	{"test", `value`, func(c *call) any { return c.known(lang.Test) }},
	{"escaped", `~value`, isEscaped},
	{"vault_encrypted", `~value`, isVaulted},
}

var valueTests = []definition{
	{"eq equalto ==", `a, b`, func(c *call) any { return value.Equal(c.Args[0], c.Args[1]) }},
	{"ne !=", `a, b`, func(c *call) any { return !value.Equal(c.Args[0], c.Args[1]) }},
	{"lt lessthan <", `a, b`, ordered("<")},
	{"le <=", `a, b`, ordered("<=")},
	{"gt greaterthan >", `a, b`, ordered(">")},
	{"ge >=", `a, b`, ordered(">=")},
	{"sameas", `~value, ~other`, sameAs},
	{"in", `value, ~seq`, func(c *call) any { return c.contains(c.Args[1], c.Args[0]) }},
	{"contains", `~seq, value`, func(c *call) any { return c.contains(c.Args[0], c.Args[1]) }},
	{"subset issubset", `a, b`, func(c *call) any { return len(sift(c.items(c.Args[0]), c.items(c.Args[1]), false)) == 0 }},
	{"superset issuperset", `a, b`, func(c *call) any { return len(sift(c.items(c.Args[1]), c.items(c.Args[0]), false)) == 0 }},
	{"any", `~iterable`, func(c *call) any { return slices.ContainsFunc(c.items(c.Args[0]), c.truthy) }},
	{"all", `~iterable`, func(c *call) any { return !slices.ContainsFunc(c.items(c.Args[0]), not(c.truthy)) }},
	{"truthy", `~value, convert_bool=false`, func(c *call) any { return isTruthy(c) }},
	{"falsy", `~value, convert_bool=false`, func(c *call) any { return !isTruthy(c) }},
	{"even", `value`, func(c *call) any { return c.leaves(2, 0) }},
	{"odd", `value`, func(c *call) any { return c.leaves(2, 1) }},
	{"divisibleby", `value, num`, func(c *call) any { return c.leaves(c.Args[1], 0) }},
	{"nan isnan", `x`, func(c *call) any { f, _ := value.Number(c.Args[0]); return math.IsNaN(f) }},
	{"lower", `value`, inCase(unicode.IsLower, unicode.IsUpper)},
	{"upper", `value`, inCase(unicode.IsUpper, unicode.IsLower)},
	{"uri", `value, schemes=null`, func(c *call) any { _, _, ok := c.uri(c.Args[1]); return ok }},
	{"urn", `value`, func(c *call) any { _, _, ok := c.uri([]any{"urn"}); return ok }},
	{"url", `value, schemes=null`, func(c *call) any {
		scheme, host, ok := c.uri(c.Args[1])
		return ok && (host != "" || scheme == "file")
	}},
	{"version version_compare", `value, version, operator="eq", strict=null, version_type=null`, compareVersions},
}

func isType(names ...string) func(*call) any {
	return func(c *call) any { return slices.Contains(names, value.TypeName(c.Args[0])) }
}

func (c *call) known(kind lang.Kind) bool {
	_, ok := c.lib.Find(kind, c.str(0))
	return ok
}

// contains evaluates a list's items one by one, as forcing it would drop an omit.
func (c *call) contains(container, item any) any {
	if items, ok := lang.PlainList(container); ok {
		return value.Index(items, item) >= 0
	}
	top := c.open(container)
	if items, ok := value.List(top); ok {
		return slices.ContainsFunc(items, func(other any) bool { return value.Equal(item, c.force(other)) })
	}
	return c.check(value.Contains(top, item))
}

// holds reports whether a comparison that came out as order satisfies operator.
func holds(operator string, order int) bool {
	switch operator {
	case "<", "lt":
		return order < 0
	case "<=", "le":
		return order <= 0
	case ">", "gt":
		return order > 0
	case ">=", "ge":
		return order >= 0
	case "!=", "<>", "ne":
		return order != 0
	}
	return order == 0
}

func ordered(operator string) func(*call) any {
	return func(c *call) any {
		order, err := value.Compare(c.Args[0], c.Args[1])
		a, _ := value.Number(c.Args[0])
		b, _ := value.Number(c.Args[1])
		return c.check(holds(operator, order) && !math.IsNaN(a) && !math.IsNaN(b), err)
	}
}

// sameAs is Python's "is". Scalars have no identity here, so equal ones of one
// type are the same.
func sameAs(c *call) any {
	a, b := c.open(c.Args[0]), c.open(c.Args[1])
	if value.TypeName(a) != value.TypeName(b) {
		return false
	}
	if x, ok := value.List(a); ok {
		y, _ := value.List(b)
		return len(x) == len(y) && (len(x) == 0 || &x[0] == &y[0])
	}
	if x, ok := a.(value.Dict); ok {
		return x == b
	}
	return value.Equal(a, b)
}

func isTruthy(c *call) bool {
	if b, ok := value.Bool(c.Args[0]); ok && c.flag(1) {
		return b
	}
	return c.truthy(c.Args[0])
}

// leaves reports whether dividing the input by divisor leaves remainder.
func (c *call) leaves(divisor any, remainder int) bool {
	if _, ok := c.Args[0].(value.Big); !ok {
		c.number(0)
	}
	return value.Equal(c.check(value.Mod(c.Args[0], divisor)), remainder)
}

func inCase(is, opposite func(rune) bool) func(*call) any {
	return func(c *call) any {
		s := c.str(0)
		return strings.ContainsFunc(s, is) && !strings.ContainsFunc(s, opposite) && !strings.ContainsFunc(s, unicode.IsTitle)
	}
}

var uriStart = lazyPattern(`^[\x00- ]*(?:([A-Za-z][A-Za-z0-9+.-]*):)?(?://([^/?#]*))?`)

// uri reads the input as leniently as Python's urlparse, for which nearly any
// string is a URI. If schemes is not none, it must include the URI's.
func (c *call) uri(schemes any) (scheme, host string, ok bool) {
	text, ok := c.Args[0].(string)
	groups := uriStart().FindStringSubmatch(text)
	scheme, host = strings.ToLower(groups[1]), groups[2]
	ok = ok && strings.Contains(host, "[") == strings.Contains(host, "]")
	return scheme, host, ok && (schemes == nil || c.contains(schemes, scheme) == true)
}

func compareVersions(c *call) any {
	operator := c.choice(2, "==", "=", "eq", "<", "lt", "<=", "le", ">", "gt", ">=", "ge", "!=", "<>", "ne")
	compare := version.Loose
	switch {
	case c.Args[3] != nil && c.Args[4] != nil:
		return c.failf("give strict or version_type, not both")
	case !c.flag(0):
		return c.failf("the input version value cannot be empty")
	case !c.flag(1):
		return c.failf("the version to compare against cannot be empty")
	case c.flag(3):
		compare = version.Strict
	case c.flag(4):
		switch c.choice(4, "loose", "strict", "semver", "semantic", "pep440") {
		case "strict":
			compare = version.Strict
		case "semver", "semantic":
			compare = version.Semantic
		case "pep440":
			compare = version.PEP440
		}
	}
	order, err := compare(c.str(0), c.str(1))
	return c.check(holds(operator, order), err)
}
