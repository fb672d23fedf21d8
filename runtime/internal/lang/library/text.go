package library

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/drover-run/drover/internal/pystr"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

var textFilters = []definition{
	{"string", `~value`, toText},
	{"lower", `s`, onText(pystr.Lower)},
	{"upper", `s`, onText(pystr.Upper)},
	{"capitalize", `s`, onText(pystr.Capitalize)},
	{"title", `s`, onText(title)},
	{"trim", `value, chars=null`, trim},
	{"center", `value, width=80`, center},
	{"replace", `s, old, new, count=null`, replace},
	{"split", `value, sep=null, maxsplit=-1`, split},
	{"format", `value, *, **`, format},
	{"indent", `s, width=4, first=false, blank=false`, indent},
	{"truncate", `s, length=255, killwords=false, end="...", leeway=null`, truncate},
	{"wordcount", `s`, func(c *call) any { return len(strings.FieldsFunc(c.str(0), not(isWord))) }},
}

func onText(change func(string) string) func(*call) any {
	return func(c *call) any { return change(c.str(0)) }
}

func isWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }

func not[T any](test func(T) bool) func(T) bool { return func(v T) bool { return !test(v) } }

// title differs from str.title in what starts a word: an apostrophe does not.
func title(s string) string {
	var b strings.Builder
	for s != "" {
		end := strings.IndexFunc(s, func(r rune) bool { return pystr.IsSpace(r) || strings.ContainsRune("-({[<", r) })
		_, first := utf8.DecodeRuneInString(s)
		if end < 0 {
			end = len(s)
		}
		end = max(end, first)
		b.WriteString(pystr.Upper(s[:first]) + pystr.Lower(s[first:end]))
		s = s[end:]
	}
	return b.String()
}

func trim(c *call) any {
	if c.Args[1] == nil {
		return pystr.Strip(c.str(0))
	}
	return strings.Trim(c.str(0), c.text(1))
}

func center(c *call) any {
	if !c.fitsText(float64(c.integer(1))) {
		return nil
	}
	return pystr.Center(c.str(0), c.integer(1), " ")
}

func replace(c *call) any {
	s, old, with := c.str(0), c.str(1), c.str(2)
	count := strings.Count(s, old)
	if limit := c.integerOr(3, -1); limit >= 0 {
		count = min(count, limit)
	}
	if !c.fitsText(float64(len(s) + count*(len(with)-len(old)))) {
		return nil
	}
	return strings.Replace(s, old, with, count)
}

func split(c *call) any {
	s, separator, limit := c.text(0), "", c.integer(2)
	if c.Args[1] != nil {
		if separator = c.text(1); separator == "" {
			return c.failf("the separator is empty")
		}
	}
	if limit < 0 || limit > value.MaxItems {
		limit = value.MaxItems
	}
	parts := pystr.Split(s, separator, limit)
	c.fitsList(float64(len(parts)))
	return value.Strings(parts)
}

func format(c *call) any {
	if c.Named.Len() > 0 && len(c.Rest) > 0 {
		return c.failf("give arguments by position or by name, not both")
	}
	if layout, ok := c.Given(0).(value.Escaped); ok {
		rest, named, err := c.FillIns()
		c.fail(err)
		return c.check(layout.Format(formatArguments(rest, named)))
	}
	return c.check(value.Format(c.str(0), formatArguments(c.Rest, c.Named)))
}

func formatArguments(rest value.Tuple, named value.Dict) any {
	if named.Len() > 0 {
		return named
	}
	return rest
}

func indent(c *call) any {
	pad, ok := c.Args[1].(string)
	if !ok && c.fitsText(float64(c.integer(1))) {
		pad = strings.Repeat(" ", max(c.integer(1), 0))
	}
	lines := pystr.SplitLines(c.text(0)+"\n", false)
	if !c.fitsText(float64(len(lines)) * float64(len(pad))) {
		return nil
	}
	for i, line := range lines {
		if i == 0 && c.flag(2) || i > 0 && (line != "" || c.flag(3)) {
			lines[i] = pad + line
		}
	}
	return c.join(lines, "\n")
}

// toText hands text on, and makes text of anything else.
func toText(c *call) any {
	if _, isText := c.Args[0].(string); isText {
		return c.Given(0)
	}
	return value.Str(c.force(c.Args[0]))
}

func truncate(c *call) any {
	s, length, end, leeway := c.text(0), c.integer(1), c.text(3), c.integerOr(4, 5)
	keep := length - utf8.RuneCountInString(end)
	switch {
	case keep < 0 || leeway < 0:
		return c.failf("length must leave room for %q, and leeway must be 0 or more", end)
	case utf8.RuneCountInString(s)-leeway <= length:
		return c.Given(0)
	}
	s = string([]rune(s)[:keep])
	if space := strings.LastIndexByte(s, ' '); space >= 0 && !c.flag(2) {
		s = s[:space]
	}
	return value.Concat(lang.Inherit(c.Given(0), s), lang.Plain(c.Given(3)))
}
