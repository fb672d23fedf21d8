package script

import (
	"reflect"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"github.com/drover-run/drover/sdk/abi"
)

func evaluate(t *testing.T, source string) starlark.Value {
	t.Helper()
	_, program, err := starlark.SourceProgramOptions(&dialect, "test.star", source, starlark.StringDict{}.Has)
	if err != nil {
		t.Fatal(err)
	}
	globals, err := program.Init(new(starlark.Thread), nil) // not frozen, which would walk every tuple
	if err != nil {
		t.Fatal(err)
	}
	return globals["v"]
}

func TestWhatCannotLeaveAScript(t *testing.T) {
	const doubled = "v = 0\nfor _ in range(60):\n  v = "
	for source, want := range map[string]string{
		doubled + "[v, v]":         "more than 1048576 items",
		doubled + "(v, v)":         "more than 1048576 items",
		doubled + "{1: v, 2: v}":   "more than 1048576 items",
		"v = range(1 << 30)":       "more than 1048576 items",
		"v = []\nv.append({1: v})": "holds itself",
		"v = [1 << 63]":            "more than 64 bits",
		"v = {1: len}":             "got builtin_function_or_method",
	} {
		v := evaluate(t, source)
		var err error
		allocations := testing.AllocsPerRun(1, func() { _, err = toValue(v) })
		if err == nil || !strings.Contains(err.Error(), want) || allocations > 10_000 {
			t.Errorf("%s\ngot %v after %v allocations, want %s", source, err, allocations, want)
		}
	}
}

func TestSharedPartsKeepTheirValues(t *testing.T) {
	got, err := toValue(evaluate(t, "t = tuple(range(100))\nv = [t, t[:80], t[10:], t, {(): None}]"))
	all := make([]any, 100)
	for i := range all {
		all[i] = i
	}
	if want := []any{all, all[:80], all[10:], all, abi.DictOf([]any{}, nil)}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
