package lookup

import (
	"crypto/rand"
	"math/big"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// A call is one use of a lookup. Its accessors keep the first bad argument in
// err, which replaces the result, so check err before doing anything that lasts.
// No message shows an argument's value, which may be a secret.
type call struct {
	*lang.Call
	*world
	params []lang.Param
	err    error
}

func (c *call) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *call) index(name string) int {
	return slices.IndexFunc(c.params, func(p lang.Param) bool { return p.Name == name })
}

func (c *call) option(name string) any { return lang.Plain(c.Args[c.index(name)]) }

// set changes an option, on a copy of the arguments.
func (c *call) set(name string, v any) {
	i := c.index(name)
	if i < 0 {
		names := make([]string, len(c.params))
		for i, p := range c.params {
			names[i] = p.Name
		}
		c.fail(problem.New("%q is not a valid option", name).Fix("use %s", strings.Join(names, ", ")).Suggest(name, slices.Values(names)))
		return
	}
	c.Args = slices.Clone(c.Args)
	c.Args[i] = v
}

// text returns an option as text, and "" for none.
func (c *call) text(name string) string {
	if v := c.option(name); v != nil {
		return value.Str(v)
	}
	return ""
}

func (c *call) flag(name string) bool {
	b, ok := value.Bool(c.option(name))
	if !ok && c.option(name) != nil {
		c.fail(problem.New("%s must be true or false", name))
	}
	return b
}

func (c *call) integer(name string) int {
	n, ok := value.Int(c.option(name))
	if !ok {
		c.fail(problem.New("%s must be a whole number", name))
	}
	return n
}

func (c *call) choice(name string, choices ...string) string {
	text := c.text(name)
	if !slices.Contains(choices, text) {
		c.fail(problem.New("%s cannot be %q", name, text).Fix("use one of %s", strings.Join(choices, ", ")))
	}
	return text
}

func (c *call) dict(name string) value.Dict {
	d, ok := c.option(name).(value.Dict)
	if !ok && c.option(name) != nil {
		c.fail(problem.New("%s must be a dict, not %s", name, value.TypeName(c.option(name))))
	}
	return d
}

// refuse fails if an option that has no counterpart here is set.
func (c *call) refuse(name, remedy string) {
	if value.Truthy(c.option(name)) {
		c.fail(problem.New("the option %s is not supported", name).Fix("%s", remedy))
	}
}

// each gathers the results of f for every term, which must be text.
func (c *call) each(f func(term string) ([]any, error)) ([]any, error) {
	var results []any
	for _, term := range c.Rest {
		text, ok := term.(string)
		if !ok {
			return nil, problem.New("a term must be text, not %s", value.TypeName(term)).Fix("give each as an argument of its own; *names does that for a list")
		}
		more, err := f(text)
		if err != nil || c.err != nil {
			return nil, err
		}
		results = append(results, more...)
	}
	return results, nil
}

// inline sets the options in a term such as "user section=db file='my db.ini'",
// and returns the rest. A word with no = continues what is before it.
func (c *call) inline(term string) string {
	var key, name, text string
	flush := func() {
		if text = strings.TrimSpace(text); name == "" {
			key += text
		} else if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
			c.set(name, text[1:last])
		} else {
			c.set(name, text)
		}
	}
	for i, word := range strings.SplitAfter(strings.TrimSpace(term), " ") {
		before, after, isPair := strings.Cut(word, "=")
		quoted := name != "" && text != "" && (text[0] == '"' || text[0] == '\'') && strings.Count(text, text[:1]) == 1
		if quoted || !isPair || i == 0 && c.index(before) < 0 {
			text += word
			continue
		}
		flush()
		name, text = before, after
	}
	flush()
	return key
}

// below returns a random number from 0 to n-1.
func (c *call) below(n int) int {
	outside.Chance(c.Context)
	c.randomness.Lock()
	defer c.randomness.Unlock()
	drawn, err := rand.Int(c.Rand, big.NewInt(int64(n)))
	if err != nil {
		c.fail(err)
		return 0
	}
	return int(drawn.Int64())
}

// variable returns a variable's value, or nil if it is not set.
func (c *call) variable(name string) any {
	if _, ok := c.Scope.Lookup(name); !ok {
		return nil
	}
	v, err := c.Variable(name)
	if err == nil {
		v, err = c.Force(v)
	}
	c.fail(err)
	return v
}

// depend says that the answer comes from a file, or from the names in a folder that
// match a pattern.
func (c *call) depend(path, pattern string) {
	outside.Depend(c.Context, outside.Source{Path: path, Pattern: pattern})
}
