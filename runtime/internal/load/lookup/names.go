package lookup

import (
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyregexp"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// env takes its arguments raw, so that default=undef() makes an unset name undefined.
func env(c *call) ([]any, error) {
	terms, err := c.Force(lang.List(c.Rest))
	if err != nil {
		return nil, err
	}
	c.Rest, _ = value.List(terms)
	return c.each(func(term string) ([]any, error) {
		name, _, _ := strings.Cut(strings.TrimSpace(term), " ")
		if text, ok := c.getenv(name); ok {
			return []any{text}, nil
		}
		return []any{c.option("default")}, nil
	})
}

func variables(c *call) ([]any, error) {
	return c.each(func(name string) ([]any, error) {
		given, ok := c.Scope.Lookup(name)
		if !ok && c.option("default") != nil {
			return []any{c.option("default")}, nil
		}
		v, err := c.Variable(name)
		return []any{c.Restore(v, given)}, err
	})
}

func varnames(c *call) ([]any, error) {
	var names []any
	seen := map[string]bool{FolderVariable: true}
	for name := range c.Scope.Names() {
		if !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	return c.each(func(pattern string) ([]any, error) { return matching(names, pattern, (*pyregexp.Regexp).Search) })
}

func inventoryHostnames(c *call) (names []any, err error) {
	if c.Inventory == nil || c.Inventory() == nil {
		return nil, problem.New("there is no inventory here").Fix("give one with -i")
	}
	var patterns []string
	for _, term := range flatten(c.Rest) {
		patterns = append(patterns, value.Str(term))
	}
	hosts, err := c.Inventory().MatchAll(patterns...)
	for _, h := range hosts {
		names = append(names, h.Name)
	}
	return names, err
}
