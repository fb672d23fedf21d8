package bridge

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"regexp"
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

	own   memo[ownKey, ownFiles]
	names memo[string, []string] // by path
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

// FindNative is Find for drover's own functions. As in Ansible, a plugin of the
// project's own comes before a built-in one of the same name.
func (f *Functions) FindNative(k lang.Kind, name string) (*lang.Func, bool) {
	if f.ownFile(f.key(k), name) != "" && !f.Catalog.settings.Ignores(name) {
		return nil, false
	}
	return f.Native.Find(k, name)
}

// Find implements [lang.Library].
func (f *Functions) Find(k lang.Kind, name string) (*lang.Func, bool) {
	if fn, ok := f.FindNative(k, name); ok {
		return fn, true
	}
	if !f.Catalog.AllowsPlugins() || !plainName().MatchString(name) {
		return nil, false
	}
	fn, _ := f.load(f.key(k), name) // Missing gives the error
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
	case f.Catalog.AllowsPlugins() && (path != "" || len(f.ownFiles(key).unread) > 0):
		_, err := f.load(key, name)
		return err
	case path == "":
		return nil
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

// loadTime is how long Python may take to start, and to import a plugin.
const loadTime = 2 * time.Minute

// load returns nil if Python has no such plugin, and an error if it has one that cannot run.
func (f *Functions) load(key ownKey, name string) (*lang.Func, error) {
	return f.found.get(functionKey{key, name}, func() (*lang.Func, error) {
		collection, path, err := f.locate(key, name)
		if err != nil || collection != legacy && collection != builtin && f.Catalog.Collection(collection) == "" {
			return nil, err
		}
		unread := f.ownFiles(key).unread
		assumed := path == "" && len(unread) > 0 && !strings.Contains(strings.TrimPrefix(name, legacy+"."), ".")
		if assumed {
			path = unread[0]
		}
		exists := path != ""
		if _, err = f.Catalog.pluginCore(); err == nil && f.Catalog.ImportsPlugins() {
			ctx, cancel := context.WithTimeout(context.Background(), loadTime)
			defer cancel()
			var answer any
			if answer, err = f.helper.ask(ctx, f.Catalog, f.request(key.kind, name), nil); err == nil {
				exists = answer == true
			}
			if !exists && key.kind != lookups && path != "" && (collection == legacy || assumed) { // Ansible passes over a file that it cannot import
				_, err = f.imported(key.kind, path)
				exists = err != nil
			}
		} else if assumed && err == nil {
			f.Catalog.notice(fmt.Sprintf("The %s %s is taken on trust: %s names its own only once imported, which takes python_plugins = true", key.kind, name, path))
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

// Tentatively runs load, and then forgets the playbooks and roles that it added to the catalog,
// so that their plugins serve nothing that is loaded later. Nothing else may use either meanwhile.
func (f *Functions) Tentatively(load func()) {
	c := f.Catalog
	known := len(c.homes)
	if load(); len(c.homes) == known {
		return
	}
	for _, home := range c.homes[known:] {
		delete(c.added, addition{&c.homes, home})
		for _, k := range []kind{actions, filters, tests, lookups} {
			if isDir(filepath.Join(home, k.beside())) { // Python cannot forget a folder
				f.Close()
				c.actions.close()
			}
		}
	}
	c.homes = c.homes[:known]
	clear(c.own)
	f.own.entries.Clear()
	f.found.entries.Clear()
}

// Close ends the helper, if there is one.
func (f *Functions) Close() { f.helper.close() }
