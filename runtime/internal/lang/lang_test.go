package lang_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/lang/library"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// lookups are few and simple, since the tests are of how they are called.
var lookups = map[string]*lang.Func{
	"list": {Rest: true, Run: func(c *lang.Call) (any, error) { return append([]any{}, c.Rest...), nil }},
	"env":  {Rest: true, Run: func(c *lang.Call) (any, error) { return []any{os.Getenv(value.Str(c.Rest[0]))}, nil }},
	"vars": {Rest: true, Run: func(c *lang.Call) (any, error) {
		v, err := c.Variable(value.Str(c.Rest[0]))
		return lang.List([]any{v}), err
	}},
	"file": {Rest: true, Run: func(c *lang.Call) (any, error) {
		data, err := os.ReadFile(value.Str(c.Rest[0]))
		return []any{string(data)}, err
	}},
	"template": {Rest: true, Run: func(c *lang.Call) (any, error) {
		v, err := c.Engine().RenderValue(c.Context, value.Str(c.Rest[0]), c.Scope, value.Dict{})
		return []any{v}, err
	}},
}

func newEngine(o lang.Options) *lang.Engine {
	o.Library = library.New(library.Options{Lookups: lookups})
	return lang.New(o)
}

var (
	engine = newEngine(lang.Options{})
	here   = problem.Pos{File: "site.yml", Line: 7}
)

// load does what the loader does: it makes templates of the strings in v.
func load(v any, pos problem.Pos) any {
	switch v := v.(type) {
	case string:
		if t, ok := engine.Text(v, lang.Jinja, pos).(*lang.Template); ok {
			return t
		}
		return lang.Written(v, pos)
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = load(item, pos)
		}
		return lang.List(items)
	case value.Dict:
		for key, item := range v.All() {
			v = v.Set(key, load(item, pos))
		}
		return lang.Dict(v)
	}
	return v
}

// layer makes variables of alternating names and values.
func layer(pairs ...any) vars.Layer {
	l := vars.Layer{}
	for pair := range slices.Chunk(pairs, 2) {
		l[value.Str(pair[0])] = vars.Var{Value: load(pair[1], problem.Pos{File: "vars.yml", Line: len(l) + 1})}
	}
	return l
}

// sample returns the variables that the tables of cases use.
func sample(t testing.TB) vars.Layer {
	t.Helper()
	data, err := os.ReadFile("testdata/vars.json")
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := pyjson.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	l := layer("playbook_dir", "testdata")
	for name, v := range decoded.(value.Dict).All() {
		maps.Copy(l, layer(name, v))
	}
	return l
}

// answer evaluates a template, or a condition if source begins with "when: ".
func answer(t testing.TB, source string, s lang.Scope) (any, error) {
	if condition, ok := strings.CutPrefix(source, "when: "); ok {
		return engine.Test(t.Context(), engine.Expression(condition, lang.Jinja, here), s)
	}
	return engine.Eval(t.Context(), engine.Text(source, lang.Jinja, here), s)
}

// A recorded is one line of testdata/*.cases, whose answers are ansible-core's.
// testdata/record.py describes the format and writes the answers.
type recorded struct {
	pos          problem.Pos
	source, want string
}

func recordedCases(t testing.TB) (cases []recorded) {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.cases")
	controls := strings.NewReplacer("␤", "\n", "␍", "\r", "␉", "\t")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(string(data), "\n") {
			if source, want, ok := strings.Cut(line, "  ⇒ "); ok {
				cases = append(cases, recorded{problem.Pos{File: path, Line: i + 1}, controls.Replace(source), want})
			} else if line != "" && !strings.HasPrefix(line, "# ") {
				t.Errorf("%s:%d has no answer: run record.py", path, i+1)
			}
		}
	}
	if cases == nil {
		t.Fatal("found no cases")
	}
	return cases
}

// The cases share one scope, so this also shows that no template changes it.
func TestJinjaAgreesWithAnsible(t *testing.T) {
	t.Parallel()
	scope := sample(t)
	for _, tc := range recordedCases(t) {
		v, err := answer(t, tc.source, scope)
		got := value.Repr(v)
		switch {
		case lang.IsUndefined(err):
			first, _, _ := strings.Cut(err.Error(), "\n")
			_, message, _ := strings.Cut(first, ": ")
			got = "undefined: " + message
		case err != nil && !strings.Contains(err.Error(), "internal error"):
			got = "error"
		case err != nil:
			got = err.Error()
		}
		if got != tc.want {
			t.Errorf("%s: %q\n got %s\nwant %s\n%v", tc.pos, tc.source, got, tc.want, err)
		}
	}
}
