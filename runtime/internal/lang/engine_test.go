package lang_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

func TestErrorsShowPlacePartAndRemedy(t *testing.T) {
	t.Parallel()
	scope := layer("port", 80, "url", "http://x:{{ prot }}/", "db", value.DictOf("host", "h", "items", 1))
	for _, tc := range []struct {
		syntax       lang.Syntax
		source, want string
	}{
		{lang.Jinja, "{{ url | upper }}", `
vars.yml:2: 'prot' is undefined
  in: http://x:{{ prot }}/
                  ^^^^
  used at: site.yml:7
  fix: did you mean "port"?`},
		{lang.Jinja, "a\n  {{ 1 + db.hots }}\nb", `
site.yml:7: object of type 'dict' has no attribute 'hots'
  in: {{ 1 + db.hots }}
             ^^^^^^^
  fix: did you mean "host"?`},
		{lang.Jinja, "é {{ port | uper }}", `
site.yml:7: there is no filter named 'uper'
  in: é {{ port | uper }}
                  ^^^^
  fix: did you mean "upper"?`},
		{lang.Jinja, "{{ [1, port / 0] }}", `
site.yml:7: division by zero
  in: {{ [1, port / 0] }}
             ^^^^^^^^`},
		{lang.Jinja, "{{ 'a' | indent(widht=2) }}", `
site.yml:7: the filter indent failed: it has no argument named widht: it takes width, first, blank
  in: {{ 'a' | indent(widht=2) }}
               ^^^^^^^^^^^^^^^
  fix: did you mean "width"?`},
		{lang.Jinja, "x{{ db.items }}", `
site.yml:7: items is a function, not data
  in: x{{ db.items }}
          ^^^^^^^^
  fix: call it with items(), or read the key with ['items']`},
		{lang.Jinja, "{% for x in [1] %}{% if x %}{% endfor %}", `
site.yml:7: syntax error: unknown tag 'endfor' where endif or elif or else may come
  in: {% for x in [1] %}{% if x %}{% endfor %}
                                     ^^^^^^`},
		{lang.Expr, `é {{ "é" + db.hots }}`, `
site.yml:7: object of type 'dict' has no attribute 'hots'
  in: é {{ "é" + db.hots }}
                    ^^^^
  fix: did you mean "host"?`},
	} {
		_, err := engine.Eval(t.Context(), engine.Text(tc.source, tc.syntax, here), scope)
		if _, ok := errors.AsType[*problem.Problem](err); !ok || err.Error() != tc.want[1:] {
			t.Errorf("%s gave\n%v\nwant%s", tc.source, err, tc.want)
		}
	}
}

// These are where drover knowingly differs from ansible-core.
func TestDepartures(t *testing.T) {
	t.Parallel()
	scope := sample(t)
	for _, tc := range [][2]string{
		{`{{ 2 ** 63 }}`, `9223372036854775808`},
		{`{{ 2 ** 16384 }}`, `!16384 bits`},
		{`{{ 3 ** (10 ** 30) }}`, `!16384 bits`},
		{`{{ 2 ** 16383 * 2 }}`, `!16384 bits`},
		{`{{ range(2 ** 63) }}`, `!64 bits`},
		{`{{ (-8) ** 0.5 }}`, `!complex`},
		{`{{ range(2) }}`, `[0, 1]`},
		{`{{ 1 if false }}`, `''`},
		{`{{ ((1 if false) + 1) | default(2) }}`, `!has no else`},
		{`{{ s.encode('utf-16') }}`, `!only UTF-8`},
		{`{{ lipsum() }}`, `!not supported`},
		{`{{ lookup('list', 1, errors='quiet') }}`, `!errors must be`},
		{`{% autoescape true %}{% endautoescape %}`, `!not supported`},
		{`when: {{ 'n > 2' }}`, `!only text that stands whole`},
		{`when: {{ 'false' }}`, `False`},
	} {
		v, err := answer(t, tc[0], scope)
		check(t, tc[0], v, err, tc[1])
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	scope := layer("a", "{{ b }}", "b", value.DictOf("c", "{{ a }}"), "again", "{{ lookup('vars', 'again', errors='ignore') }}")
	for _, tc := range [][2]string{
		{`{{ a }}`, `!Recursive loop detected`},
		{`{{ a == b.c }}`, `!Recursive loop detected`},
		{`{{ again }}`, `!Recursive loop detected`},
		{`{% for x in [1] recursive %}{{ loop([1]) }}{% endfor %}`, `!Recursive loop detected`},
		{`{% block x %}{{ self.x() }}{% endblock %}`, `!Recursive loop detected`},
		{`{{ range(10 ** 12) }}`, `!5000000 items`},
		{`{{ range(-2 ** 62, 2 ** 62 + (2 ** 62 - 1)) }}`, `!5000000 items`},
		{`{{ [1, 2] * 10 ** 18 }}`, `!5000000 items`},
		{`{{ 'ab' * 10 ** 18 }}`, `!128 MiB`},
		{`{{ '%999999999999d' % 1 }}`, `!128 MiB`},
		{`{{ '{:999999999999}'.format(1) }}`, `!128 MiB`},
		{`{{ 'a'.ljust(10 ** 12) }}`, `!128 MiB`},
		{`{{ ('a' * 100000).replace('a', 'b' * 100000) }}`, `!128 MiB`},
		{`{{ ('a' * 100000).join(['b'] * 100000) }}`, `!128 MiB`},
		{`{% set big = 'a' * 10 ** 7 %}{% for x in range(1000) %}{{ big }}{% endfor %}`, `!128 MiB`},
		{"{{ " + strings.Repeat("(", 600) + "1" + strings.Repeat(")", 600) + " }}", `!nested more than 500`},
		{"{{ " + strings.Repeat("not ", 600) + "1 }}", `!nested more than 500`},
		{strings.Repeat("{% if 1 %}", 600), `!nested more than 500`},
		{"{{ 1" + strings.Repeat("+1", 60_000) + " }}", `!100000 parts`},
		{"{{ 1" + strings.Repeat("+1", 5_000) + " }}", `5001`},
		{`{% for x in range(1000) %}{% set y = [0] * 4999000 %}{% endfor %}`, `!20000000 steps`},
		{`{% for x in range(4) %}{% set y = [0] * 4999000 %}{% endfor %}{% for x in range(3000) %}{% endfor %}`, `!20000000 steps`},
	} {
		v, err := answer(t, tc[0], scope)
		check(t, tc[0][:min(len(tc[0]), 80)], v, err, tc[1])
	}
}

func TestCancellingStopsALoop(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, loop := range []any{
		engine.Text("{% for x in range(5000) %}{% endfor %}", lang.Jinja, here),
		engine.Expression("map(1..5000, #)", lang.Expr, here),
	} {
		if _, err := engine.Eval(ctx, loop, layer()); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}

func TestBrokenConditionals(t *testing.T) {
	t.Parallel()
	var warnings []string
	lenient := newEngine(lang.Options{AllowBrokenConditionals: true, Warn: func(text string) { warnings = append(warnings, text) }})
	scope := sample(t)
	for source, want := range map[string]bool{"s": true, "nul": false, "l[:0]": false, "n": true, "lazy": true, " ": true, "{{ 0 }}": false} {
		warnings = nil
		if got, err := lenient.Test(t.Context(), lenient.Expression(source, lang.Jinja, here), scope); got != want || err != nil || len(warnings) != 1 {
			t.Errorf("%q: got %v, %v and the warnings %q", source, got, err, warnings)
		}
		if _, err := engine.Test(t.Context(), engine.Expression(source, lang.Jinja, here), scope); err == nil {
			t.Errorf("%q passed without the option", source)
		}
	}
	for _, condition := range []any{
		lenient.Expression("nope", lang.Jinja, here),
		lenient.Expression("omit", lang.Jinja, here),
		lenient.Expression("{{ s }}", lang.Jinja, here),
		lenient.Expression("n", lang.Expr, here),
		"n > 2",
	} {
		if _, err := lenient.Test(t.Context(), condition, scope); err == nil {
			t.Errorf("%v passed", condition)
		}
	}
}

// hosts is a Scope that has an order, as hostvars has.
type hosts struct {
	names  []string
	scopes []lang.Scope
}

func (h hosts) Names() iter.Seq[string] { return slices.Values(h.names) }

func (h hosts) Lookup(name string) (any, bool) {
	if i := slices.Index(h.names, name); i >= 0 {
		return lang.View{Scope: h.scopes[i]}, true
	}
	return nil, false
}

func TestViewsEvaluateInTheirOwnScope(t *testing.T) {
	t.Parallel()
	shared := load(value.DictOf("urls", []any{"http://{{ name }}"}), here)
	host := func(name string) lang.Scope {
		return lang.Bind(layer("name", name, "same", "{{ app }}"), "app", shared)
	}
	scope := lang.Bind(host("me"), "hostvars", lang.View{Scope: hosts{[]string{"z", "a"}, []lang.Scope{host("z"), host("a")}}})
	for _, tc := range [][2]string{
		{`{{ [app.urls[0], hostvars.z.app.urls[0], hostvars['a'].same.urls[0], app.urls[0]] }}`, `['http://me', 'http://z', 'http://a', 'http://me']`},
		{`{{ hostvars.z.app.urls + app.urls }}`, `['http://z', 'http://me']`},
		{`{{ ['a', 'z'] | map('extract', hostvars, 'app') | map(attribute='urls') | flatten }}`, `['http://a', 'http://z']`},
		{`{% for h, v in hostvars.items() %}{{ h }}{{ v.same.urls }}{% endfor %}`, `"z['http://z']a['http://a']"`},
		{`{{ hostvars.a }}`, `{'app': {'urls': ['http://a']}, 'name': 'a', 'same': {'urls': ['http://a']}}`},
		{`{{ ['z' in hostvars, 'q' in hostvars, hostvars | length, hostvars.q is defined, hostvars.z.get('x', 1), hostvars.z == hostvars.a] }}`, `[True, False, 2, False, 1, False]`},
		{`{% set u = hostvars.z.app.urls %}{{ u.append(name) }}{{ u }}`, `['http://z', 'me']`},
		{`{{ hostvars.z.nmae }}`, `!did you mean "name"`},
		{`{{ hostvars.z.update(a=1) }}`, `!cannot be changed`},
	} {
		v, err := answer(t, tc[0], scope)
		check(t, tc[0], v, err, tc[1])
	}
}

func TestAVariableIsEvaluatedOnceInATemplateAndOnlyIfRead(t *testing.T) {
	t.Parallel()
	reads := 0
	scope := lang.Bind(layer("count", "{{ next }}", "other", "{{ count }}"), "next", lang.Deferred(func() (any, error) {
		reads++
		return reads, nil
	}))
	v, err := answer(t, "{{ [count, count, other, 1 if true else next] }}", scope)
	check(t, "count", v, err, "[1, 1, 2, 1]")
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	scope := lang.Bind(layer("wrapped", "<{{ output }}>"), "output", "{{ 6 * 7 }}")
	v, err := answer(t, "{{ [wrapped, lookup('list', output), lookup('vars', 'output')] }}", scope)
	check(t, "output", v, err, "['<{{ 6 * 7 }}>', '{{ 6 * 7 }}', '{{ 6 * 7 }}']")
}

func TestCheckFindsEverySyntaxError(t *testing.T) {
	t.Parallel()
	v := load(value.DictOf("a", "{{ 1 + }}", "b", []any{"{{ nope / 0 }}", "{{ 1 | uper }}"}), here)
	for range 80 { // as a chain of YAML aliases would
		v = lang.List([]any{v, v})
	}
	if err := lang.Check(v); err == nil || strings.Count(err.Error(), "site.yml:7") != 2 {
		t.Errorf("got %v, want two errors", err)
	}
}

func TestQuery(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		terms any
		want  string
	}{
		{[]any{"{{ n }}", "{{ (1, 2) }}"}, "[3, [1, 2]]"},
		{"{{ l }}", "[1, 2, 3]"},
		{[]any{"a", "{{ omit }}"}, "['a']"},
		{"one", "['one']"},
		{"{{ nope }}", "!'nope' is undefined"},
	} {
		items, err := engine.Query(t.Context(), "list", load(tc.terms, here), sample(t))
		check(t, fmt.Sprint(tc.terms), items, err, tc.want)
	}
}

func TestRender(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "app.j2")
	scope := lang.Bind(lang.Bind(layer("n", 3, "banner", "{{ template_path }}"), "playbook_dir", dir), "path", path)
	for _, tc := range []struct {
		source  string
		options value.Dict
		want    string
	}{
		{"{{ 'a\\nb' | length }} {{ ansible_managed }}\n", value.Dict{}, `'3 Ansible managed\n'`},
		{"{{ banner }} {{ template_destpath }} {{ template_fullpath == path }} {{ template_mtime.year > 2000 }}", value.DictOf("src", "app.j2", "dest", "/x"), `'app.j2 /x True True'`},
		{"a{{ n }}\nb\n", value.DictOf("newline_sequence", `\r\n`), `'a3\r\nb\r\n'`},
		{"{% if n %}\r\na\r\n{% endif %}\r\nb\r\n", value.Dict{}, `'a\nb\n'`},
		{"no tags\r\n", value.Dict{}, `'no tags\r\n'`},
		{"\ufeff#jinja2: trim_blocks: False\n{% if n %}\na{% endif %}", value.Dict{}, `'\ufeff\na'`},
		{"  {% if n %}\na{% endif %}", value.DictOf("trim_blocks", "no", "lstrip_blocks", true), `'\na'`},
		{"[[ n ]] {{ n }}", value.DictOf("variable_start_string", "[[", "variable_end_string", "]]"), `'3 {{ n }}'`},
		{"{{ [n, 'a'] }}\n", value.Dict{}, `"[3, 'a']"`},
		{"{% if false %}\nx\n{% endif %}\n", value.Dict{}, `''`},
		{"a\n\n{{ nope }}\n", value.Dict{}, `!app.j2:3: 'nope' is undefined`},
		{"a\n{% if %}\n", value.Dict{}, `!app.j2:2: syntax error`},
		{"{{ omit }}", value.Dict{}, `!whole template is omit`},
		{"{{ lookup('template', path) }}", value.Dict{}, `!Recursive loop detected`},
		{"x", value.DictOf("trim", true), `!no template option "trim"`},
		{"x", value.DictOf("newline_sequence", "x"), `!newline_sequence must be`},
	} {
		if err := os.WriteFile(path, []byte(tc.source), 0o600); err != nil { // one path, so the cache must notice
			t.Fatal(err)
		}
		text, err := engine.Render(t.Context(), path, scope, tc.options)
		check(t, tc.source, text, err, tc.want)
	}
}

func TestGoroutinesShareTemplatesAndValues(t *testing.T) {
	t.Parallel()
	scope := sample(t)
	template := engine.Text("{% set _ = filled.l.append(i) %}{{ (grown + [i])[-1] + filled.l[2] + filled.l | length }}", lang.Jinja, here)
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			for range 100 {
				if v, err := engine.Eval(t.Context(), template, lang.Bind(scope, "i", i)); v != 2*i+3 || err != nil {
					t.Errorf("got %v, %v; want %d", v, err, 2*i+3)
				}
			}
		})
	}
	wg.Wait()
}
