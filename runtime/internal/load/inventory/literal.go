package inventory

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/yamldata"
)

// PythonLiteral reads text as Python's ast.literal_eval does, which gives INI
// values their types. As in Ansible, tuples and sets become lists.
func PythonLiteral(text string) (any, bool) {
	p := literalParser{rest: text}
	items, comma, ok := p.items("")
	switch {
	case !ok || len(items) == 0:
		return nil, false
	case comma:
		return items, true
	}
	return items[0], true
}

type literalParser struct {
	rest  string
	depth int
}

// take consumes a token, or with "" checks for the end.
func (p *literalParser) take(token string) (ok bool) {
	if p.rest = strings.TrimLeft(p.rest, " \t"); token == "" {
		return p.rest == "" || p.rest[0] == '#'
	}
	p.rest, ok = strings.CutPrefix(p.rest, token)
	return ok
}

// items reads values with commas between them, and then end.
func (p *literalParser) items(end string) (items []any, comma, ok bool) {
	for items = []any{}; !p.take(end); comma = true {
		item, ok := p.value()
		if items = append(items, item); !ok || !p.take(",") {
			return items, comma, ok && p.take(end)
		}
	}
	return items, comma, true
}

func (p *literalParser) value() (any, bool) {
	if p.depth++; p.depth > yamldata.MaxDepth {
		return nil, false
	}
	defer func() { p.depth-- }()
	switch {
	case p.take("True"):
		return true, true
	case p.take("False"):
		return false, true
	case p.take("None"):
		return nil, true
	case p.take("["):
		items, _, ok := p.items("]")
		return items, ok
	case p.take("("):
		items, comma, ok := p.items(")")
		if len(items) == 1 && !comma {
			return items[0], ok
		}
		return items, ok
	case p.take("{"):
		return p.braces()
	}
	text, ok := p.text()
	if !ok {
		return p.number()
	}
	for more := ""; ok; text += more { // adjacent strings are one
		more, ok = p.text()
	}
	return text, true
}

// braces reads a dict or a set.
func (p *literalParser) braces() (any, bool) {
	var b value.Builder
	var colons []bool
	for !p.take("}") {
		key, ok := p.value()
		if !ok || value.CheckKey(key) != nil {
			return nil, false
		}
		var item any
		if colons = append(colons, p.take(":")); colons[len(colons)-1] {
			item, ok = p.value()
		}
		if b.Set(key, item); !ok || !p.take(",") && !strings.HasPrefix(p.rest, "}") {
			return nil, false
		}
	}
	if slices.Contains(colons, false) {
		return b.Dict().Keys(), !slices.Contains(colons, true)
	}
	return b.Dict(), true
}

var numberForm = sync.OnceValue(func() *regexp.Regexp {
	const run = `\d(?:_?\d)*`
	return regexp.MustCompile(`^(?i)([-+]?) *(?:(0[xob][\da-f_]+)|((?:` + run + `\.?(?:` + run + `)?|\.` + run + `)(?:e[-+]?` + run + `)?))`)
})

func (p *literalParser) number() (any, bool) {
	if p.rest == "" || !strings.ContainsAny(p.rest[:1], "+-."+digits) {
		return nil, false
	}
	m := numberForm().FindStringSubmatch(p.rest)
	if m == nil {
		return nil, false
	}
	p.rest = p.rest[len(m[0]):]
	sign, prefixed, decimal := m[1], m[2], strings.ReplaceAll(m[3], "_", "")
	if strings.ContainsAny(decimal, ".eE") {
		f, err := strconv.ParseFloat(sign+decimal, 64)
		return f, err == nil || math.IsInf(f, 0)
	}
	if strings.HasPrefix(decimal, "0") && strings.Trim(decimal, "0") != "" {
		return nil, false // 0644 is no number in Python
	}
	n, err := value.ParseWhole(sign+prefixed+decimal, 0)
	return n, err == nil
}

// text reads one quoted string, or consumes nothing.
func (p *literalParser) text() (string, bool) {
	p.take("")
	rest := strings.TrimLeft(p.rest, "rRbBuU")
	prefix := strings.ToLower(p.rest[:len(p.rest)-len(rest)])
	if rest == "" || rest[0] != '"' && rest[0] != '\'' || len(prefix) > 1 && prefix != "rb" && prefix != "br" {
		return "", false
	}
	quote := rest[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(rest, triple) {
		quote = triple
	}
	var b strings.Builder
	for rest = rest[len(quote):]; !strings.HasPrefix(rest, quote); {
		switch {
		case len(rest) < 2:
			return "", false
		case rest[0] != '\\':
			b.WriteByte(rest[0])
			rest = rest[1:]
		case strings.Contains(prefix, "r") || !strings.ContainsAny(rest[1:2], `abfnrtvxuU\'"01234567`):
			b.WriteString(rest[:2])
			rest = rest[2:]
		default:
			r, tail, ok := unescape(rest)
			if !ok {
				return "", false
			}
			b.WriteRune(r)
			rest = tail
		}
	}
	p.rest = rest[len(quote):]
	return b.String(), true
}

func unescape(text string) (r rune, rest string, ok bool) {
	if octal := min(3, len(text)-1-len(strings.TrimLeft(text[1:], "01234567"))); octal > 0 {
		n, err := strconv.ParseInt(text[1:1+octal], 8, 32)
		return rune(n), text[1+octal:], err == nil
	}
	r, _, rest, err := strconv.UnquoteChar(text, text[1])
	return r, rest, err == nil
}
