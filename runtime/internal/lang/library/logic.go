package library

import (
	"errors"
	"strings"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

var logicFilters = []definition{
	{"default d", `?value, ?default_value="", boolean=false`, defaultTo},
	{"mandatory", `?a, msg=null`, mandatory},
	{"ternary", `~value, ?true_val, ?false_val, ?none_val=null`, ternary},
	{"bool", `value`, toBool},
	{"type_debug", `?obj`, func(c *call) any { return value.TypeName(c.Args[0]) }},
}

func defaultTo(c *call) any {
	v, missing := c.Args[0], false
	if isUndefined(v) {
		_, err := c.Force(v) // to this filter, a false "a if b" is empty rather than missing
		missing = err != nil
	}
	if missing || c.flag(2) && !c.truthy(v) {
		return c.Given(1)
	}
	return c.Given(0)
}

// mandatory makes an undefined value into a failure that default cannot catch.
func mandatory(c *call) any {
	missing, ok := c.Args[0].(lang.Undefined)
	switch {
	case !ok:
		return c.Given(0)
	case c.Args[1] != nil:
		return c.fail(errors.New(c.str(1)))
	}
	if name, ok := strings.CutSuffix(missing.Error(), " is undefined"); ok {
		return c.failf("Mandatory variable %s not defined.", name)
	}
	return c.failf("Mandatory variable not defined: %s", missing.Error())
}

func ternary(c *call) any {
	switch {
	case c.Args[0] == nil && c.Args[3] != nil:
		return c.Given(3)
	case c.truthy(c.Args[0]):
		return c.Given(1)
	}
	return c.Given(2)
}

// toBool knows fewer words than value.Bool: to the filter, "y" and "t" are false.
func toBool(c *call) any {
	if s, ok := c.Args[0].(string); ok {
		s = strings.ToLower(s)
		return s == "true" || s == "yes" || s == "on" || s == "1"
	}
	return value.Equal(c.Args[0], 1)
}
