package playbook

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/bridge"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/lang/library"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

type files = map[string]string

type specs map[string]Spec

func (s specs) Names() iter.Seq[string] { return maps.Keys(s) }

func (s specs) Has(name string) bool {
	_, ok := s[fqcn.Bare(name)]
	return ok
}

func (s specs) Resolve(name string, collections []string) (Spec, error) {
	for _, full := range fqcn.Candidates(name, collections) {
		if spec, ok := s[fqcn.Bare(full)]; ok {
			spec.Name = config.ShortName(full)
			return spec, nil
		}
	}
	return Spec{}, UnknownAction{name}
}

var testActions = specs{
	"refused":              {Module: &Module{Name: "ansible.legacy.refused"}, Refusal: func() error { return errors.New("python_modules is false") }},
	"ping":                 {},
	"ansible.posix.sysctl": {Args: []string{"name"}},
	"copy":                 {Args: []string{"src", "dest", "mode", "content"}, Modes: []string{"mode"}},
	"shell":                {Args: []string{"cmd", "chdir", "creates"}, FreeForm: "cmd", Command: true},
	"debug":                {Args: []string{"msg", "var"}, Expression: "var"},
	"assert":               {Args: []string{"that"}, Conditions: "that", Required: [][]string{{"that"}}},
	"set_fact":             {Traits: trait.SetsArguments, Open: true},
	"meta":                 {Traits: trait.Steers, Args: []string{"action"}, FreeForm: "action"},
	"include_tasks":        {Traits: trait.IncludesTasks, Args: []string{"file", "apply"}, FreeForm: "file"},
	"include_role":         {Traits: trait.IncludesRole, Args: []string{"name", "role", "apply"}, FreeForm: "name"},
	"import_tasks":         {Traits: trait.ImportsTasks, Args: []string{"file"}, FreeForm: "file"},
	"import_role": {Traits: trait.ImportsRole, FreeForm: "name", Args: []string{
		"name", "role", "tasks_from", "vars_from", "defaults_from", "handlers_from", "allow_duplicates", "public", "rolespec_validate",
	}},
}

// A fixture is a loader over a folder of files, with the extra variable extra=x.
type fixture struct {
	*Loader
	dir      string
	warnings []string
}

func newFixture(t *testing.T, with files) *fixture {
	t.Helper()
	f := &fixture{dir: t.TempDir()}
	for name, content := range with {
		path := filepath.Join(f.dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	functions := library.New(library.Options{Lookups: map[string]*lang.Func{"items": {}}})
	engine := lang.New(lang.Options{Library: functions})
	f.Loader = NewLoader(Options{
		Reader: source.NewReader(engine, nil, nil), Lang: engine, Library: functions, Actions: testActions,
		Settings: config.Default(), ExtraVars: vars.Stack{{"extra": {Value: "x"}}},
		Installed: bridge.NewCatalog(&config.Settings{}),
		Warn:      func(text string) { f.warnings = append(f.warnings, text) },
	})
	return f
}

// load loads site.toml if there is one, and else site.yml.
func (f *fixture) load(t *testing.T) (*Playbook, error) {
	path := filepath.Join(f.dir, "site.toml")
	if !isFile(path) {
		path = filepath.Join(f.dir, "site.yml")
	}
	return f.Playbook(t.Context(), path)
}

func (f *fixture) play(t *testing.T) *Play {
	t.Helper()
	book, err := f.load(t)
	if err != nil {
		t.Fatal(err)
	}
	return book.Plays[0]
}

// yamlTask is a playbook whose one task, on line 3, is written in braces.
func yamlTask(task string) files {
	return files{"site.yml": "- hosts: all\n  tasks:\n    - {" + task + "}\n"}
}

// tomlTask is a playbook whose one task begins on line 4.
func tomlTask(task string) files {
	return files{"site.toml": "[[play]]\nhosts = 'all'\n[[play.tasks]]\n" + task}
}

func and(a, b files) files {
	maps.Copy(a, b)
	return a
}

// sketch writes a value on one line, with templates in angle brackets.
func sketch(v any) string {
	var parts []string
	v = lang.Plain(v)
	switch v := lang.Parts(v).(type) {
	case *lang.Template:
		return "<" + v.Source() + ">"
	case []any:
		for _, item := range v {
			parts = append(parts, sketch(item))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case value.Dict:
		for key, item := range v.All() {
			parts = append(parts, fmt.Sprint(key, "=", sketch(item)))
		}
		return "{" + strings.Join(parts, " ") + "}"
	}
	return value.Repr(v)
}

// shape writes tasks on one line: a name for each, and blocks in parentheses.
func shape(tasks []*Task) string {
	var parts []string
	for _, t := range tasks {
		switch {
		case t.Action != nil && t.Name != nil:
			parts = append(parts, written(t.Name))
		case t.Action != nil:
			parts = append(parts, t.Action.Name)
		case t.Block.Role != nil:
			parts = append(parts, t.Block.Role.Name+"("+shape(t.Block.Body)+")")
		default:
			parts = append(parts, "("+shape(t.Block.Body)+")")
		}
	}
	return strings.Join(parts, " ")
}
