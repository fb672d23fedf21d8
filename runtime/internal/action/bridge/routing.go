package bridge

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/yamldata"
)

// A routing is the plugin_routing of a collection's meta/runtime.yml.
type routing = value.Dict

// RuntimeFile returns where a collection keeps its routing and action groups, or ""
// if it is not installed. The file need not exist.
func (c *Catalog) RuntimeFile(collection string) string {
	if collection == builtin || collection == legacy {
		if core, err := c.core(); err == nil {
			return filepath.Join(core.root, "config", "ansible_builtin_runtime.yml")
		}
	} else if root := c.Collection(collection); root != "" {
		return filepath.Join(root, "meta", "runtime.yml")
	}
	return ""
}

// route returns what its collection says about the plugin with a full name.
func (c *Catalog) route(k kind, name string) (value.Dict, error) {
	collection, rest := split(name)
	if collection == legacy {
		return value.Dict{}, nil
	}
	path := c.RuntimeFile(collection)
	routes, err := c.routes.get(path, func() (routing, error) {
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return routing{}, nil
		} else if err != nil {
			return routing{}, err
		}
		runtime, err := yamldata.Decode(data)
		return dictAt(runtime, "plugin_routing"), problem.Locate(problem.Pos{File: path}, err)
	})
	return dictAt(routes, string(k), rest), err
}

func dictAt(v any, keys ...string) value.Dict {
	d, _ := v.(value.Dict)
	for _, key := range keys {
		d, _ = d.At(key).(value.Dict)
	}
	return d
}

// maxRedirects ends a circle of them.
const maxRedirects = 20

// follow returns the full name that a plugin's redirects end at, and its file,
// which is "" if there is none.
func (c *Catalog) follow(k kind, name string) (final, path string, err error) {
	for range maxRedirects {
		collection, rest := split(name)
		// ansible-core's long table only holds the names that it has no file for.
		if collection == legacy || collection == builtin {
			if path := c.file(k, name); path != "" {
				return collection + "." + rest, path, nil
			}
		}
		if collection == legacy {
			name = builtin + "." + rest
			continue
		}
		route, err := c.route(k, name)
		if err != nil {
			return "", "", err
		}
		if route.Has("tombstone") {
			advice, _ := dictAt(route, "tombstone").At("warning_text").(string)
			return "", "", problem.New("%s has been removed from %s", rest, collection).Fix("%s", advice)
		}
		next, ok := route.At("redirect").(string)
		if !ok {
			return name, c.file(k, name), nil
		}
		name = next
	}
	return "", "", problem.New("the redirects of %s go round in a circle", name).Fix("mend its collection's meta/runtime.yml")
}

// Own reports whether a module with a full name is the project's or a
// collection's, and so comes before a built-in action of the same short name.
func (c *Catalog) Own(name string) bool {
	collection, _ := split(name)
	return collection != builtin && (c.file(modules, name) != "" || c.file(actions, name) != "" && !c.settings.Ignores(name))
}

// Module finds the module that a full name means. If there is none, it returns
// nil, and the name that redirects led to.
func (c *Catalog) Module(name string) (m *Module, final string, err error) {
	final, path, err := c.follow(modules, name)
	if err != nil {
		return nil, "", err
	}
	plugin, err := c.actionPlugin(name, final)
	if path == "" && plugin == "" || err != nil {
		return nil, final, err
	}
	if path != "" && c.settings.Ignores(final) {
		plugin = ""
	}
	return c.ModuleAt(final, path, plugin), final, nil
}

// BareModule is [Catalog.Module] for an action plugin's own call, which passes over action plugins.
func (c *Catalog) BareModule(name string) (m *Module, final string, err error) {
	final, path, err := c.follow(modules, name)
	if path == "" || err != nil {
		return nil, final, err
	}
	return c.ModuleAt(final, path, ""), final, nil
}

// ModuleAt returns the one Module for a file and its action plugin, whatever the
// catalog has learnt since they were found.
func (c *Catalog) ModuleAt(name, path, plugin string) *Module {
	m, _ := c.modules.get(path+"\x00"+plugin, func() (*Module, error) { return newModule(c, name, path, plugin), nil })
	return m
}

// actionPlugin returns the file of the action plugin that Ansible would run on the controller in a
// module's place, or "". One that the module's routing names comes before one that has the task's name.
func (c *Catalog) actionPlugin(name, final string) (string, error) {
	shared, err := c.sharedPlugin(final)
	if err != nil {
		return "", err
	}
	for _, name := range slices.Compact([]string{shared, name, final}) {
		if collection, _ := split(name); collection == legacy || collection == builtin {
			if path := c.file(actions, name); path != "" {
				return path, nil
			}
		} else if _, path, err := c.follow(actions, name); path != "" || err != nil {
			return path, err
		}
	}
	return "", nil
}

// sharedPlugin returns the action plugin that a collection names for one of its modules, or "".
func (c *Catalog) sharedPlugin(module string) (string, error) {
	if collection, _ := split(module); collection == builtin {
		return "", nil
	}
	route, err := c.route(modules, module)
	shared, _ := route.At("action_plugin").(string)
	return shared, err
}

// Identity returns the name by which module_defaults know a module that a task calls name. That
// is its own, unless its collection redirects the name to an action plugin.
func (c *Catalog) Identity(name string, m *Module) string {
	collection, _ := split(name)
	if shared, _ := c.sharedPlugin(m.Name); m.Plugin != "" && shared == "" && collection != legacy && collection != builtin {
		if final, path, _ := c.follow(actions, name); path != "" { // finding m has reported any error
			return final
		}
	}
	return m.Name
}
