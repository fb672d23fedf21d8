// Package hostfuncs is the host's side of the plugin ABI, which sdk/ABI.md
// specifies. It runs guests in a sandbox, and performs what they ask for as far
// as they are granted it.
//
// Make a [Module], and take an [Action], a [Strategy] or a plugin of another kind
// from it. Nothing is compiled before one of them needs it. Goroutines may share
// all of these.
//
// Each capability is one file, which registers its operations: see operation.go.
package hostfuncs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/drover-run/drover/hostfuncs/internal/args"
	"github.com/drover-run/drover/hostfuncs/internal/helper"
	"github.com/drover-run/drover/hostfuncs/internal/rule"
	"github.com/drover-run/drover/hostfuncs/internal/sandbox"
	"github.com/drover-run/drover/sdk/abi"
)

// Limits on an instance.
const (
	builtinMemory  = 2 << 30
	strangerMemory = 512 << 20
	strangerTime   = 10 * time.Second // for each entry into it
	compileTime    = 5 * time.Minute
	maxManifest    = 4 << 20
)

// Options describe a module.
type Options struct {
	Name string
	Code func() ([]byte, error)
	// Interpreter, if set, runs Code if that is a script. File says where it came from.
	Interpreter *Interpreter
	File        string
	// Manifest, if set, gives what the module would answer to "describe", so
	// that its declarations can be had without compiling it.
	Manifest func() (*abi.Manifest, error)
	// Builtin modules hold every grant and have no time limit. Others hold only
	// Grants.
	Builtin bool
	Grants  abi.Grants
	Dir     string // where the relative folders among its needs start
	// CacheDir keeps machine code, under Hash, which tells one build of the module
	// from another. By default it is drover's folder in the user's cache.
	CacheDir, Hash string
	// Log receives lines for the operator, from any goroutine. From is the name
	// of the plugin that said it, or "" for the sandbox itself.
	Log func(level abi.Level, from, text string)
	// Mask, if set, hides the run's secrets in a guest's text before that is cut short.
	Mask func(text string) string
	// Time bounds each entry into a module that is not built in. It is ten seconds
	// if zero.
	Time time.Duration
	// Simulation, if set, takes the controller's place.
	Simulation Simulation
	// Probe sends each call that waits a message that it cannot know, and must ignore.
	Probe bool
}

// A Module is one Wasm file or one script, with its plugins.
type Module struct {
	expected atomic.Bool
	options  Options
	manifest func() (*abi.Manifest, error)
	// Kinds share code but never an instance, so that a filter cannot see what an
	// action was given.
	pools   map[abi.Kind]*sandbox.Pool
	outside chan struct{} // a token for each program or request under way
	turns   sync.Map      // by host, a token for the one batch of a confined action that may use its files

	mu     sync.Mutex
	loaded *loaded
	err    error
	// spare is the instance that described a script. It has seen no call, so any kind may have it.
	spare atomic.Pointer[sandbox.Instance]
}

// loaded is what a module's instances are made from.
type loaded struct {
	program *sandbox.Program
	script  *abi.Describe // if set, program is the interpreter's, and each instance is sent this first
}

// NewModule returns a module, without loading it.
func NewModule(o Options) *Module {
	m := &Module{options: o, outside: make(chan struct{}, maxOutside), pools: map[abi.Kind]*sandbox.Pool{
		abi.Action: {}, abi.Strategy: {}, abi.Connection: {}, abi.Filter: {}, abi.Lookup: {}, abi.Inventory: {}, abi.Callback: {},
	}}
	if m.manifest = o.Manifest; m.manifest == nil {
		m.manifest = sync.OnceValues(m.describe)
	}
	return m
}

// Manifest returns what the module says about itself.
func (m *Module) Manifest() (*abi.Manifest, error) { return m.manifest() }

// Preload readies an instance of each of kinds. A failure shows at first use.
func (m *Module) Preload(kinds ...abi.Kind) {
	for _, kind := range kinds {
		_, _ = m.instance(kind)
	}
}

// Expect begins to load a built-in action's module, in the background.
func (a *Action) Expect() {
	if m := a.module; m.options.Builtin && !m.expected.Swap(true) {
		go m.Preload(abi.Action)
	}
}

func (m *Module) load() (*loaded, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.loaded == nil && m.err == nil {
		if m.loaded, m.err = m.options.load(); m.err != nil {
			m.loaded, m.err = nil, m.unusable(m.err)
		}
	}
	return m.loaded, m.err
}

func (o Options) load() (*loaded, error) {
	if !o.Builtin { // a stranger's file is checked against its pin, cached or not
		code, err := o.Code()
		if err != nil {
			return nil, err
		}
		if o.Interpreter != nil && isScript(o.File, code) {
			return o.Interpreter.load(cmp.Or(o.File, o.Name+ScriptSuffix), code)
		}
		o.Code = func() ([]byte, error) { return code, nil }
	}
	program, err := o.compile()
	return &loaded{program: program}, err
}

// compile asks for the code only if the cache lacks it.
func (o Options) compile() (*sandbox.Program, error) {
	box := sandbox.Options{Code: o.Code, CacheDir: o.cacheDir(), Helper: helper.Answer, Memory: strangerMemory, Time: cmp.Or(o.Time, strangerTime), CompileTime: compileTime}
	if o.Builtin {
		box.Memory, box.Time, box.CompileTime = builtinMemory, 0, 0
	}
	box.Compiling = func() {
		text := "compiling the plugin module %s, which takes a few seconds, and is done once if the cache folder can be written"
		if sandbox.Interpreted() {
			text = "interpreting the plugin module %s, which is slower, since this system does not let drover make machine code"
		}
		o.Log(abi.Notice, "", fmt.Sprintf(text, o.Name))
	}
	return sandbox.Compile(box)
}

func (o Options) cacheDir() string {
	dir := o.CacheDir
	if dir == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return ""
		}
		dir = filepath.Join(user, "drover")
	}
	return filepath.Join(dir, "wasm", o.Name+"-"+o.Hash+sandbox.Version())
}

func (m *Module) instance(kind abi.Kind) (*sandbox.Instance, error) {
	l, err := m.load()
	if err != nil {
		return nil, err
	}
	return m.pools[kind].Pick(func() (*sandbox.Instance, error) {
		if in := m.spare.Swap(nil); in != nil {
			return in, nil
		}
		in, _, err := m.start(l, l.script)
		return in, err
	})
}

// start makes an instance, and has it describe itself unless ask is nil.
func (m *Module) start(l *loaded, ask *abi.Describe) (*sandbox.Instance, *abi.Manifest, error) {
	in, err := l.program.Instantiate()
	if err != nil {
		return nil, nil, m.unusable(err)
	} else if ask == nil {
		return in, nil, nil
	}
	finish, err := newCall(&plugin{module: m, kind: "module", name: m.options.Name}, in).once(ask)
	switch {
	case err != nil:
	case finish.Err != nil:
		err = m.unusable(rule.Manifest.Mark(guestError(finish.Err)))
	case finish.Manifest == nil:
		err = m.unusable(rule.Manifest.Errorf("it gave no manifest"))
	default:
		return in, finish.Manifest, nil
	}
	in.Close(err)
	return nil, nil, err
}

func (m *Module) unusable(err error) error {
	return fmt.Errorf("the plugin module %s cannot be used: %w", m.options.Name, err)
}

func (m *Module) describe() (*abi.Manifest, error) {
	l, err := m.load()
	if err != nil {
		return nil, err
	}
	in, manifest, err := m.start(l, cmp.Or(l.script, &abi.Describe{}))
	if err != nil {
		return nil, err
	}
	if l.script != nil {
		m.spare.Store(in)
	} else { // a module may count on its calls never sharing an instance with this one
		in.Close(errors.New("it has described itself"))
	}
	if err := checkManifest(manifest); err != nil {
		return nil, m.unusable(rule.Manifest.Mark(err))
	}
	return manifest, nil
}

func checkManifest(m *abi.Manifest) error {
	seen := map[[2]string]bool{}
	for i := range m.Plugins {
		d := &m.Plugins[i]
		switch d.Kind {
		case abi.Action, abi.Strategy, abi.Connection, abi.Filter, abi.Lookup, abi.Inventory, abi.Callback:
		default:
			return fmt.Errorf("it declares a plugin of the unknown kind %q", d.Kind)
		}
		for _, name := range append([]string{d.Name}, d.Aliases...) {
			key := [2]string{string(d.Kind), name}
			if !validName(name) || seen[key] {
				return fmt.Errorf("it declares the %s %q twice, or by a name that is not letters, digits, _, - and dots", d.Kind, name)
			}
			seen[key] = true
		}
		if _, err := args.Compile(d); err != nil {
			return err
		}
	}
	return nil
}

func validName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
	return abi.ShortName(name) != "" && len(name) <= 200 && strings.Trim(name, allowed) == ""
}

// Close ends the module's instances, and fails the calls in flight on them.
func (m *Module) Close() error {
	m.mu.Lock()
	l, closed := m.loaded, errors.New("it has been closed")
	m.loaded, m.err = nil, m.unusable(closed)
	m.mu.Unlock()
	for _, pool := range m.pools {
		pool.Close()
	}
	if in := m.spare.Swap(nil); in != nil {
		in.Close(closed)
	}
	if l == nil || l.script != nil {
		return nil
	}
	return l.program.Close()
}
