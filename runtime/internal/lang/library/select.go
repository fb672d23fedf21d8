package library

import (
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

var selectFilters = []definition{
	{"map", `~value, ?*, ?**`, mapFilter},
	{"select", `~value, ?*, ?**`, func(c *call) any { return choose(c, nil, c.Rest, true) }},
	{"reject", `~value, ?*, ?**`, func(c *call) any { return choose(c, nil, c.Rest, false) }},
	{"selectattr", `~value, ?*, ?**`, func(c *call) any { return chooseByAttribute(c, true) }},
	{"rejectattr", `~value, ?*, ?**`, func(c *call) any { return chooseByAttribute(c, false) }},
	{"extract", `item, ~container, morekeys=null`, extract},
	{"attr", `~obj, name`, attr},
}

// candidates returns the input's items. To map and select, none is empty.
func (c *call) candidates() []any {
	if !c.truthy(c.Args[0]) {
		return []any{}
	}
	return c.items(c.Args[0])
}

// applyEach gives the results for inputs of the function that args[0] names.
func (c *call) applyEach(kind lang.Kind, inputs, args []any) []any {
	name := value.Str(c.force(args[0]))
	if c.err != nil || len(inputs) == 0 {
		return []any{}
	}
	results, err := c.ApplyEach(kind, name, inputs, args[1:], c.GivenNamed())
	c.fail(err)
	return results
}

func mapFilter(c *call) any {
	if len(c.Rest) > 0 {
		return lang.List(c.applyEach(lang.Filter, c.candidates(), c.GivenRest()))
	}
	attribute, ok := c.Named.Get("attribute")
	if !ok {
		return c.failf("give the name of a filter, or attribute=NAME")
	}
	c.onlyKeywords("attribute", "default")
	return lang.List(mapped(c.candidates(), c.getter(c.force(attribute), c.GivenNamed().At("default"))))
}

func chooseByAttribute(c *call, want bool) any {
	if len(c.Rest) == 0 {
		return c.failf("give the name of an attribute")
	}
	return choose(c, c.force(c.Rest[0]), c.Rest[1:], want)
}

// choose keeps the items for which a test of their attribute comes out as want.
// Without a test, the attribute's truth decides.
func choose(c *call, attribute any, test []any, want bool) any {
	items := c.candidates()
	verdicts := mapped(items, c.getter(attribute, nil))
	if len(test) == 2 && len(items) >= manyCandidates && lang.Plain(test[0]) == "in" {
		test = []any{test[0], c.evaluatedOnce(test[1])}
	}
	if len(test) > 0 {
		verdicts = c.applyEach(lang.Test, verdicts, test)
	}
	chosen := []any{}
	for i, verdict := range verdicts {
		if c.truthy(verdict) == want {
			chosen = append(chosen, items[i])
		}
	}
	return lang.List(chosen)
}

// manyCandidates are enough to make it worth evaluating all of the list that they are looked for in.
const manyCandidates = 64

// evaluatedOnce returns a list as plain data, which is quick to search. One with an omit or
// a fault in it stays as it is, since those count only if a search gets to them.
func (c *call) evaluatedOnce(list any) any {
	top, _ := c.Shallow(list)
	given, isList := value.List(top)
	if !isList {
		return list
	}
	forced, err := c.Force(list)
	if items, _ := value.List(forced); err == nil && len(items) == len(given) {
		return items
	}
	return list
}

func extract(c *call) any {
	found := c.Member(c.Args[1], c.Args[0])
	more, ok := c.Args[2].([]any)
	if !ok && c.Args[2] != nil {
		more = c.Args[2:]
	}
	for _, key := range more {
		found = c.Member(found, key)
	}
	return found
}

// attr finds attributes only, and a dict's keys are not attributes.
func attr(c *call) any {
	obj, name := c.Args[0], c.text(1)
	if d, ok := c.open(obj).(value.Dict); ok {
		obj = lang.Dict(d.Delete(name))
	}
	return c.Member(obj, name)
}
