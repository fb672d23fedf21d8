package library

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/yamldata"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/lang/library/jmespath"
)

var formatFilters = []definition{
	{"to_json", `a, **`, func(c *call) any {
		return toJSON(c, c.Named.At("indent"), c.Named.At("sort_keys"), c.Named.At("separators"))
	}},
	{"to_nice_json", `a, indent=4, sort_keys=true, **`, toNiceJSON},
	{"tojson", `value, indent=null`, toScriptJSON},
	{"from_json", `a`, func(c *call) any { return c.check(pyjson.Decode([]byte(c.text(0)))) }},
	{"to_yaml", `~a, **`, func(c *call) any { return toYAML(c, c.Named.At("indent"), nil) }},
	{"to_nice_yaml", `~a, indent=4, **`, func(c *call) any { return toYAML(c, c.Args[1], false) }},
	{"from_yaml", `data`, fromYAML},
	{"from_yaml_all", `data`, fromYAMLAll},
	{"json_query community.general.json_query", `~data, expr`, jsonQuery},
}

func toJSON(c *call, indent, sortKeys, separators any) any {
	// A value has no cycles, so check_circular holds either way.
	c.onlyKeywords("indent", "sort_keys", "separators", "ensure_ascii", "allow_nan", "check_circular",
		"vault_to_text", "preprocess_unsafe")
	if !value.Truthy(c.keyword("vault_to_text", true)) {
		return c.failf("vault_to_text=false is not supported: a vaulted value is always written as its text")
	}
	if c.Named.Has("preprocess_unsafe") {
		c.Warn("to_json's preprocess_unsafe has no effect, as in ansible-core 2.19 and later")
	}
	o := pyjson.Options{
		SortKeys:    value.Truthy(sortKeys),
		EnsureASCII: value.Truthy(c.keyword("ensure_ascii", true)),
		RefuseNaN:   !value.Truthy(c.keyword("allow_nan", true)),
	}
	if separators != nil {
		pair := mapped(c.items(separators), value.Str)
		if len(pair) != 2 || slices.Contains(pair, "") {
			return c.failf("separators must be two strings, such as (',', ':')")
		}
		o.Comma, o.Colon = pair[0], pair[1]
	}
	return c.encodeJSON(o, indent)
}

func toNiceJSON(c *call) any {
	if c.Named.Has("separators") {
		c.Warn("to_nice_json's separators has no effect, as in Ansible; use to_json(indent=4, separators=...)")
	}
	return toJSON(c, c.Args[1], c.Args[2], nil)
}

func (c *call) encodeJSON(o pyjson.Options, indent any) string {
	var ok bool
	if o.Pad, ok = indent.(string); ok {
		o.Indent = min(len(o.Pad), 1)
	} else if o.Indent, ok = value.Integer(indent); !ok && indent != nil {
		c.failf("indent must be an integer or a string, not %s", value.TypeName(indent))
	}
	o.Lines = indent != nil
	text, err := pyjson.Encode(c.Args[0], o)
	c.fail(err)
	return text
}

// toScriptJSON gives JSON that is safe inside HTML.
func toScriptJSON(c *call) any {
	text := c.encodeJSON(pyjson.Options{SortKeys: true, SortNumbers: true, EnsureASCII: true}, c.Args[1])
	return value.Escaped(strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`).Replace(text))
}

func toYAML(c *call, indent, flow any) any {
	c.onlyKeywords("indent", "width", "sort_keys", "default_flow_style", "default_style", "explicit_start", "explicit_end", "vault_behavior")
	const keep = "keep_encrypted"
	behaviour := value.Str(cmp.Or(c.Named.At("vault_behavior"), keep))
	if !slices.Contains([]string{keep, "decrypt", "redact", "fail"}, behaviour) {
		return c.failf("vault_behavior must be keep_encrypted, decrypt, redact or fail")
	}
	size := func(name string, v any) int {
		n, ok := value.Integer(v)
		if !ok && v != nil {
			c.failf("%s must be an integer, not %s", name, value.TypeName(v))
		}
		return n
	}
	o := yamldata.Options{
		Indent:        size("indent", indent),
		Width:         size("width", c.Named.At("width")),
		SortKeys:      value.Truthy(c.keyword("sort_keys", true)),
		ExplicitStart: value.Truthy(c.Named.At("explicit_start")),
		ExplicitEnd:   value.Truthy(c.Named.At("explicit_end")),
		Replace: func(v any) any {
			switch ciphertext, vaulted := lang.Ciphertext(v); {
			case vaulted && behaviour == keep:
				return yamldata.Tagged{Tag: "!vault", Text: ciphertext}
			case vaulted && behaviour == "redact":
				return "<redacted>"
			case vaulted && behaviour == "fail":
				return c.failf("it holds a vault value, and vault_behavior is fail")
			}
			return lang.Plain(lang.Parts(v))
		},
	}
	if flow = c.keyword("default_flow_style", flow); flow == nil {
		o.Layout = yamldata.FlowLeaves
	} else if value.Truthy(flow) {
		o.Layout = yamldata.Flow
	}
	if style := c.Named.At("default_style"); value.Truthy(style) {
		if !slices.Contains([]any{`'`, `"`, "|", ">"}, any(value.Str(style))) {
			return c.failf(`default_style must be one of ' " | >`)
		}
		o.Style = value.Str(style)[0]
	}
	return c.check(yamldata.Encode(c.check(c.ForceMarked(c.Given(0))), o))
}

func fromYAML(c *call) any {
	if text, ok := c.Args[0].(string); ok {
		return c.check(yamldata.Decode([]byte(text)))
	}
	return c.Args[0]
}

func fromYAMLAll(c *call) any {
	switch data := c.Args[0].(type) {
	case nil:
		return []any{}
	case string:
		return c.check(yamldata.DecodeAll([]byte(data)))
	}
	return c.Args[0]
}

func jsonQuery(c *call) any {
	return c.check(jmespath.Search(c.text(1), c.Args[0], lazyData{c}))
}

// lazyData lets a query over hostvars evaluate only the variables that it reads.
type lazyData struct{ c *call }

func (d lazyData) Open(v any) any      { return d.c.open(v) }
func (d lazyData) Force(v any) any     { return d.c.force(v) }
func (lazyData) List(items []any) any  { return lang.List(items) }
func (lazyData) Dict(d value.Dict) any { return lang.Dict(d) }
