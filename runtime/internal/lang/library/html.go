package library

import (
	"html"
	"strings"

	"github.com/drover-run/drover/internal/pystr"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

var htmlFilters = []definition{
	{"escape e", `s`, func(c *call) any { return c.escaped(0) }},
	{"forceescape", `value`, func(c *call) any { return value.Escaped(html.EscapeString(c.str(0))) }},
	{"safe", `value`, func(c *call) any { return value.Escaped(c.str(0)) }},
	{"striptags", `value`, onText(stripTags)},
	{"xmlattr", `~d, autospace=true`, xmlattr},
	{"urlize", `value, trim_url_limit=null, nofollow=false, target=null, rel=null, extra_schemes=null`, urlize},
}

// inheritsEscape lists the filters for [lang.Inheriting].
var inheritsEscape = []string{"lower", "upper", "capitalize", "trim", "center", "indent", "reverse", "last"}

// escaped returns argument i, escaped unless it already is.
func (c *call) escaped(i int) value.Escaped {
	if e, ok := c.Given(i).(value.Escaped); ok {
		return e
	}
	return value.Escaped(html.EscapeString(c.str(i)))
}

func isEscaped(c *call) any {
	_, ok := c.Given(0).(value.Escaped)
	return ok
}

func stripTags(s string) string {
	s = removeSpans(removeSpans(s, "<!--", "-->"), "<", ">")
	return html.UnescapeString(strings.Join(pystr.Split(s, "", -1), " "))
}

func removeSpans(s, opening, closing string) string {
	var b strings.Builder
	for {
		before, _, opened := strings.Cut(s, opening)
		_, after, closed := strings.Cut(s[len(before):], closing)
		if !opened || !closed {
			return b.String() + s
		}
		b.WriteString(before)
		s = after
	}
}

func xmlattr(c *call) any {
	var attributes []string
	for key, given := range c.dict(c.Args[0], "the input").All() {
		v := c.check(c.Resolve(given))
		if v == nil || isUndefined(v) {
			continue
		}
		name := value.Str(key)
		if strings.ContainsAny(name, " \t\n\r\f\v/>=") {
			return c.failf("%q cannot name an attribute", name)
		}
		attributes = append(attributes, html.EscapeString(name)+`="`+string(value.Escape(lang.Plain(c.Restore(c.force(v), given))))+`"`)
	}
	if len(attributes) > 0 && c.flag(1) {
		attributes[0] = " " + attributes[0]
	}
	return c.join(attributes, " ")
}
