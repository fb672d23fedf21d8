package lang_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// FuzzEval looks for text that makes either syntax panic, or leak a value that is not plain.
func FuzzEval(f *testing.F) {
	for _, tc := range recordedCases(f) {
		f.Add(tc.source, false)
	}
	for _, tc := range exprCases {
		f.Add("{{ "+tc[0]+" }}", true)
	}
	scope := sample(f)
	f.Fuzz(func(t *testing.T, source string, native bool) {
		syntax := lang.Jinja
		if native {
			syntax = lang.Expr
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		v, err := engine.Eval(ctx, engine.Text(source, syntax, here), scope)
		if err != nil && strings.Contains(err.Error(), "internal error") && !strings.Contains(source, "internal error") {
			t.Fatal(err)
		}
		if err == nil && v != lang.Omit && !plain(v) {
			t.Fatalf("%#v is not plain", v)
		}
	})
}

func plain(v any) bool {
	switch v := v.(type) {
	case nil, bool, int, value.Big, float64, string, value.Time:
		return true
	case []any:
		for _, item := range v {
			if !plain(item) {
				return false
			}
		}
		return true
	case value.Dict:
		for _, item := range v.All() {
			if !plain(item) {
				return false
			}
		}
		return true
	}
	return false
}
