// Package bridge runs what a project has in Python, on the user's own
// ansible-core. None of Ansible's code is part of drover.
//
// A [Catalog] finds modules and collections where Ansible would. A [Shipper]
// sends a [Module] to its targets and runs it there, and [RunAction] runs its action
// plugin here. [Functions] gives templates the filters, tests and lookups. Goroutines may share each.
package bridge

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
)

// A kind is a kind of Python plugin, by the name of its folder in a collection.
type kind string

const (
	modules     kind = "modules"
	moduleUtils kind = "module_utils"
	actions     kind = "action"
	fragments   kind = "doc_fragments"
	filters     kind = "filter"
	tests       kind = "test"
	lookups     kind = "lookup"
)

// beside returns the name of the kind's folder in a role or next to a playbook.
func (k kind) beside() string {
	switch k {
	case modules:
		return "library"
	case moduleUtils, fragments:
		return string(k)
	}
	return string(k) + "_plugins"
}

const builtin, legacy = fqcn.Builtin, fqcn.Legacy

// A Catalog knows where the project's collections and Python code are.
type Catalog struct {
	Policy Policy              // set before the first use
	Stderr io.Writer           // for what plugins print
	Mask   func(string) string // hides the secrets in that

	announced sync.Map
	actions   standby // apart from the functions' helper, which a timeout may kill
	settings  *config.Settings
	core      func() (*core, error)
	bundled   func() []string

	mu    sync.Mutex
	roots []string // collections/ beside each playbook
	homes []string // playbooks' and roles' folders
	added map[addition]bool
	own   map[kind]*homePlugins

	listings memo[string, map[string]string] // a folder's files, by stem
	absent   memo[string, bool]              // by folder
	routes   memo[string, routing]           // by collection
	modules  memo[string, *Module]           // by path
	sources  memo[string, *source]           // by Python's name
}

type addition struct {
	list *[]string
	dir  string
}

// homePlugins are those of one kind in the first few homes, by name.
type homePlugins struct {
	homes int
	files map[string]string
}

// NewCatalog returns a catalog of what the settings name. It reads nothing yet.
func NewCatalog(s *config.Settings) *Catalog {
	return &Catalog{settings: s, added: map[addition]bool{}, own: map[kind]*homePlugins{}, core: sync.OnceValues(findCore), bundled: sync.OnceValue(func() []string {
		if !s.ScanPython {
			return nil
		}
		return bundledCollections()
	})}
}

// AddCollections adds the collections beside a playbook in dir.
func (c *Catalog) AddCollections(dir string) { c.add(&c.roots, filepath.Join(dir, "collections")) }

// AddPlugins adds the plugins that come with a playbook or a role in dir. As in
// Ansible, they serve everything that is loaded later.
func (c *Catalog) AddPlugins(dir string) { c.add(&c.homes, dir) }

func (c *Catalog) add(list *[]string, dir string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.added[addition{list, dir}] {
		*list, c.added[addition{list, dir}] = append(*list, dir), true
	}
}

func (c *Catalog) collectionFolders() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return append(c.settings.CollectionFolders(c.roots), c.bundled()...)
}

// Collection returns an installed collection's folder, or "".
func (c *Catalog) Collection(name string) string {
	for _, dir := range c.collectionFolders() {
		if filepath.Base(dir) != "ansible_collections" {
			dir = filepath.Join(dir, "ansible_collections")
		}
		if dir = filepath.Join(dir, strings.Replace(name, ".", "/", 1)); name != "" && isDir(dir) {
			return dir
		}
	}
	return ""
}

// folders lists where the project keeps plugins of its own, in the order of search.
func (c *Catalog) folders(k kind) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var dirs []string
	for _, home := range c.homes {
		dirs = append(dirs, filepath.Join(home, k.beside()))
	}
	return append(dirs, c.configured(k)...)
}

// pluginFolders lists, for Python, those of each kind's folders that hold anything.
func (c *Catalog) pluginFolders(kinds ...kind) (byKind value.Dict) {
	for _, k := range kinds {
		dirs := slices.DeleteFunc(c.folders(k), func(dir string) bool { return len(c.listing(dir, k == actions)) == 0 })
		byKind = byKind.Set(string(k), value.Strings(dirs))
	}
	return byKind
}

// Close ends the Python that action plugins run in, if there is one.
func (c *Catalog) Close() { c.actions.close() }

// inHomes returns the file of the first home's plugin with a name, or "". It looks into
// each home once, since there is one for every role and a name for every task.
func (c *Catalog) inHomes(k kind, name string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.own[k] == nil {
		c.own[k] = &homePlugins{files: map[string]string{}}
	}
	own := c.own[k]
	for ; own.homes < len(c.homes); own.homes++ {
		for name, path := range c.listing(filepath.Join(c.homes[own.homes], k.beside()), true) {
			own.files[name] = cmp.Or(own.files[name], path)
		}
	}
	return own.files[name]
}

// configured lists the folders that the settings name for a kind.
func (c *Catalog) configured(k kind) []string {
	switch s := c.settings; k {
	case modules:
		return slices.Concat(s.ModulePath, []string{filepath.Join(s.Home, "plugins", "modules"), "/usr/share/ansible/plugins/modules"})
	case moduleUtils:
		return s.ModuleUtilsPath
	case actions:
		return s.ActionPlugins
	case filters:
		return s.FilterPlugins
	case tests:
		return s.TestPlugins
	case lookups:
		return s.LookupPlugins
	case callbacks:
		return s.CallbackPlugins
	case varsPlugins:
		return s.VarsPlugins
	}
	return nil
}

// folder returns where a collection keeps a kind of plugin, or "".
func (c *Catalog) folder(k kind, collection string) string {
	if collection != builtin {
		if root := c.Collection(collection); root != "" {
			return filepath.Join(root, "plugins", string(k))
		}
		return ""
	}
	switch core, err := c.core(); {
	case err != nil:
		return ""
	case k == modules || k == moduleUtils:
		return filepath.Join(core.root, string(k))
	default:
		return filepath.Join(core.root, "plugins", string(k))
	}
}

// file returns the file of the plugin with a full name, or "". It follows no redirect.
func (c *Catalog) file(k kind, name string) string {
	collection, rest := split(name)
	if collection == legacy {
		if path := c.inHomes(k, rest); path != "" {
			return path
		}
		for _, dir := range c.configured(k) {
			if path := c.listing(dir, true)[rest]; path != "" {
				return path
			}
		}
		return ""
	}
	dir := c.folder(k, collection)
	if dir == "" {
		return ""
	}
	path := filepath.Join(dir, strings.ReplaceAll(rest, ".", "/"))
	return c.listing(filepath.Dir(path), false)[filepath.Base(path)]
}

// notPlugins are the endings of other files that lie about among plugins.
var notPlugins = []string{".yml", ".yaml", ".ini", ".md", ".rst", ".txt", ".pyc", ".pyo", ".swp", ".bak", ".rpm"}

// listing returns a folder's plugins by name. One that can't be read holds none.
func (c *Catalog) listing(dir string, deep bool) map[string]string {
	files, _ := c.listings.get(dir, func() (map[string]string, error) {
		files, root := map[string]string{}, dir+"/" // the slash follows a link
		return files, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			ext := filepath.Ext(path)
			switch {
			case err != nil:
			case entry.IsDir() && !deep && path != root:
				return fs.SkipDir
			case entry.IsDir() || slices.Contains(notPlugins, ext) || strings.HasSuffix(path, "~"):
			case ext == ".py" && filepath.Ext(files[stem(path)]) != ".py":
				files[stem(path)] = path
			default:
				files[stem(path)] = cmp.Or(files[stem(path)], path)
			}
			return nil
		})
	})
	return files
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// split takes apart a full name, such as community.general.archive. A name
// without a collection is the project's own.
func split(name string) (collection, rest string) {
	parts := strings.SplitN(name, ".", 3)
	if len(parts) < 3 {
		return legacy, name
	}
	return parts[0] + "." + parts[1], parts[2]
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// A memo works out each key's value once.
type memo[K comparable, V any] struct{ entries sync.Map }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	entry, ok := m.entries.Load(key)
	if !ok {
		entry, _ = m.entries.LoadOrStore(key, sync.OnceValues(compute))
	}
	return entry.(func() (V, error))()
}
