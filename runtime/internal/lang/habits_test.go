package lang_test

import (
	"strings"
	"testing"

	"github.com/drover-run/drover/runtime/internal/lang"
)

func TestAnotherLanguagesHabitGetsItsRemedy(t *testing.T) {
	t.Parallel()
	const raw, rawBlock = `{ raw = "…" }`, "{% raw %}"
	for _, c := range []struct {
		syntax       lang.Syntax
		text, remedy string
	}{
		{lang.Expr, "{{ x | upper }}", "write upper()"},
		{lang.Expr, "a {{ x | trim() | length > 1 }}", "write length()"},
		{lang.Expr, "{{ x|ansible.builtin.b64encode }}", "write ansible.builtin.b64encode()"},
		{lang.Expr, "{{ x is defined }}", "defined(x)"},
		{lang.Expr, "{{ 1 if x else 2 }}", "condition ? a : b"},
		{lang.Expr, "{{ x ~ 'a' }}", "with +"},
		{lang.Expr, "{{ combine(x, x, recursive=true) }}", "named({recursive: …})"},
		{lang.Expr, "{{ x + }}", "expr's syntax"},
		{lang.Expr, "docker ps --format {{.Names}}", raw},
		{lang.Expr, "{{ x }} {{- .State.Status -}}", raw},
		{lang.Expr, "{{ . }}", raw},
		{lang.Expr, "{{json .Config}}", raw},
		{lang.Expr, "{{range .Mounts}}a{{end}}", raw},
		{lang.Expr, `{{printf "%s" .Name}}`, raw},
		{lang.Expr, `{{ index .Labels "a" }}`, raw},
		{lang.Expr, "{{ $labels.job }}", raw},
		{lang.Expr, "{{ xx }} {{json .Config}}", `did you mean "x"`},
		{lang.Jinja, "docker ps --format {{.Names}}", rawBlock},
		{lang.Jinja, "{{ json .Config }}", rawBlock},
		{lang.Jinja, "{{ $labels.job }}", rawBlock},
	} {
		_, err := engine.Eval(t.Context(), engine.Text(c.text, c.syntax, here), layer("x", "a"))
		if err == nil {
			t.Errorf("%s has no error", c.text)
		} else if _, remedy, _ := strings.Cut(err.Error(), "\n  fix: "); !strings.Contains(remedy, c.remedy) {
			t.Errorf("%s: got %v\nwant the remedy %s", c.text, err, c.remedy)
		}
	}
}
