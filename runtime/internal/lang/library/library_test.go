package library

import (
	"context"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/yamldata"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// A scope is a dict as variables.
type scope struct{ value.Dict }

func (s scope) Lookup(name string) (any, bool) { return s.Get(name) }

func (s scope) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range s.All() {
			if !yield(value.Str(name)) {
				return
			}
		}
	}
}

var plugins = sync.OnceValues(func() (*store.Store, error) { return store.Open(store.Options{}) })

// A bench evaluates expressions with the real engine and the real Wasm filters,
// over the variables of testdata/vars.yml.
type bench struct {
	engine *lang.Engine
	scope  lang.Scope
	marks  bool // each text in a variable or in quotes is marked
}

func newBench(t *testing.T, o Options) bench {
	t.Helper()
	s, err := plugins()
	if err != nil {
		t.Fatal(err)
	}
	o.Plugins = s.Filters()
	b := bench{engine: lang.New(lang.Options{Library: New(o), Warn: func(string) {}})}
	b.scope = scope{lang.Parts(b.load(t, readFile(t, "testdata/vars.yml"))).(value.Dict)}
	return b
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// load reads YAML whose strings are templates.
func (b bench) load(t *testing.T, text string) any {
	t.Helper()
	data, err := yamldata.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	var compile func(v any) any
	compile = func(v any) any {
		switch v := v.(type) {
		case string:
			if t, ok := b.engine.Text(v, lang.Jinja, problem.Pos{}).(*lang.Template); ok {
				return t
			} else if b.marks {
				return lang.Written(v, problem.Pos{})
			}
		case []any:
			return lang.List(mapped(v, compile))
		case value.Dict:
			for key, item := range v.All() {
				v = v.Set(key, compile(item))
			}
			return lang.Dict(v)
		}
		return v
	}
	return compile(data)
}

func (b bench) with(name string, v any) bench {
	b.scope = lang.Bind(b.scope, name, v)
	return b
}

func (b bench) eval(expression string) (any, error) {
	if b.marks {
		expression, b.scope = markQuoted(expression, b.scope)
	}
	return b.engine.Eval(context.Background(), b.engine.Expression(expression, lang.Jinja, problem.Pos{}), b.scope)
}

var quoted = regexp.MustCompile(`'(\\.|[^'\\])*'|"(\\.|[^"\\])*"`)

// markQuoted puts a variable of marked text in the place of each simple string.
func markQuoted(expression string, s lang.Scope) (string, lang.Scope) {
	n := 0
	expression = quoted.ReplaceAllStringFunc(expression, func(literal string) string {
		if strings.Contains(literal, `\`) {
			return literal
		}
		n++
		name := "text" + strconv.Itoa(n)
		s = lang.Bind(s, name, lang.Written(literal[1:len(literal)-1], problem.Pos{}))
		return name
	})
	return expression, s
}

// check takes lines of "EXPRESSION ⟹ REPR". In place of the result, a line may
// have "error", perhaps followed by part of the message.
func (b bench) check(t *testing.T, table string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		expression, want, _ := strings.Cut(strings.TrimSpace(line), " ⟹ ")
		got, err := b.eval(expression)
		message, wantError := strings.CutPrefix(want, "error")
		switch {
		case err != nil && (!wantError || !strings.Contains(err.Error(), strings.TrimSpace(message))):
			t.Errorf("%s\n got %v\nwant %s", expression, err, want)
		case err != nil && strings.Contains(err.Error(), "runtime error"):
			t.Errorf("%s\npanicked: %v", expression, err)
		case err == nil && value.Repr(got) != want:
			t.Errorf("%s\n got %s\nwant %s", expression, value.Repr(got), want)
		}
	}
}

// The results in testdata are those of ansible-core 2.20.3, with ansible.utils
// and community.general.
func TestAgreesWithAnsible(t *testing.T) {
	t.Parallel()
	b := newBench(t, Options{})
	marked := b
	marked.marks = true
	marked.scope = scope{lang.Parts(marked.load(t, readFile(t, "testdata/vars.yml"))).(value.Dict)}
	tables, _ := filepath.Glob("testdata/*.txt")
	if len(tables) == 0 {
		t.Fatal("testdata has no tables")
	}
	for _, path := range tables {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			b.check(t, readFile(t, path))
		})
		t.Run(filepath.Base(path)+" with marked text", func(t *testing.T) {
			t.Parallel()
			marked.check(t, readFile(t, path))
		})
	}
}

func TestClockAndRandomnessComeFromOptions(t *testing.T) {
	t.Parallel()
	draw := func(seed uint64) string {
		b := newBench(t, Options{Now: func() time.Time { return time.Unix(86400, 0) }, Rand: rand.New(rand.NewPCG(seed, 0))})
		b.check(t, `'%F' | strftime(utc=true) ⟹ '1970-01-02'`)
		v, err := b.eval(`[1000000 | random, range(9) | shuffle, 'x' | password_hash('md5')]`)
		if err != nil {
			t.Fatal(err)
		}
		return value.Repr(v)
	}
	if first, again, other := draw(1), draw(1), draw(2); first != again || first == other {
		t.Errorf("seeds 1, 1 and 2 gave\n%s\n%s\n%s", first, again, other)
	}
}
