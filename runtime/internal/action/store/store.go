// Package store finds plugins by name: the built-in ones, those that a project's
// drover.lock pins, and those named for one run. Call [Open] once; goroutines may
// share the Store.
//
// Finding a plugin loads no Wasm. A module is read when one of its plugins is
// first used, or, unless it is built in, first asked for its declaration.
package store

import (
	"errors"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/plugins"
	"github.com/drover-run/drover/runtime/internal/action/parcel"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/fqcn"
	"github.com/drover-run/drover/runtime/internal/base/lockfile"
	"github.com/drover-run/drover/sdk/abi"
)

// Options say where a store's modules are.
type Options struct {
	CacheDir string   // by default drover's folder in the user's cache
	Config   string   // the project's drover.toml, if it has one; drover.lock is beside it
	Modules  []string // files to load for this run, pinned or not
	Signers  parcel.Signers
	Shelves  parcel.Shelves // a run needs none
	// Native reports the names that the core has for itself. It may be nil.
	Native func(kind abi.Kind, name string) bool
	// Log receives what plugins say, from any goroutine. It may be nil.
	Log func(event.Message)
	// Mask, if set, hides the run's secrets in what a plugin says.
	Mask func(text string) string
	// Simulation, if set, takes the controller's place for every module.
	Simulation hostfuncs.Simulation
}

// A Store holds the plugins that a run can use.
type Store struct {
	options Options
	core    *hostfuncs.Module
	scripts *hostfuncs.Interpreter
	modules []*hostfuncs.Module
	hashes  map[string]string
	names   map[abi.Kind]map[string]*entry
	kept    []keptName
	eager   bool // see [Store.Preload]
}

type keptName struct {
	kind abi.Kind
	name string
}

// An entry is one plugin, which is in names under each of its names.
type entry struct {
	module string // "" for a built-in
	plugin func() any
}

func newStore(o Options) *Store {
	return &Store{options: o, hashes: map[string]string{}, names: map[abi.Kind]map[string]*entry{
		abi.Action: {}, abi.Strategy: {}, abi.Connection: {}, abi.Filter: {}, abi.Lookup: {}, abi.Inventory: {}, abi.Callback: {},
	}}
}

// Open reads the names of all plugins.
func Open(o Options) (*Store, error) {
	s := newStore(o)
	if err := s.open(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) open() error {
	s.scripts = NewInterpreter(hostfuncs.Options{CacheDir: s.options.CacheDir, Log: s.log})
	for _, builtin := range []plugins.Module{plugins.Core, plugins.Extras} {
		manifest, err := builtin.Manifest()
		if err != nil {
			return err
		}
		hash, err := builtin.Sources()
		if err != nil {
			return err
		}
		module := s.newModule(hostfuncs.Options{
			Name: string(builtin), Code: builtin.Code, Hash: hash, Builtin: true,
			Manifest: func() (*abi.Manifest, error) { return manifest, nil },
		})
		s.hashes[string(builtin)] = strings.TrimSpace(hash)
		if err := s.index(module, "", Provided(manifest), pinnedAs(nil)); err != nil {
			return err
		}
	}
	s.core = s.modules[0]
	return s.openProject()
}

func (s *Store) newModule(o hostfuncs.Options) *hostfuncs.Module {
	o.CacheDir, o.Dir, o.Log, o.Simulation = s.options.CacheDir, filepath.Dir(s.options.Config), s.log, s.options.Simulation
	o.Interpreter, o.Mask = s.scripts, s.options.Mask
	module := hostfuncs.NewModule(o)
	s.modules = append(s.modules, module)
	return module
}

func (s *Store) log(level abi.Level, from, text string) {
	m := event.Message{Level: event.Detail, From: from, Text: text}
	switch level {
	case abi.Notice:
		m.Level = event.Notice
	case abi.Warning:
		m.Level = event.Warning
	}
	if s.options.Log != nil {
		s.options.Log(m)
	}
}

// index gives a module's plugins their names. A module may have a built-in's name only if it
// has a claim to it.
func (s *Store) index(module *hostfuncs.Module, owner string, plugins []lockfile.Plugin, claims claim) error {
	for _, p := range plugins {
		names := s.names[p.Kind]
		if names == nil || len(p.Names) == 0 {
			return problem.New("the module %s lists a plugin of no known kind, or without a name", owner).Fix(`add it again with "drover plugin add"`)
		}
		e := &entry{owner, sync.OnceValue(func() any { return pluginOf(module, p) })}
		for _, full := range p.Names {
			if owner != "" && strings.HasPrefix(full, "ansible.") {
				return problem.New("the module %s names its %s %s, but names that begin with ansible. are kept for built-ins", owner, p.Kind, full).
					Fix("rename it in the module's source")
			}
			for _, name := range []string{full, abi.ShortName(full)} {
				switch other := names[name]; {
				case other == e:
				case other != nil && other.module != "":
					return clash(p.Kind, name, owner, other.module)
				case other != nil || owner != "" && s.options.Native != nil && s.options.Native(p.Kind, name):
					if !claims(p.Kind, name) {
						return clash(p.Kind, name, owner, "")
					}
					s.kept = append(s.kept, keptName{p.Kind, name})
					if other != nil {
						names[fqcn.InBuiltin(abi.ShortName(name))] = other
					}
				}
				names[name] = e
			}
		}
	}
	return nil
}

// Kept reports whether a name means a module's plugin although a built-in has come to
// have it too. The built-in then goes by ansible.builtin.NAME.
func (s *Store) Kept(kind abi.Kind, name string) bool {
	return slices.Contains(s.kept, keptName{kind, name})
}

func clash(kind abi.Kind, name, module, other string) error {
	if other == "" {
		return problem.New("the module %s has the %s %s, which would hide the built-in one", module, kind, name).Fix("rename it in the module's source")
	}
	return problem.New("the modules %s and %s both have the %s %s", other, module, kind, name).Fix(`drop one with "drover plugin remove"`)
}

func pluginOf(module *hostfuncs.Module, p lockfile.Plugin) any {
	switch p.Kind {
	case abi.Action:
		return module.Action(p.Names[0])
	case abi.Strategy:
		return module.Strategy(p.Names[0])
	case abi.Connection:
		return module.Connection(p.Names[0])
	case abi.Lookup:
		return module.Lookup(p.Names[0])
	case abi.Inventory:
		return module.Inventory(p.Names[0])
	case abi.Callback:
		return module.Callback(p.Names[0])
	}
	return module.Filter(p.Names[0])
}

func find[T any](s *Store, kind abi.Kind, name string) (plugin T, ok bool) {
	e := s.names[kind][name]
	if e == nil {
		// Playbooks name what was once part of Ansible by either of these.
		short, legacy := fqcn.CutLegacy(name)
		if !legacy {
			short, _ = fqcn.CutBuiltin(name)
		}
		if e = s.names[kind][short]; e == nil || e.module != "" && !legacy {
			return plugin, false
		}
	}
	return e.plugin().(T), true
}

// Action finds an action by its short name, an alias or a full name.
func (s *Store) Action(name string) (*hostfuncs.Action, bool) {
	action, ok := find[*hostfuncs.Action](s, abi.Action, name)
	if ok && s.eager {
		action.Expect()
	}
	return action, ok
}

// Strategy finds a strategy likewise.
func (s *Store) Strategy(name string) (*hostfuncs.Strategy, bool) {
	return find[*hostfuncs.Strategy](s, abi.Strategy, name)
}

// Connection finds a connection likewise.
func (s *Store) Connection(name string) (*hostfuncs.Connection, bool) {
	return find[*hostfuncs.Connection](s, abi.Connection, name)
}

// Filter finds a filter likewise.
func (s *Store) Filter(name string) (*hostfuncs.Filter, bool) {
	return find[*hostfuncs.Filter](s, abi.Filter, name)
}

// Names yields every name of every plugin of a kind, in no order.
func (s *Store) Names(kind abi.Kind) iter.Seq[string] { return maps.Keys(s.names[kind]) }

// HasForeign reports whether some plugin of a kind is not built in.
func (s *Store) HasForeign(kind abi.Kind) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.names[kind])), func(e *entry) bool { return e.module != "" })
}

// Hashes returns each module's SHA-256, by its name. A built-in's is of its sources.
func (s *Store) Hashes() map[string]string { return s.hashes }

// Preload starts loading what every play needs, in the background. From then on, so does
// finding a built-in action, whose module is then ready by the time that a host has logged in.
// Call it before the store is shared.
func (s *Store) Preload() {
	s.eager = true
	go s.core.Preload(abi.Strategy)
}

// Precompile leaves every module's machine code in the cache.
func (s *Store) Precompile() error {
	for _, module := range s.modules {
		if err := module.Precompile(); err != nil {
			return err
		}
	}
	return nil
}

// Close ends every plugin.
func (s *Store) Close() error {
	var errs []error
	for _, module := range s.modules {
		errs = append(errs, module.Close())
	}
	return errors.Join(append(errs, s.scripts.Close())...)
}
