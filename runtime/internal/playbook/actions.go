package playbook

import (
	"cmp"
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
)

// Actions are those that a run can perform: the core's, and the plugins'.
type Actions interface {
	// Find takes a short name, an alias, or a name with its collection.
	Find(name string) (Spec, bool)
	Names() iter.Seq[string]
}

// A Spec is what the loader must know about an action.
type Spec struct {
	Name     string     // canonical
	Args     []string   // with their aliases
	Open     bool       // it takes other names too
	FreeForm string     // the argument that text outside any k=v goes to
	Command  bool       // that text is a command line, in which a=b is seldom an argument
	Modes    []string   // those of Args that are file modes
	Required [][]string // each argument that must be given, by all its names
	// Check, if set, finds the bad values among arguments with known names.
	Check func(args value.Dict) error
}

// The actions that the loader itself performs.
var imports = map[string]Spec{
	"import_tasks": {Name: "import_tasks", Args: []string{"file"}, FreeForm: "file"},
	"import_role": {Name: "import_role", FreeForm: "name", Args: []string{
		"name", "role", "tasks_from", "vars_from", "defaults_from", "handlers_from", "allow_duplicates", "public", "rolespec_validate",
	}},
}

// builtinName returns name without the prefix of Ansible's own actions.
func builtinName(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy.")
}

// resolve finds the action that a name means at a place, in Ansible's order:
// the collections keyword, a library folder, then what is built in.
func (b *builder) resolve(name string, pos problem.Pos, at place) (Spec, *problem.Problem) {
	if spec, ok := imports[builtinName(name)]; ok {
		return spec, nil
	}
	for _, candidate := range candidates(name, at.collections) {
		spec, native := b.Actions.Find(builtinName(candidate))
		if native && !strings.HasPrefix(candidate, "ansible.legacy.") {
			return spec, nil
		}
		if path := b.pythonModule(candidate); path != "" {
			return Spec{}, problem.At(pos, "%s is the Python module %s, which drover cannot run", name, path).
				Fix("run this play with ansible-playbook, or do the task with other actions")
		}
		if native {
			return spec, nil
		}
	}
	return Spec{}, b.unknownAction(name, pos)
}

// candidates lists the full names that a name may stand for.
func candidates(name string, collections []string) []string {
	if _, _, full := splitName(name); full {
		return []string{name}
	}
	var names []string
	for _, collection := range extend(collections, "ansible.legacy") {
		names = append(names, collection+"."+name)
	}
	return names
}

func (b *builder) unknownAction(name string, pos problem.Pos) *problem.Problem {
	p := problem.At(pos, "there is no action %q", name)
	short := builtinName(name)
	switch short {
	case "include":
		return p.Fix("use include_tasks or import_tasks")
	case "import_playbook":
		return p.Fix("import_playbook goes beside the plays, not among the tasks")
	}
	if collection, _, ok := splitName(short); ok && b.collection(collection) == "" {
		return notInstalled(pos, "action", name, collection)
	}
	return p.Fix("check its spelling, or run this play with ansible-playbook").
		Suggest(short[strings.LastIndexByte(short, '.')+1:], concat(b.Actions.Names(), slices.Values([]string{"import_tasks", "import_role"})))
}

// pythonModule returns the file of the project's or a collection's own module
// with a full name, or "".
func (l *Loader) pythonModule(name string) string {
	collection, short, _ := splitName(name)
	short = short[strings.LastIndexByte(short, '.')+1:]
	switch collection {
	case "", "ansible.builtin":
		return ""
	case "ansible.legacy":
		l.mu.Lock()
		defer l.mu.Unlock()
		return l.library[short]
	}
	root := l.collection(collection)
	if root == "" {
		return ""
	}
	return cmp.Or(l.modulesIn(filepath.Join(root, "plugins", "action"))[short], l.modulesIn(filepath.Join(root, "plugins", "modules"))[short])
}

// shelveBeside adds the modules that come with a playbook or a role.
func (l *Loader) shelveBeside(dir string) {
	l.shelve(filepath.Join(dir, "action_plugins"), filepath.Join(dir, "library"))
}

func (l *Loader) shelve(dirs ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, dir := range dirs {
		if l.shelved[dir] {
			continue
		}
		l.shelved[dir] = true
		for name, path := range l.modulesIn(dir) {
			l.library[name] = cmp.Or(l.library[name], path)
		}
	}
}

// notModules are the endings of the files that lie about in a folder of modules.
var notModules = []string{".yml", ".yaml", ".ini", ".md", ".rst", ".txt", ".pyc", ".pyo", ".swp", ".bak", ".rpm"}

func (l *Loader) modulesIn(dir string) map[string]string {
	if cached, ok := l.modules.Load(dir); ok {
		return cached.(map[string]string)
	}
	modules := map[string]string{}
	// A folder that is missing or unreadable holds no modules. The slash follows a link.
	_ = filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, err error) error {
		if ext := filepath.Ext(path); err == nil && !entry.IsDir() && !slices.Contains(notModules, ext) && !strings.HasSuffix(ext, "~") {
			modules[strings.TrimSuffix(entry.Name(), ext)] = path
		}
		return nil
	})
	l.modules.Store(dir, modules)
	return modules
}
