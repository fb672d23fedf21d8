package bridge

import (
	"strings"
	"testing"
)

func TestImports(t *testing.T) {
	for text, want := range map[string]string{
		"import a.b as c, d":                            "a.b d",
		"from a import (\n  b,  # it's c\n  d as e,\n)": "a a.b a.d",
		"from a import b, \\\r\n  c\r\n":                "a a.b a.c",
		"from a import *":                               "a",
		"from . import x\nfrom ..u.v import(y)":         "p.q p.q.x p.u.v p.u.v.y",
		"try: import a; import b\nexcept E: pass":       "a b",
		"def f():\n    from a import b":                 "a a.b",
		"'''\nimport a\n'''\nx = 'b\\'; import c'":      "",
		"# import a\nimported = important":              "",
	} {
		if got := strings.Join(imports([]byte(text), "p.q.self"), " "); got != want {
			t.Errorf("%q imports %q, want %q", text, got, want)
		}
	}
}
