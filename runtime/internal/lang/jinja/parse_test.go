package jinja

import (
	"errors"
	"testing"
)

func parse(src string) error {
	o := Defaults()
	_, err := Parse(src, &o)
	return err
}

var faults = []struct{ src, part, message string }{
	{"a {{ b", "{{", "this {{ has no matching }}"},
	{"{% if a %}b", "if", "this if has no endif"},
	{"{% raw %}b", "{%", "this raw block has no endraw"},
	{"{{ (a] }}", "]", "expected ')', got ']'"},
	{"{{ a b }}", "b", "expected the end of the expression, got 'b'"},
	{"{{ a | }}", "}}", "expected a name, got '}}'"},
	{"{{ 'a }}", "'", "this string has no closing quote"},
	{"{{ a && b }}", "&", "unexpected character '&'"},
	{"{{ 0644 }}", "0644", "an integer cannot start with 0: quote it, or write 0o644 for octal"},
	{"{{ f(a=1, a=2) }}", "a", "the argument a is given twice"},
	{"{{ a[{{ b }}] }}", "{{", "{{ }} cannot be used inside an expression: write the variable's name alone"},
	{"{% for a of b %}", "of", "expected 'in', got 'of'"},
	{"#jinja2: trim: True\n", "#jinja2: trim: True", `there is no template option "trim"`},
}

func TestErrorsMarkTheFault(t *testing.T) {
	for _, tc := range faults {
		e, ok := errors.AsType[*Error](parse(tc.src))
		if !ok || e.Message != tc.message || tc.src[e.Start:e.End] != tc.part {
			t.Errorf("%s: got %+v, want %q at %q", tc.src, e, tc.message, tc.part)
		}
	}
}

// FuzzParse checks that any text either parses or gives an error that lies within it.
func FuzzParse(f *testing.F) {
	for _, tc := range faults {
		f.Add(tc.src)
	}
	f.Add("a {{- b.c[1:2] | d(e, *f, g=-1.5e3) if h is not i 2 else {'j': (k,)} -}}\n{# l +#}")
	f.Add("{% for a, (b, c) in d if e recursive %}{% set n.x = '\\x41\\n' %}{% else %}{% raw -%} {{ {%- endraw %}{% endfor %}")
	f.Add("{% macro m(a, b=1) %}{% call(x) m() %}{% filter f | g %}{% endfilter %}{% endcall %}{% endmacro %}")
	f.Add("{% extends a %}{% block b scoped %}{% from 'c' import d as e with context %}{% include f ignore missing %}{% endblock b %}")
	f.Add("#jinja2: line_statement_prefix: '%', line_comment_prefix: '##', lstrip_blocks: True\n % if (a\n): ## b\n%endif")
	f.Fuzz(func(t *testing.T, src string) {
		src = Normalize(src)
		_, bare := ParseExpression(src)
		for _, err := range []error{parse(src), bare} {
			if e, ok := errors.AsType[*Error](err); err != nil && (!ok || e.Start < 0 || e.Start > e.End || e.End > len(src)) {
				t.Fatalf("got %#v for a source of %d bytes", err, len(src))
			}
		}
	})
}
