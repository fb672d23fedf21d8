// Package project puts together what every command needs before it can work:
// the vault's passwords, the template language, the plugins, the inventory, the
// extra variables and a loader of playbooks. Call [Open], and later Close.
package project

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/runtime/internal/action/bridge"
	"github.com/drover-run/drover/runtime/internal/action/registry"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/base/prompt"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/lang/library"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	"github.com/drover-run/drover/runtime/internal/load/lookup"
	"github.com/drover-run/drover/runtime/internal/load/playbook"
	"github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// Options are what the settings do not say. The zero Options work.
type Options struct {
	Playbooks []string // whose format decides whether Python plugins may run
	ExtraVars []string // as -e takes them
	// Data and Secrets are variables that beat those, and hold no template.
	Data    value.Dict
	Secrets map[string]string
	Plugins []string // Wasm modules to use beside the installed ones
	Preload bool     // tasks will run, so start loading the built-in plugins
	Check   bool     // the run is a check, so plugins may only look
	// Transient says that later runs do not see the files that this one writes.
	Transient bool
	// Simulation, if set, answers plugins, and keeps lookups from having effects.
	Simulation hostfuncs.Simulation
	// Survey, if set, is given each missing inventory, and the project opens without it.
	Survey func(error)

	Prompter prompt.Prompter     // for vault passwords
	Log      func(event.Message) // may be called from any goroutine
	Stderr   io.Writer           // for what scripts tell the user

	mask func(text string) string // hides the secrets met so far
}

func (o Options) warn(text string) { o.Log(event.Message{Level: event.Warning, Text: text}) }

// A Project is everything that playbooks are run with. Goroutines may share it.
type Project struct {
	Settings  *config.Settings
	Lang      *lang.Engine
	Reader    *source.Reader
	Inventory *inventory.Inventory
	Plugins   *store.Store
	Python    *bridge.Catalog
	Functions *bridge.Functions
	// LimitFiles are those that the inventory has read.
	LimitFiles inventory.LimitFiles
	Actions    *registry.Registry
	Loader     *playbook.Loader
	ExtraVars  vars.Stack
	// Sliced says that other runs have the rest of the hosts. Set it before any play begins.
	Sliced bool
	// Planning says that a plan is being made, so lookups do as in a check, and keep no new password.
	// Set it while no play runs.
	Planning bool

	options         Options
	varsPlugins     *bridge.VarsPlugins
	refusedPassword sync.Once
}

// Open reads the passwords, the extra variables and the inventory.
func Open(ctx context.Context, s *config.Settings, o Options) (*Project, error) {
	if err := s.CheckInstalled(); err != nil {
		return nil, err
	}
	return open(ctx, s, o, (*Project).load)
}

// open readies the plugins and the template language, and leaves the project's files to read.
func open(ctx context.Context, s *config.Settings, o Options, read func(*Project, context.Context) error) (_ *Project, err error) {
	if o.Log == nil {
		o.Log = func(event.Message) {}
	}
	if o.Prompter == nil {
		o.Prompter = prompt.Nobody{}
	}
	keys, err := vault.Open(ctx, VaultOptions(s, o))
	if err != nil {
		return nil, err
	}
	p := &Project{Settings: s, Python: bridge.NewCatalog(s), LimitFiles: inventory.LimitFiles{}}
	log := o.Log
	o.mask = func(text string) string { return p.Mask().Text(text) }
	o.Log = func(m event.Message) {
		m.Text = o.mask(m.Text)
		log(m)
	}
	p.options, p.Python.Stderr, p.Python.Mask = o, o.Stderr, o.mask
	p.Python.Policy = bridge.Policy{
		TOML: slices.ContainsFunc(o.Playbooks, source.IsTOML), Survey: o.Survey != nil,
		Notice: func(text string) { o.Log(event.Message{Level: event.Notice, Text: text}) },
	}
	p.varsPlugins = &bridge.VarsPlugins{Catalog: p.Python, Context: ctx, Stderr: o.Stderr}
	if p.Plugins, err = OpenPlugins(s, o); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	if o.Preload {
		p.Plugins.Preload()
	}

	// Lookups read files, files hold templates, and templates call lookups.
	functions := &bridge.Functions{Catalog: p.Python, Inert: o.Simulation != nil}
	p.Functions = functions
	p.Lang = lang.New(lang.Options{
		Library: functions, Missing: functions.Missing, AllowBrokenConditionals: s.AllowBrokenConditionals, Managed: s.Managed, Warn: o.warn,
		ReadFile: func(ctx context.Context, path string) ([]byte, error) { return p.Reader.Bytes(ctx, path) },
	})
	p.Reader = source.NewReader(p.Lang, keys, o.warn)
	p.Reader.DuplicateKey = s.DuplicateKey
	functions.Lang, functions.Reader = p.Lang, p.Reader
	functions.Native = library.New(library.Options{
		Plugins: pluginFunctions{p}, VaultSalt: s.VaultSalt, Secrets: p.Reader.Secrets,
		Lookups: lookup.New(lookup.Options{
			Reader: p.Reader, Settings: s, Stderr: o.Stderr, Inert: o.Simulation != nil, RefusePassword: p.refusePassword,
			Inventory: func() *inventory.Inventory { return p.Inventory }, Planning: func() bool { return p.Planning },
		}),
	})

	if err := read(p, ctx); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Project) load(ctx context.Context) (err error) {
	s, o := p.Settings, p.options
	if o.Survey != nil {
		p.surveyCallbacks()
	}
	if p.ExtraVars, err = extraVars(p.Reader, o.ExtraVars, o.warn); err != nil {
		return err
	}
	p.ExtraVars = p.ExtraVars.With(givenVars(p.Reader, o))
	if p.Inventory, err = p.loadInventory(ctx, o); err != nil {
		return err
	}
	rejected, err := p.rejectedActions()
	if err != nil {
		return err
	}
	p.Actions = registry.New(p.Plugins, p.Python)
	p.Loader = playbook.NewLoader(playbook.Options{
		Reader: p.Reader, Lang: p.Lang, Library: p.Functions, Actions: p.Actions, CheckStrategy: p.checkStrategy,
		Settings: s, ExtraVars: p.ExtraVars, Installed: &installed{Catalog: p.Python, project: p}, Rejected: rejected, Warn: o.warn,
		Matches: func(pattern string) bool { return p.Inventory.Matches(pattern) },
	})
	return nil
}

// OpenPlugins opens a project's plugins, and nothing else of it.
func OpenPlugins(s *config.Settings, o Options) (*store.Store, error) {
	return store.Open(store.Options{
		Signers: s.Signers, Native: Native, CacheDir: s.CacheDir, Config: s.File, Modules: o.Plugins, Log: o.Log, Mask: o.mask, Simulation: o.Simulation,
	})
}

// Mask returns the secrets to hide from the user, who may have asked to see them.
func (p *Project) Mask() *secret.Set {
	if p.Settings.ShowSecrets || p.Reader == nil {
		return nil
	}
	return p.Reader.Secrets()
}

// ResetInventory undoes what a run has added to the inventory.
func (p *Project) ResetInventory(ctx context.Context) (err error) {
	p.Inventory, err = p.loadInventory(ctx, p.options)
	return err
}

// VaultOptions says where the settings' vault passwords come from.
func VaultOptions(s *config.Settings, o Options) vault.Options {
	return vault.Options{
		IDs: s.VaultIDs, PasswordFiles: s.VaultPasswordFiles, Ask: s.AskVaultPass,
		DefaultLabel: s.VaultIdentity, MatchLabel: s.VaultIDMatch, Warn: o.warn, Stderr: o.Stderr,
		Prompt: func(ctx context.Context, question string) (string, error) {
			return o.Prompter.Ask(ctx, question, false)
		},
	}
}

// Close frees the plugins.
func (p *Project) Close() {
	p.Plugins.Close()
	p.Functions.Close()
	p.Python.Close()
	p.varsPlugins.Close()
}
