package check

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/base/trait"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/lookup"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
	"github.com/drover-run/drover/sdk/abi"
)

// searchPath is ansible_search_path for a task at pos.
func (at place) searchPath(pos problem.Pos) []string {
	var dirs []string
	for _, role := range slices.Backward(at.roles) {
		dirs = append(dirs, role.Path)
	}
	return slices.Compact(append(dirs, filepath.Dir(pos.File), at.Dir))
}

// files looks for the controller's files that a task names.
func (c *checker) files(t *playbook.Task, declared *abi.Declaration, args value.Dict, at place) {
	if onTarget(t, declared, args, at) {
		return
	}
	for _, arg := range declared.Args {
		folder := map[abi.Type]string{abi.TypeFile: "files", abi.TypeScript: "files", abi.TypeTemplate: "templates"}[arg.Type]
		if folder == "" {
			continue
		}
		written := args.At(arg.Name)
		name, _ := c.static(written, at).(string)
		if arg.Type == abi.TypeScript {
			if name, _, _ = strings.Cut(strings.TrimSpace(name), " "); strings.ContainsAny(name, `"'\`) {
				continue
			}
		}
		if name == "" {
			continue
		}
		switch path, err := lookup.Find(at.searchPath(t.Pos), folder, name); {
		case err != nil:
			c.add(unlessConstant(c.missing(name, at), written), problem.Locate(t.Pos, err))
		case arg.Type == abi.TypeTemplate:
			if options := syntaxOptions(args); options != nil {
				c.template(path, *options, t.Pos, at)
			}
		}
	}
}

// onTarget reports whether a task's files may be the target's, and not the controller's.
func onTarget(t *playbook.Task, declared *abi.Declaration, args value.Dict, at place) bool {
	if registry.TraitsOf(t.Action.Name).Has(trait.Mirrors) {
		return args.Has("mode") || t.DelegateTo != nil
	}
	i := slices.IndexFunc(declared.Args, func(arg abi.Arg) bool { return arg.Name == "remote_src" })
	switch {
	case i < 0:
		return false
	case args.Has("remote_src"):
		return mayHold(args.At("remote_src"))
	}
	// Unarchive's copy is remote_src's opposite.
	return declared.Args[i].Default == true || args.Has("copy") || at.defaults ||
		slices.ContainsFunc(t.Action.Args, func(part any) bool { _, whole := part.(*lang.Template); return whole })
}

// syntaxOptions returns the arguments that say how to read a template, or nil if
// only a run can tell them.
func syntaxOptions(args value.Dict) *value.Dict {
	var options value.Dict
	for key, v := range args.All() {
		if name := value.Str(key); strings.HasSuffix(name, "_start_string") || strings.HasSuffix(name, "_end_string") {
			if !lang.Constant(v) {
				return nil
			}
			options = options.Set(key, v)
		}
	}
	return &options
}

// noteWritten remembers the files that a task may create, perhaps on the controller.
func (c *checker) noteWritten(args value.Dict) {
	for _, key := range []string{"dest", "path", "creates"} {
		if v := args.At(key); v != nil {
			c.written[filepath.Base(pattern(v))] = true
		}
	}
}

// missing judges a file that is not there now.
func (c *checker) missing(name string, at place) Severity {
	parts := strings.Split(filepath.Clean(name), "/")
	if filepath.IsAbs(name) || strings.HasPrefix(name, "~") || slices.ContainsFunc(parts, func(part string) bool { return c.written[part] }) {
		return Warning
	}
	return at.severity
}

// template checks a template file, and those that it loads.
func (c *checker) template(path string, options value.Dict, pos problem.Pos, at place) {
	if !c.once("template " + path + value.Repr(options) + string(at.severity)) {
		if c.broken[path] {
			c.errorsSeen++
		}
		return
	}
	before := c.errorsSeen
	survey := c.Lang.SurveyFile(c.ctx, path, options)
	c.absorb(survey, pos, at)
	if len(survey.Templates) > 0 {
		c.declare(survey.Bound()...)
	}
	for _, use := range survey.Templates {
		if inner, err := lookup.Find(append(at.searchPath(pos), filepath.Dir(path)), "templates", use.Name); err != nil {
			c.add(at.severity, problem.Locate(use.Pos, err))
		} else {
			c.template(inner, options, pos, at)
		}
	}
	c.broken[path] = c.errorsSeen > before
}

// lookup follows one that reads a file, for a task at pos. Its errors may be ignored.
func (c *checker) lookup(use lang.Use, pos problem.Pos, at place) {
	name := abi.ShortName(use.Name)
	if use.Term == "" || name != "file" && name != "template" {
		return
	}
	at.severity = Warning
	dirs := at.searchPath(pos)
	if len(at.roles) > 0 {
		dirs = lookup.InRole(dirs)
	}
	if path, err := lookup.Find(dirs, name+"s", use.Term); err != nil {
		c.add(Warning, problem.Locate(use.Pos, err))
	} else if name == "template" {
		c.template(path, value.Dict{}, pos, at)
	}
}

func (c *checker) includeVars(t *playbook.Task, args value.Dict, at place) {
	if args.Has("name") {
		c.declare(value.Str(args.At("name")))
	}
	written := args.At("file")
	if written == nil {
		written = args.At("dir")
	}
	name, ok := c.static(written, at).(string)
	if !ok || !lang.Constant(written) {
		c.possibleVars(at.searchPath(t.Pos), written)
	}
	if !ok {
		return
	}
	switch path, err := lookup.Find(at.searchPath(t.Pos), "vars", name); {
	case err != nil:
		c.add(unlessConstant(c.missing(name, at), written), problem.Locate(t.Pos, err))
	case isDir(path):
		c.varsBelow(path)
	default:
		c.readVars(path, at.severity)
	}
}

func (c *checker) readVars(path string, severity Severity) vars.Layer {
	layer, err := c.Reader.PlayVars(path)
	if err != nil {
		c.add(severity, err)
	}
	c.define(layer)
	return layer
}

// possibleVars takes as defined the variables of every file that a name may come to.
func (c *checker) possibleVars(dirs []string, written any) {
	for _, dir := range dirs {
		c.varsBelow(filepath.Join(dir, "vars"))
		for _, path := range glob(dir, pattern(written)) {
			c.mayRead(path)
		}
	}
}

func (c *checker) varsBelow(dir string) {
	if !c.once("vars " + dir) {
		return
	}
	// What can't be read defines nothing.
	_ = filepath.WalkDir(dir+"/", func(path string, _ fs.DirEntry, _ error) error {
		c.mayRead(path)
		return nil
	})
}

// mayRead notes a file's variables. It may not be one of variables at all.
func (c *checker) mayRead(path string) {
	if slices.Contains(source.Extensions, filepath.Ext(path)) {
		layer, _ := c.Reader.Vars(path)
		c.define(layer)
	}
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
