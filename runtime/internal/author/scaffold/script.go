package scaffold

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
)

// starlark is the language whose plugin is one file, with nothing to build.
const starlark = "starlark"

// Script returns the path of the plugin's one file, or "" if it has a folder.
func (p *Plugin) Script() string {
	if p.lang != starlark {
		return ""
	}
	return filepath.Clean(p.Dir) + hostfuncs.ScriptSuffix
}

func (p *Plugin) writeScript(fill *strings.Replacer) error {
	template, err := templates.ReadFile("templates/" + starlark + "/" + string(p.Kind) + hostfuncs.ScriptSuffix)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(p.Script()), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(p.Script(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return problem.At(problem.Pos{File: p.Script()}, "the file exists").Fix("choose a new name")
	} else if err != nil {
		return err
	}
	_, err = fill.WriteString(f, string(template))
	return errors.Join(err, f.Close())
}
