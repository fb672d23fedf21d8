package task

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/pyregexp"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

func includeVars(x *execution, args value.Dict) (*result, error) {
	res, err := x.readVars(args)
	if err != nil {
		res = failure(err)
		res.values = res.values.Merge(value.DictOf("message", err.Error(), "ansible_included_var_files", []any{}, "ansible_facts", value.Dict{}))
	}
	return res, nil
}

func (x *execution) readVars(args value.Dict) (*result, error) {
	paths, err := x.varsFiles(args)
	if err != nil {
		return nil, err
	}
	behaviour := x.eval.Text("hash_behaviour", args.At("hash_behaviour"), "replace")
	if behaviour != "replace" && behaviour != "merge" {
		return nil, problem.New("hash_behaviour is %q", behaviour).Fix("give replace or merge")
	}

	layer := vars.Layer{}
	var ordered value.Dict
	var nodes []*source.Node
	for _, path := range paths {
		node, err := x.runner.Reader.File(path)
		if err != nil {
			return nil, err
		}
		own, err := node.Layer()
		if err != nil {
			return nil, err
		}
		layer.Absorb(own)
		nodes = append(nodes, node)
		written, _ := lang.Parts(node.Variable()).(value.Dict)
		ordered = ordered.Merge(written)
	}
	name := x.eval.Text("name", args.At("name"), "")
	if name != "" {
		ordered = value.DictOf(name, lang.Dict(ordered))
		layer = vars.Layer{name: {Value: ordered.At(name), Pos: x.work.Task.Pos}}
	}
	if behaviour == "merge" {
		for name, v := range layer {
			if old, ok := x.eval.Scope.Lookup(name); ok {
				layer.Put(name, vars.Var{Value: lang.Overlay(old, v.Value), Pos: v.Pos})
				ordered = ordered.Set(name, layer[name].Value)
			}
		}
	}
	return &result{included: layer, disclosed: x.disclose(nodes, name), mergesDicts: x.runner.Settings.MergesDicts(), values: value.DictOf(
		"ansible_included_var_files", value.Strings(paths), "ansible_facts", lang.Dict(ordered))}, nil
}

// disclose returns what output may say of the files that were read, under a name or not.
func (x *execution) disclose(files []*source.Node, name string) (shown value.Dict) {
	if s := x.runner.Settings; !s.DisplayIncludedVars || s.Verbosity == 0 {
		return shown
	}
	if slices.ContainsFunc(files, (*source.Node).Vaulted) {
		return value.DictOf("censored", "the output has been hidden, because a file is vaulted")
	}
	for _, file := range files {
		written, _ := file.Shown().(value.Dict)
		shown = shown.Merge(written)
	}
	if name != "" {
		shown = value.DictOf(name, shown)
	}
	return value.DictOf("ansible_facts", shown)
}

// varsFiles lists the files that include_vars reads, in order.
func (x *execution) varsFiles(args value.Dict) ([]string, error) {
	file := strings.TrimRight(x.eval.Text("file", args.At("file"), ""), "\n")
	dir := x.eval.Text("dir", args.At("dir"), "")
	project := files{Evaluator: &x.eval, reader: x.runner.Reader}
	switch {
	case x.eval.Err != nil:
		return nil, x.eval.Err
	case (file == "") == (dir == ""):
		return nil, problem.New("include_vars takes either file or dir")
	case dir != "":
		root, err := project.Find("vars", dir)
		if err != nil {
			return nil, err
		}
		return x.varsFilesIn(root, args)
	}
	for _, arg := range []string{"depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions"} {
		if args.Has(arg) {
			return nil, problem.New("%s applies to dir, not to file", arg).Fix("remove it")
		}
	}
	path, err := project.Find("vars", file)
	return []string{path}, err
}

func (x *execution) varsFilesIn(root string, args value.Dict) ([]string, error) {
	depth := x.eval.Int("depth", args.At("depth"), 0)
	lenient := x.eval.Bool("ignore_unknown_extensions", args.At("ignore_unknown_extensions"), false)
	extensions := x.eval.Texts("extensions", orElse(args.At("extensions"), []any{"yaml", "yml", "json", "toml"}))
	ignored := x.eval.Texts("ignore_files", args.At("ignore_files"))
	if line, ok := args.At("ignore_files").(string); ok {
		ignored = strings.Fields(line)
	}
	wanted, err := nameFilter(x.eval.Text("files_matching", args.At("files_matching"), ""), ignored)
	if err != nil {
		return nil, err
	}
	// A role's vars/main.yml is loaded already, at its own precedence.
	role, _ := x.eval.Scope.Lookup("role_path")
	rolePath, _ := role.(string)

	all, err := filesBelow(root, depth, nil)
	var paths []string
	for _, path := range all {
		switch ok, err := wanted(filepath.Base(path)); {
		case err != nil:
			return nil, err
		case !ok || rolePath != "" && filepath.Clean(path) == filepath.Join(rolePath, "vars", "main.yml"):
		case slices.Contains(extensions, strings.TrimPrefix(filepath.Ext(path), ".")):
			paths = append(paths, path)
		case !lenient:
			return nil, problem.New("%s does not have a valid extension: %s", path, strings.Join(extensions, ", ")).
				Fix("set ignore_unknown_extensions: true, or list it under ignore_files")
		}
	}
	// A folder's own files come before those of the folders in it.
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(filepath.Dir(a), filepath.Dir(b)) })
	return paths, err
}

// filesBelow lists the files in so many levels of a folder, or in all for 0. It
// follows links, except to one of the folders that it is inside.
func filesBelow(dir string, levels int, inside []fs.FileInfo) ([]string, error) {
	self, err := os.Stat(dir)
	if err != nil || slices.ContainsFunc(inside, func(outer fs.FileInfo) bool { return os.SameFile(outer, self) }) {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		path := strings.TrimSuffix(dir, "/") + "/" + entry.Name() // not cleaned: dir may have ".." after a link
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			paths = append(paths, path) // reading it will say what is wrong
		} else if levels != 1 {
			below, err := filesBelow(path, levels-1, append(inside, self))
			if err != nil {
				return nil, err
			}
			paths = append(paths, below...)
		}
	}
	return paths, err
}

// nameFilter accepts the names that match one pattern, and end in none of others.
func nameFilter(matching string, ignored []string) (func(name string) (bool, error), error) {
	pattern := "(?=.*?(?:" + matching + "))"
	for _, ending := range ignored {
		pattern += "(?!.*?(?:" + ending + ")$)"
	}
	re, err := pyregexp.Compile("^"+pattern, 0)
	if err != nil {
		return nil, problem.New("files_matching or ignore_files: %w", err).Fix("give regular expressions, not shell patterns")
	}
	return func(name string) (bool, error) {
		match, err := re.Search(name)
		return match != nil, err
	}, nil
}
