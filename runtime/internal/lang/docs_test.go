package lang_test

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/yamldata"
	"github.com/drover-run/drover/runtime/internal/lang"
)

func TestTheManualsExamples(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(testenv.Path(t, "docs/expressions.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "```yaml\n")
	variables, section, _ := strings.Cut(section, "```")
	section, _, _ = strings.Cut(section, "\n## ")
	decoded, err := yamldata.Decode([]byte(variables))
	if err != nil {
		t.Fatal(err)
	}
	scope := layer()
	for name, v := range decoded.(value.Dict).All() {
		maps.Copy(scope, layer(name, v))
	}

	rows := strings.Split(strings.TrimSpace(section), "\n")[2:]
	if len(rows) == 0 {
		t.Fatal("found no examples")
	}
	for _, row := range rows {
		cells := strings.Split(strings.ReplaceAll(row, `\|`, "|"), "`")
		for syntax, source := range map[lang.Syntax]string{lang.Jinja: cells[1], lang.Expr: cells[3]} {
			template := engine.Text(source, syntax, here)
			if lang.Constant(template) {
				template = engine.Expression(source, syntax, here)
			}
			v, err := engine.Eval(t.Context(), template, scope)
			if got, _ := pyjson.Encode(v, pyjson.Options{}); got != cells[5] || err != nil {
				t.Errorf("%s: got %s, %v; want %s", source, got, err, cells[5])
			}
		}
	}
}
