package bridge

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// Functions is a [lang.Library] that adds the project's Python filters, tests and
// lookups to drover's own. Set its fields before the first use, and Close it.
type Functions struct {
	Catalog *Catalog
	Lang    *lang.Engine
	Reader  Vault
	Native  lang.Library
	Inert   bool // lookups must have no effects, as in a simulation

	own   memo[ownKey, map[string]string]
	found memo[functionKey, *lang.Func]

	helper standby
}

// An ownKey names a kind of the project's plugins, as of so many playbooks and roles.
type ownKey struct {
	kind  kind
	homes int
}

type functionKey struct {
	ownKey
	name string
}

func (f *Functions) key(k lang.Kind) ownKey {
	f.Catalog.mu.Lock()
	defer f.Catalog.mu.Unlock()
	return ownKey{[...]kind{lang.Filter: filters, lang.Test: tests, lang.Lookup: lookups}[k], len(f.Catalog.homes)}
}

// Names implements [lang.Library], without the names that only Python knows.
func (f *Functions) Names(k lang.Kind) iter.Seq[string] { return f.Native.Names(k) }

// Find implements [lang.Library]. As in Ansible, a plugin of the project's own
// comes before a built-in one of the same name.
func (f *Functions) Find(k lang.Kind, name string) (*lang.Func, bool) {
	key := f.key(k)
	if f.ownFile(key, name) == "" || f.Catalog.settings.Ignores(name) {
		if fn, ok := f.Native.Find(k, name); ok {
			return fn, true
		}
	}
	if !f.Catalog.AllowsPlugins() || !plainName().MatchString(name) {
		return nil, false
	}
	fn, _ := f.load(key, name) // Missing gives the error
	return fn, fn != nil
}

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.-]+$`) })

// Missing says why a function that Find did not give is missing, if Python is why.
func (f *Functions) Missing(k lang.Kind, name string) error {
	key := f.key(k)
	collection, path, err := f.locate(key, name)
	switch {
	case err != nil:
		return err
	case path == "" && collection != legacy && collection != builtin && f.Catalog.Collection(collection) == "":
		return problem.New("there is no %s named '%s': the collection %s is not installed", k, name, collection).
			Fix(`add %s to requirements.yml, and run "drover install"`, collection)
	case path == "":
		return nil
	case f.Catalog.AllowsPlugins():
		_, err := f.load(key, name)
		return err
	case k == lang.Lookup:
		return f.Catalog.Forbid(k.String(), name, path, `write it as a Wasm lookup, with "drover plugin new"`)
	}
	return f.Catalog.Forbid(k.String(), name, path, `write it as a Wasm filter, with "drover plugin new"`)
}

// locate finds the file that seems to define a function, and runs no Python. The path is "" if there is none.
func (f *Functions) locate(key ownKey, name string) (collection, path string, err error) {
	if path = f.ownFile(key, name); path != "" {
		return legacy, path, nil
	}
	final, path, err := f.Catalog.follow(key.kind, name)
	if err == nil && key.kind != lookups {
		path = cmp.Or(f.Catalog.mention(key.kind, name, final), path)
	}
	collection, _ = split(final)
	return collection, path, err
}

// ownFile returns the project's file that plainly defines a name, or "".
func (f *Functions) ownFile(key ownKey, name string) string {
	files, _ := f.own.get(key, func() (map[string]string, error) {
		files := map[string]string{}
		for _, dir := range slices.Backward(f.Catalog.folders(key.kind)) {
			for _, path := range f.Catalog.pythonFiles(dir) {
				for _, name := range declared(key.kind, path) {
					files[name] = path
				}
			}
		}
		return files, nil
	})
	return files[strings.TrimPrefix(name, legacy+".")]
}

func (c *Catalog) pythonFiles(dir string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Values(c.listing(dir, false))), func(path string) bool {
		return !strings.HasSuffix(path, ".py") || stem(path) == "__init__"
	})
}

// declared reads the names that a plugin's file defines, without running it. A
// lookup has its file's name. Filters and tests are the keys of what one method returns.
func declared(k kind, path string) []string {
	if k == lookups {
		return []string{stem(path)}
	}
	text, _ := os.ReadFile(path) // Python will say what is wrong with it
	body := capture(`(?s)def `+string(k)+`s\((.*?)(?:\n\s*(?:def|class) |\z)`, string(text))
	var names []string
	for _, match := range regexp.MustCompile(`['"](\w+)['"]\s*:|[(,]\s*(\w+)\s*=`).FindAllStringSubmatch(body, -1) {
		names = append(names, match[1]+match[2])
	}
	return names
}

// mention returns a file of filters or tests that seems to define a name, or "".
func (c *Catalog) mention(k kind, name, final string) string {
	var dirs []string
	if collection, _ := split(name); collection == legacy {
		dirs = c.folders(k)
	}
	collection, short := split(final)
	if dir := c.folder(k, collection); dir != "" && collection != builtin {
		dirs = append(dirs, dir)
	}
	for _, dir := range dirs {
		for _, path := range c.pythonFiles(dir) {
			if text, _ := os.ReadFile(path); capture(`['"](`+regexp.QuoteMeta(short)+`)['"]`, string(text)) != "" {
				return path
			}
		}
	}
	return ""
}

// loadTime is how long Python may take to start, and to import a plugin.
const loadTime = 2 * time.Minute

// load returns nil if Python has no such plugin, and an error if it has one that cannot run.
func (f *Functions) load(key ownKey, name string) (*lang.Func, error) {
	return f.found.get(functionKey{key, name}, func() (*lang.Func, error) {
		collection, path, err := f.locate(key, name)
		if err != nil || collection != legacy && collection != builtin && f.Catalog.Collection(collection) == "" {
			return nil, err
		}
		exists := path != ""
		if _, err = f.Catalog.pluginCore(); err == nil && f.Catalog.ImportsPlugins() {
			ctx, cancel := context.WithTimeout(context.Background(), loadTime)
			defer cancel()
			var answer any
			if answer, err = f.helper.ask(ctx, f.Catalog, f.request(key.kind, name), nil); err == nil {
				exists = answer == true
			}
		}
		switch {
		case !exists:
			return nil, nil
		case err != nil:
			return nil, unloadable(string(key.kind), name, path, err)
		}
		return f.function(key.kind, name), nil
	})
}

func (f *Functions) function(k kind, name string) *lang.Func {
	run := func(c *lang.Call) (any, error) {
		switch {
		case !f.Catalog.ImportsPlugins():
			return nil, problem.New("a check does not run Python plugins").Fix("to let it, set python_plugins = true")
		case f.Inert && k == lookups:
			return nil, problem.New("a simulation does not run Python lookups")
		case k == lookups:
			secret.Touch(c.Context) // most of them read a password store
		}
		if err := value.Walkable([]any{c.Rest, c.Named}); err != nil {
			return nil, err
		}
		f.Catalog.Announce(string(k), name)
		request := f.request(k, name).Merge(value.DictOf("args", wrap(c.Rest), "named", wrap(c.Named)))
		return f.helper.ask(c.Context, f.Catalog, request, informant{f.Lang, f.Reader, c.Scope, c.Force}.answer)
	}
	if k == lookups {
		run = lang.Outside(name, run)
	}
	return &lang.Func{Rest: true, Named: true, Run: lang.Disturbing(run)}
}

func (f *Functions) request(k kind, name string) value.Dict {
	kinds := []kind{k}
	if k == lookups { // which may evaluate templates
		kinds = append(kinds, filters, tests)
	}
	return value.DictOf("kind", string(k), "name", name, "folders", f.Catalog.pluginFolders(kinds...))
}

// Close ends the helper, if there is one.
func (f *Functions) Close() { f.helper.close() }
