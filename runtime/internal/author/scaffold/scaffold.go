// Package scaffold writes a new plugin's folder: its source, its SDK, a Makefile,
// and a playbook with the grants to try it. Call [New], then [Plugin.Write].
// [Project] writes a new project.
//
// A folder is made of the templates of its kind and those of its language.
package scaffold

import (
	"embed"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/builtin"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

//go:embed all:templates
var templates embed.FS

// A language says where a plugin's source goes, and which of the SDKs' files it needs.
type language struct {
	source string
	sdk    string
}

var (
	kinds     = []string{"strategy", "action", "filter", "connection", "lookup", "inventory", "callback"}
	languages = map[string]language{
		"go":     {source: "plugin.go", sdk: "."},
		"rust":   {source: "src/lib.rs", sdk: "rust"},
		"c":      {source: "plugin.c", sdk: "c"},
		starlark: {},
	}
)

// A Plugin is one that is to be written.
type Plugin struct {
	Dir    string
	Kind   abi.Kind
	Module string // the folder's name, and the Wasm file's
	Name   string // what playbooks call it
	Source string // the file to edit, within Dir
	lang   string
}

// New checks a request, and names the plugin after dir.
func New(dir, kind, lang string) (*Plugin, error) {
	if !slices.Contains(kinds, kind) {
		return nil, problem.New("--kind cannot be %q", kind).Fix("choose from %s", strings.Join(kinds, ", "))
	}
	if _, ok := languages[lang]; !ok {
		return nil, problem.New("--lang cannot be %q", lang).Fix("choose from %s", strings.Join(slices.Sorted(maps.Keys(languages)), ", "))
	}
	if lang == starlark {
		dir = strings.TrimSuffix(dir, hostfuncs.ScriptSuffix)
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	module := filepath.Base(absolute)
	if !regexp.MustCompile(`^[A-Za-z][\w-]*$`).MatchString(module) {
		return nil, problem.At(problem.Pos{File: dir}, "a plugin is named after its file or folder, and cannot be %q", module).
			Fix("begin with a letter, and go on with letters, digits, _ and -")
	}
	p := &Plugin{Dir: dir, Kind: abi.Kind(kind), Module: module, Name: module, Source: languages[lang].source, lang: lang}
	if p.Kind == abi.Filter { // in an expression, a hyphen subtracts
		p.Name = strings.ReplaceAll(module, "-", "_")
	}
	return p, nil
}

// Write fills the plugin's folder, which must be absent or empty. A script needs none.
func (p *Plugin) Write() error {
	function := p.Name
	if _, shadowed := builtin.Index[p.Name]; shadowed {
		function = "jinja." + p.Name
	}
	fill := strings.NewReplacer("@MODULE@", p.Module, "@NAME@", p.Name, "@FUNCTION@", function)
	if p.lang == starlark {
		return p.writeScript(fill)
	}
	if entries, err := os.ReadDir(p.Dir); len(entries) > 0 {
		return problem.At(problem.Pos{File: p.Dir}, "the folder is not empty").Fix("choose a new one")
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := p.copy(templates, "templates/"+string(p.Kind), fill, p.templatePlace); err != nil {
		return err
	}
	if err := p.copy(templates, "templates/"+p.lang, fill, p.templatePlace); err != nil {
		return err
	}
	return p.copy(sdk.Sources, languages[p.lang].sdk, strings.NewReplacer(), p.sdkPlace)
}

// templatePlace drops the ending that hides a template from the Go tool. A language
// has a source for each kind, named after it, and Go has a test too.
func (p *Plugin) templatePlace(name string) string {
	switch name = strings.TrimSuffix(name, ".in"); {
	case name == string(p.Kind):
		return p.Source
	case name == string(p.Kind)+"_test":
		return "plugin_test.go"
	case slices.Contains(kinds, strings.TrimSuffix(name, "_test")):
		return ""
	}
	return name
}

func (p *Plugin) sdkPlace(name string) string {
	if p.lang == "go" && (path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || name == "sources.go") {
		return ""
	}
	return "sdk/" + name
}

// copy writes each file below root to its place, unless that is "".
func (p *Plugin) copy(files fs.FS, root string, fill *strings.Replacer, place func(name string) string) error {
	files, err := fs.Sub(files, root)
	if err != nil {
		return err
	}
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || place(name) == "" {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		to := filepath.Join(p.Dir, place(name))
		if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
			return err
		}
		return os.WriteFile(to, []byte(fill.Replace(string(content))), 0o644)
	})
}
