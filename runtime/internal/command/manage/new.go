package manage

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/author/manual"
	"github.com/drover-run/drover/runtime/internal/author/scaffold"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/show/output"
)

// Init writes a small project in dir.
func Init(screen *output.Screen, dir string) error {
	builtins, err := store.Open(store.Options{Native: project.Native})
	if err != nil {
		return err
	}
	defer builtins.Close()
	text, err := manual.Schema(builtins)
	if err != nil {
		return err
	}
	names, err := scaffold.Project(dir, text)
	if err == nil {
		screen.Println("wrote " + strings.Join(names, ", ") + " in " + dir + "\nto try it, run in that folder:\n  drover run site.toml")
	}
	return err
}

// NewPlugin writes a plugin of a kind in dir, in the language lang.
func NewPlugin(screen *output.Screen, dir, kind, lang string) error {
	p, err := scaffold.New(dir, kind, lang)
	if err != nil {
		return err
	}
	if err := refuseBuiltin(p); err != nil {
		return err
	}
	if err := p.Write(); err != nil {
		return err
	}
	if file := p.Script(); file != "" {
		screen.Println(fmt.Sprintf("wrote the %s %s in %s\nto test it, and to use it in this project, run:\n  drover plugin test %[3]s\n  drover plugin add %[3]s --grant", p.Kind, p.Name, file))
		return nil
	}
	screen.Println(fmt.Sprintf("wrote the %s %s in %s\nto try it, run in that folder:\n  make\n  drover run site.toml --plugin %s.wasm",
		p.Kind, p.Name, filepath.Join(p.Dir, p.Source), p.Module))
	return nil
}

// refuseBuiltin says now what loading the built module would say later.
func refuseBuiltin(p *scaffold.Plugin) error {
	builtins, err := store.Open(store.Options{})
	if err != nil {
		return err
	}
	defer builtins.Close()
	if project.Native(p.Kind, p.Name) || slices.Contains(slices.Collect(builtins.Names(p.Kind)), p.Name) {
		return problem.At(problem.Pos{File: p.Dir}, "a plugin is named after its file or folder, and there is a built-in %s %s", p.Kind, p.Name).
			Fix("choose another name")
	}
	return nil
}
