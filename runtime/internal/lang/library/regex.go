package library

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyregexp"
	"github.com/drover-run/drover/internal/value"
)

var regexFilters = []definition{
	{"regex_replace", `value, pattern="", replacement="", ignorecase=false, multiline=false, count=0, mandatory_count=0`, regexReplace},
	{"regex_search", `value, regex, *, **`, regexSearch},
	{"regex_findall", `value, regex, multiline=false, ignorecase=false`, regexFindAll},
	{"regex_escape", `string, re_type="python"`, regexEscape},
}

var regexTests = []definition{
	{"match", `value, pattern="", ignorecase=false, multiline=false`, func(c *call) any { return matches(c, "match") }},
	{"search", `value, pattern="", ignorecase=false, multiline=false`, func(c *call) any { return matches(c, "search") }},
	{"regex", `value, pattern="", ignorecase=false, multiline=false, match_type="search"`, func(c *call) any {
		return matches(c, c.choice(4, "search", "match", "fullmatch"))
	}},
}

// pattern compiles the argument after the input. It is nil if the call has failed.
func (c *call) pattern(ignoreCase, multiline any) *pyregexp.Regexp {
	var flags pyregexp.Flags
	if value.Truthy(ignoreCase) {
		flags |= pyregexp.IgnoreCase
	}
	if value.Truthy(multiline) {
		flags |= pyregexp.Multiline
	}
	re, err := pyregexp.Compile(c.text(1), flags)
	if c.fail(err); c.err != nil {
		return nil
	}
	return re
}

func matches(c *call, how string) any {
	re := c.pattern(c.Args[2], c.Args[3])
	if re == nil {
		return nil
	}
	find := re.Search
	switch how {
	case "match":
		find = re.Match
	case "fullmatch":
		find = re.FullMatch
	}
	m, err := find(c.str(0))
	return c.check(m != nil, err)
}

func regexReplace(c *call) any {
	re := c.pattern(c.Args[3], c.Args[4])
	if re == nil {
		return nil
	}
	result, count, err := re.Replace(c.str(0), c.text(2), c.integer(5))
	if c.fail(err); c.flag(6) && count != c.integer(6) {
		return c.failf("%q should match %d times, but matches %d times", c.str(1), c.integer(6), count)
	}
	return result
}

func regexSearch(c *call) any {
	c.onlyKeywords("ignorecase", "multiline")
	re := c.pattern(c.Named.At("ignorecase"), c.Named.At("multiline"))
	if re == nil {
		return nil
	}
	m, err := re.Search(c.str(0))
	if m == nil {
		return c.fail(err)
	}
	group := func(n int) any {
		if text, ok := m.Group(n); ok {
			return text
		}
		return nil
	}
	if len(c.Rest) == 0 {
		return group(0)
	}
	return mapped(c.Rest, func(ref any) any { return group(c.groupNumber(re, value.Str(ref))) })
}

// groupNumber reads a reference such as \1 or \g<name>.
func (c *call) groupNumber(re *pyregexp.Regexp, ref string) int {
	if name, ok := strings.CutPrefix(ref, `\g<`); ok {
		if n, ok := re.GroupNumber(strings.TrimSuffix(name, ">")); ok {
			return n
		}
	}
	digits, ok := strings.CutPrefix(ref, `\`)
	if n, err := strconv.Atoi(digits); ok && err == nil && 0 <= n && n <= re.Groups() {
		return n
	}
	c.fail(problem.New("%q is not a group of the pattern", ref).Fix(`name groups as '\\1' or '\\g<name>'`))
	return 0
}

func regexFindAll(c *call) any {
	re := c.pattern(c.Args[3], c.Args[2])
	if re == nil {
		return nil
	}
	all, err := re.FindAll(c.str(0))
	c.fail(err)
	return mapped(all, func(m *pyregexp.Match) any {
		if re.Groups() <= 1 {
			text, _ := m.Group(re.Groups())
			return text
		}
		groups := make(value.Tuple, re.Groups())
		for i := range groups {
			groups[i], _ = m.Group(i + 1)
		}
		return groups
	})
}

func regexEscape(c *call) any {
	special := `][.^$*\`
	switch c.choice(1, "python", "posix_basic", "posix_extended") {
	case "python":
		return pyregexp.Escape(c.str(0))
	case "posix_extended":
		special += "+?(){}|"
	}
	var pairs []string
	for _, char := range strings.Split(special, "") {
		pairs = append(pairs, char, `\`+char)
	}
	return strings.NewReplacer(pairs...).Replace(c.str(0))
}

// lazyPattern is for the library's own patterns, which it compiles on first use.
// In brackets, \w covers every script, as it does in Python.
func lazyPattern(parts ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(strings.ReplaceAll(strings.Join(parts, ""), `\w`, `\pL\pN_`))
	})
}
