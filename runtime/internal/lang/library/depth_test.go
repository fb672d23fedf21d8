package library

import (
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/lookup"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// A function that recursed without a limit would overflow the stack, which ends the process.
func TestNoFunctionOverflowsOnADeepValue(t *testing.T) {
	const depth = 100_000
	defer debug.SetMaxStack(debug.SetMaxStack(8 << 20))
	nest := func(wrap func(any) any) (v any) {
		v = 1
		for range depth {
			v = wrap(v)
		}
		return v
	}
	list, dict := func(v any) any { return []any{v} }, func(v any) any { return value.DictOf("k", v) }
	lib := New(Options{Lookups: lookup.New(lookup.Options{Reader: source.NewReader(nil, nil, func(string) {}), Inert: true})})
	engine := lang.New(lang.Options{Library: lib})
	expressions := []string{"a == b", "a < b", "a in [b]", "a ~ b", "'%s' % [a]", "'{}'.format(a)", "[a, b] | unique", "[a, b] | sort", "a | combine(b, recursive=true)"}
	for kind, forms := range map[lang.Kind][]string{lang.Filter: {"a | NAME", "a | NAME(b)"}, lang.Test: {"a is NAME", "a is NAME(b)"}, lang.Lookup: {"lookup('NAME', a)"}} {
		for _, name := range slices.Sorted(lib.Names(kind)) {
			for _, form := range forms {
				if !strings.Contains(name, ".") && name != "inventory_hostnames" {
					expressions = append(expressions, strings.Replace(form, "NAME", name, 1))
				}
			}
		}
	}
	for _, wrap := range []func(any) any{list, dict} {
		scope := vars.Layer{"a": {Value: nest(wrap)}, "b": {Value: nest(wrap)}}
		eval := func(text string) (any, error) {
			return engine.Eval(t.Context(), engine.Expression(text, lang.Jinja, problem.Pos{}), scope)
		}
		for _, text := range expressions {
			if _, err := eval(text); err != nil && strings.Contains(err.Error(), "runtime error") {
				t.Errorf("%s: %.200v", text, err)
			}
		}
		if got, err := eval("a == b and a != [b] and [a, b] | unique | length == 1 and (a | string).count('1') == 1"); got != true {
			t.Errorf("comparing and printing gave %v, %.200v", got, err)
		}
	}
}
