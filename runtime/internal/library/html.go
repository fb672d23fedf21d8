package library

import (
	"html"
	"strings"

	"github.com/drover-run/drover/internal/pystr"
	"github.com/drover-run/drover/internal/value"
)

var htmlFilters = []definition{
	{"escape e", `s`, escape},
	{"forceescape", `value`, forceEscape},
	{"safe", `value`, func(c *call) any { return c.Escaped(c.str(0)) }},
	{"striptags", `value`, onText(stripTags)},
	{"xmlattr", `~d, autospace=true`, xmlattr},
	{"urlize", `value, trim_url_limit=null, nofollow=false, target=null, rel=null, extra_schemes=null`, urlize},
}

func escape(c *call) any {
	if c.IsEscaped(c.Args[0]) {
		return c.Args[0]
	}
	return forceEscape(c)
}

func forceEscape(c *call) any { return c.Escaped(html.EscapeString(c.str(0))) }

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
	for key, v := range c.dict(c.Args[0], "the input").All() {
		if v = c.check(c.Resolve(v)); v == nil || isUndefined(v) {
			continue
		}
		name := value.Str(key)
		if strings.ContainsAny(name, " \t\n\r\f\v/>=") {
			return c.failf("%q cannot name an attribute", name)
		}
		attributes = append(attributes, html.EscapeString(name)+`="`+html.EscapeString(value.Str(c.force(v)))+`"`)
	}
	if len(attributes) > 0 && c.flag(1) {
		attributes[0] = " " + attributes[0]
	}
	return c.join(attributes, " ")
}
