package lang_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/lang/library"
)

// A twinTest evaluates each source twice: with x as plain text, and with x as escaped
// text. Its texts have nothing to escape, so the two must give the same.
type twinTest struct {
	*testing.T
	engine *lang.Engine
	syntax lang.Syntax
	values int // how many evaluations gave a value and not an error
}

func newTwinTest(t *testing.T, syntax lang.Syntax) (*twinTest, lang.Library) {
	now := func() time.Time { return time.Unix(86400, 0) }
	functions := library.New(library.Options{Lookups: lookups, Now: now, VaultSalt: "salt"})
	twins := &twinTest{T: t, engine: lang.New(lang.Options{Library: functions, Now: now}), syntax: syntax}
	t.Cleanup(func() {
		if twins.values == 0 {
			t.Error("every source failed")
		}
	})
	return twins, functions
}

// compare tries each way to fill the %s of layout from choices.
func (t *twinTest) compare(layout string, choices ...[]string) {
	if len(choices) > 0 {
		for _, choice := range choices[0] {
			t.compare(strings.Replace(layout, "%s", choice, 1), choices[1:]...)
		}
		return
	}
	template := t.engine.Text(layout, t.syntax, here)
	for _, text := range []string{"ab", "1", ""} {
		want, wantErr := t.engine.Eval(t.Context(), template, layer("x", text))
		got, err := t.engine.Eval(t.Context(), template, layer("x", value.Escaped(text)))
		switch {
		case wantErr != nil && err == nil && strings.Contains(wantErr.Error(), "expected str instance"):
			// An escaped separator joins anything, as in Jinja.
		case fmt.Sprint(err) != fmt.Sprint(wantErr) || value.Repr(got) != value.Repr(want):
			t.Errorf("%s with %q\nescaped: %s, %v\n  plain: %s, %v", layout, text, value.Repr(got), err, value.Repr(want), wantErr)
		case holdsEscaped(got):
			t.Errorf("%s with %q: escaped text left the evaluation", layout, text)
		case err == nil:
			t.values++
		}
	}
}

func holdsEscaped(v any) bool {
	if d, ok := v.(value.Dict); ok {
		return holdsEscaped(d.Keys()) || slices.ContainsFunc(d.Keys(), func(key any) bool { return holdsEscaped(d.At(key)) })
	}
	items, _ := value.List(v)
	_, escaped := v.(value.Escaped)
	return escaped || slices.ContainsFunc(items, holdsEscaped)
}

// These are valid in both syntaxes.
var (
	twinInputs    = []string{"x", "'ab'", "[x, 'b', 'ab', x]", "[[x, x]]", "{'ab': x, (x): 1}", "[{'ab': x, 'key': x, 'value': x}]"}
	twinArguments = []string{"", "x", "'ab'", "2", "[x]", "{'ab': x}", "x, x", "2, x"}
	twinOperands  = append([]string{"2", "['ab']"}, twinInputs...)
)

func TestFiltersAndTestsTakeEscapedTextForText(t *testing.T) {
	t.Parallel()
	twins, functions := newTwinTest(t, lang.Jinja)
	// Without these, a result is random or takes long.
	fixed := map[string]string{"random": "seed=1", "shuffle": "seed=1", "password_hash": "salt='salt', rounds=1000"}
	for name := range functions.Names(lang.Filter) {
		arguments := slices.Clone(twinArguments)
		for i := 0; fixed[name] != "" && i < len(arguments); i++ {
			arguments[i] = strings.TrimPrefix(arguments[i]+", "+fixed[name], ", ")
		}
		twins.compare("{{ %s | "+name+"(%s) }}", twinInputs, arguments)
	}
	for name := range functions.Names(lang.Test) {
		if name != "escaped" && name[0] >= 'a' {
			twins.compare("{{ %s is "+name+"(%s) }}", twinInputs, twinArguments)
			twins.compare("{{ [x, 'ab'] | select('"+name+"', %s) }}", []string{"", "x", "[x]"})
		}
	}
	twins.compare("{{ %s | %s }}", twinInputs, []string{
		"sort(attribute=x)", "sort(reverse=x)", "map(attribute=x, default=x)", "map('replace', x, x)", "map(x)", "selectattr(x, 'eq', x)",
		"combine({'ab': x}, recursive=x)", "zip_longest([], fillvalue=x)", "to_json(sort_keys=x)", "format(a=x)", "json_query('[?ab == `1` || ab == key]')",
	})
}

func TestMethodsAndGlobalsTakeEscapedTextForText(t *testing.T) {
	t.Parallel()
	twins, _ := newTwinTest(t, lang.Jinja)
	for _, name := range twins.engine.MethodNames() {
		twins.compare("{% set v = %s %}{{ [v."+name+"(%s), v] }}", append([]string{"now()"}, twinInputs...), twinArguments)
	}
	twins.compare("{{ %s(%s) }}", twins.engine.GlobalNames(), append([]string{"[[x, x]]", "a=x", "'list', x", "*x", "**x", "*[x]", "**{x: x}"}, twinArguments...))
}

func TestOperatorsAndStatementsTakeEscapedTextForText(t *testing.T) {
	t.Parallel()
	twins, _ := newTwinTest(t, lang.Jinja)
	operands := append([]string{"(x, 1)", "nope", "omit", "none"}, twinOperands...)
	twins.compare("{{ %s %s %s }}", operands, []string{"+", "-", "*", "/", "//", "%", "**", "~", "==", "!=", "<", "<=", ">", ">=", "in", "not in", "and", "or"}, operands)
	twins.compare("{{ (%s)[%s] }}", operands, append([]string{"0", "-1", ":1", "x:", "::-1"}, operands...))
	twins.compare("{% set v = %s %}%s", operands, []string{
		"{{ v }}", "{{ v }}\n", "a{{ v }}", "{{ not v }}", "{{ -v }}", "{{ +v }}", "{{ 1 if v else 2 }}", "{{ v.ab }}", "{{ v() }}", "{{ {v: v} }}",
		"{% if v %}a{% endif %}", "{% for i in v if i %}{{ [i, loop.cycle(v), loop.changed(i), loop.previtem | d] }}{% endfor %}",
		"{% set a, b = v %}{{ [a, b] }}", "{% set v.a = 1 %}", "{% with a = v %}{{ a }}{% endwith %}", "{% set a %}{{ v }}{% endset %}{{ a == x }}",
		"{% macro m(a=v) %}{{ [a, varargs, kwargs] }}{% endmacro %}{{ m() }}{{ m(v, v, b=v) }}", "{% filter upper %}{{ v }}{% endfilter %}",
		"{% for i in [v] recursive %}{{ loop(v) if loop.depth == 1 else i }}{% endfor %}", "{% include v %}", "{{ namespace(a=v).a }}",
		"{{ cycler(v).current }}", "{% set j = joiner(v) %}{{ [j(), j()] }}",
	})
}

func TestExprTakesEscapedTextForText(t *testing.T) {
	t.Parallel()
	twins, _ := newTwinTest(t, lang.Expr)
	twins.compare("{{ %s | %s(%s) }}", twinInputs, twins.engine.BuiltinNames(), twinArguments)
	twins.compare("{{ %s %s %s }}", twinOperands,
		[]string{"+", "-", "*", "/", "%", "**", "==", "!=", "<", ">=", "in", "..", "contains", "startsWith", "endsWith", "matches", "??", "&&", "||"}, twinOperands)
	twins.compare("{{ %s(%s, %s) }}",
		[]string{"all", "none", "any", "one", "count", "findIndex", "findLastIndex", "find", "findLast", "filter", "map", "reduce", "sum", "groupBy", "sortBy"},
		twinInputs, []string{"#", "x", "# == x", "#.ab"})
	twins.compare("{{ let v = %s; %s }}", twinOperands,
		[]string{"v", "v[0]", "v[x]", "v[:1]", "v?.ab", "v.upper()", "v ? 1 : 2", "!v", "-v", "sortBy([2, 1], #, v)"})
}

func TestEscapedTextPassesThroughVariables(t *testing.T) {
	t.Parallel()
	scope := layer("text", "{{ '<' | e }}", "items", []any{"{{ text }}"})
	for syntax, source := range map[lang.Syntax]string{
		lang.Jinja: "{{ text | e }}{{ items[0] | e }}",
		lang.Expr:  "{{ e(text) }}{{ map(items, e(#))[0] }}",
	} {
		if v, err := engine.Eval(t.Context(), engine.Text(source, syntax, here), scope); v != "&lt;&lt;" {
			t.Errorf("%s gave %v, %v", source, v, err)
		}
	}
}

func TestEscapedTextLeavesNoEvaluation(t *testing.T) {
	t.Parallel()
	scope := layer("x", "{{ 'true' | safe }}")
	for _, source := range []string{"{{ x }}", "{{ [x, {x: x}] }}"} {
		template := engine.Text(source, lang.Jinja, here).(*lang.Template)
		v, _, err := engine.EvalOmitting(t.Context(), template, scope)
		if err != nil || holdsEscaped(v) {
			t.Errorf("EvalOmitting(%s) gave %#v, %v", source, v, err)
		}
	}
	items, err := engine.Query(t.Context(), "vars", "x", scope)
	if err != nil || holdsEscaped(items) || !value.Equal(items, []any{"true"}) {
		t.Errorf("Query gave %#v, %v", items, err)
	}
	if holds, err := answer(t, "when: {{ x }}", scope); holds != true || err != nil {
		t.Errorf("the condition gave %v, %v", holds, err)
	}
}
