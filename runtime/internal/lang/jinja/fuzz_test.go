package jinja

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

// shape describes a tree without its spans.
func shape(tree any) string {
	var b strings.Builder
	var write func(v reflect.Value)
	write = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer, reflect.Interface:
			write(v.Elem())
		case reflect.Struct:
			b.WriteString(v.Type().Name() + "{")
			for field, part := range v.Fields() {
				if field.Name != "Span" {
					write(part)
				}
			}
			b.WriteString("}")
		case reflect.Slice, reflect.Array:
			b.WriteString("[")
			for i := range v.Len() {
				write(v.Index(i))
			}
			b.WriteString("]")
		default:
			fmt.Fprintf(&b, "%s %#v,", v.Kind(), v)
		}
	}
	write(reflect.ValueOf(tree))
	return b.String()
}

// FuzzExpression checks that an expression is the same tree wherever it stands.
func FuzzExpression(f *testing.F) {
	f.Add("b.c[1:2] | d(e, *f, g=-1.5e3) if h is not i 2 else {'j': (k,)}")
	f.Add("not a < b <= 0x1f and c not in [1_0, none] or -d ** 2 // 3 ~ '}}' \"%}\\n\"")
	f.Add("{1: {2: a.0}}[::2]\n| b.c.d is divisibleby(3)")
	f.Fuzz(func(t *testing.T, src string) {
		src = Normalize(src)
		x, err := ParseExpression(src)
		if err != nil || len(src) > maxNesting/2 {
			return
		}
		for template, want := range map[string]Stmt{
			"{{ " + src + " }}":                 &Print{X: x},
			"{{-\n(" + src + ")\t-}}":           &Print{X: x},
			"{{ [" + src + " ,] }}":             &Print{X: &List{Items: []Expr{x}}},
			"{# {{ #}{% set v = " + src + " %}": &Set{Target: &Name{Name: "v"}, X: x},
		} {
			o := Defaults()
			if got, err := Parse(template, &o); err != nil || shape(got) != shape([]Stmt{want}) {
				t.Fatalf("%q: got %s, %v\nwant %s", template, shape(got), err, shape(want))
			}
		}
	})
}

// FuzzText checks that any text comes through a raw block and a string unchanged, and
// that none gets out of a comment.
func FuzzText(f *testing.F) {
	f.Add("{{ a }} {% if %} {# \\n ' \" \t\n é\u2028\x00 \U0001f600")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		if x, err := ParseExpression(strconv.Quote(text)); err != nil || shape(x) != shape(&Const{Value: text}) {
			t.Fatalf("quoted: got %s, %v", shape(x), err)
		}
		text = Normalize(text)
		printed := func(template, want string) {
			o := Defaults()
			body, err := Parse(template, &o)
			got := ""
			for _, s := range body {
				part, ok := s.(*Text)
				if !ok {
					t.Fatalf("%q holds %s", template, shape(s))
				}
				got += part.Text
			}
			if err != nil || got != want {
				t.Fatalf("%q prints %q, %v", template, got, err)
			}
		}
		if !strings.Contains(text, "endraw") {
			printed("{% raw %}<"+text+">{% endraw %}", "<"+text+">")
		}
		if !strings.Contains(text, "#}") {
			printed("<{# "+text+" #}>", "<>")
		}
	})
}
