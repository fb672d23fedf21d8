package lang_test

import (
	"testing"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

var typical = []struct {
	syntax      lang.Syntax
	source      string
	allocations float64
}{
	{lang.Jinja, "{{ s }}", 0},
	{lang.Jinja, "{{ nest.y.z | default(5) }}", 1},
	{lang.Jinja, "{{ n > 2 and s in ['abc'] and d is defined }}", 1},
	{lang.Jinja, "{{ filled.n }}", 0},
	{lang.Jinja, "{{ nope | default(1) }}", 3},
	{lang.Jinja, "/srv/{{ s }}/{{ n }}.conf", 2},
	{lang.Expr, "{{ n % 2 == 1 && d.a != nil }}", 0},
}

func TestTypicalTemplatesHardlyAllocate(t *testing.T) {
	if !testenv.Alone(t) {
		return
	}
	scope, ctx := sample(t), t.Context()
	for _, tc := range typical {
		template := engine.Text(tc.source, tc.syntax, here)
		got := testing.AllocsPerRun(100, func() {
			if _, err := engine.Eval(ctx, template, scope); err != nil {
				t.Fatal(err)
			}
		})
		if got > tc.allocations {
			t.Errorf("%s allocates %v times, want %v", tc.source, got, tc.allocations)
		}
	}
}

func BenchmarkEval(b *testing.B) {
	scope, ctx := sample(b), b.Context()
	for _, tc := range typical {
		template := engine.Text(tc.source, tc.syntax, here)
		b.Run(tc.source, func(b *testing.B) {
			for b.Loop() {
				if _, err := engine.Eval(ctx, template, scope); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// linear fails unless ten times the work allocates under fifteen times the bytes.
func linear(t *testing.T, name string, work func(n int)) {
	t.Helper()
	bytes := func(n int) uint64 {
		_, bytes := testenv.Allocations(t, func() { work(n) })
		return bytes
	}
	work(1) // compiles
	if small, large := bytes(400), bytes(4000); large > 15*small {
		t.Errorf("%s: 400 iterations allocate %d bytes, and 4000 allocate %d", name, small, large)
	}
}

func TestAccumulatingAFactIsLinear(t *testing.T) {
	if !testenv.Alone(t) {
		return
	}
	list, dict := []any{}, value.Dict{}
	base := layer("entry", value.DictOf("name", "{{ item }}"))
	for _, tc := range []struct {
		syntax lang.Syntax
		source string
		start  any
	}{
		{lang.Jinja, "{{ result + [item] }}", list},
		{lang.Jinja, "{{ result | default([]) + [item] }}", list},
		{lang.Jinja, "{{ result + [entry] }}", list},
		{lang.Jinja, "{{ (result + [entry]) | list }}", list},
		{lang.Jinja, "{{ result + [{'a': nope | default(omit), 'b': (1, item)}] }}", list},
		{lang.Jinja, "{% set _ = result.append(entry) %}{{ result }}", list},
		{lang.Jinja, "{{ result | combine({'k' ~ item: item}) }}", dict},
		{lang.Jinja, "{{ result | default({}) | combine({item: entry}) }}", dict},
		{lang.Jinja, "{{ result | combine({item: {'a': nope | default(omit)}}) }}", dict},
		{lang.Jinja, "{% set _ = result.update({item: entry}) %}{{ result }}", dict},
		{lang.Expr, "{{ concat(result, [entry]) }}", list},
		{lang.Expr, "{{ merge(result, {(item): entry}) }}", dict},
	} {
		template := engine.Text(tc.source, tc.syntax, here)
		linear(t, tc.source, func(n int) {
			result := tc.start
			for i := range n {
				var err error
				if result, err = engine.Eval(t.Context(), template, lang.Bind(lang.Bind(base, "item", i), "result", result)); err != nil {
					t.Fatal(err)
				}
			}
			if got, _ := value.Len(result); got != n {
				t.Fatalf("%s: got %d items, want %d", tc.source, got, n)
			}
		})
	}
}

func TestAccumulatingWithinATemplateIsLinear(t *testing.T) {
	if !testenv.Alone(t) {
		return
	}
	for _, source := range []string{
		"{% set r = [] %}{% for i in range(n) %}{% set _ = r.append({'i': i, 'at': r | length}) %}{% endfor %}{{ r }}",
		"{% set r = [] %}{% for i in range(n) %}{% set _ = r.append([]) %}{% set _ = r[-1].append(i) %}{% endfor %}{{ r }}",
		"{% set r = {} %}{% for i in range(n) if i not in r %}{% set _ = r.setdefault(i, []).append(i) %}{% endfor %}{{ r }}",
		"{% set ns = namespace(r=[]) %}{% for i in range(n) %}{% set ns.r = ns.r + [(i, i)] %}{% endfor %}{{ ns.r }}",
		"{% set ns = namespace(r=[]) %}{% for i in range(n) %}{% set ns.r = ns.r + [[i]] %}{{ ns.r[0].append(i) }}{% endfor %}{{ ns.r }}",
		"{% set ns = namespace(r={}) %}{% for i in range(n) %}{% set ns.r = ns.r | combine({i: [i]}) %}{% endfor %}{{ ns.r }}",
		"{% set ns = namespace(r={}) %}{% for i in range(n) %}{% set ns.r = ns.r | combine({i: [].copy()}) %}{{ [].append(1) }}{% endfor %}{{ ns.r }}",
	} {
		template := engine.Text(source, lang.Jinja, here)
		linear(t, source, func(n int) {
			result, err := engine.Eval(t.Context(), template, layer("n", n))
			if got, _ := value.Len(result); got != n || err != nil {
				t.Fatalf("%s: got %d items, %v; want %d", source, got, err, n)
			}
		})
	}
}
