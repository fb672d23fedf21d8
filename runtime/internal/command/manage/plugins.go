// Package manage looks after what a project has besides its playbooks: its first files
// ([Init]), its plugins ([OpenPlugins], [NewPlugin]) and its cached facts ([ShowFacts],
// [ClearFacts]). Each function tells a screen what it did.
package manage

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/action/grant"
	"github.com/drover-run/drover/runtime/internal/action/parcel"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/show/output"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins are the modules that a project pins, or might.
type Plugins struct {
	project *store.Project
	screen  *output.Screen
}

// An Offer is a module that the user asks to add.
type Offer = store.Offer

// OpenPlugins goes by the drover.toml in force, or else by one in the current folder.
func OpenPlugins(s *config.Settings, screen *output.Screen) (Plugins, error) {
	file, err := localpath.Abs(cmp.Or(s.File, "drover.toml"))
	if err != nil {
		return Plugins{}, err
	}
	p, err := store.ReadProject(store.Options{
		CacheDir: s.CacheDir, Config: file, Native: project.Native, Signers: s.Signers, Shelves: parcel.ShelvesOf(s, filepath.Dir(file), "."),
		Log: func(m event.Message) { screen.Message(m, s.Verbosity) },
	})
	return Plugins{p, screen}, err
}

func (p Plugins) printf(format string, args ...any) { p.screen.Println(fmt.Sprintf(format, args...)) }

// Add pins the module that an offer names, or all those of a role or a collection. With
// granting, each gets what it asks for.
func (p Plugins) Add(ctx context.Context, offer store.Offer, granting bool) error {
	sources, err := p.project.Shelves.Expand(offer.Source)
	switch {
	case err != nil:
		return err
	case sources == nil:
		sources = []string{offer.Source}
	case len(sources) > 1 && (offer.Name != "" || offer.SHA256 != ""):
		return problem.New("--name and --sha256 are for one module, and %s has %d", offer.Source, len(sources)).Fix("add one of %s", strings.Join(sources, ", "))
	default:
		offer.Carried = true
	}
	for _, offer.Source = range sources {
		module, err := p.project.Admit(ctx, offer)
		if err == nil {
			err = p.pin(module, granting)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p Plugins) pin(module *store.Candidate, granting bool) error {
	changes := p.changes(module)
	if err := p.project.Add(module, granting); err != nil {
		return err
	}
	p.printf("pinned %s in %s", title(module.Name, module.Version), p.project.Lock.Pos())
	p.showModule(module, changes, false)
	return nil
}

// Remove drops a module's pin and its grants.
func (p Plugins) Remove(name string) error {
	pin, err := p.project.Remove(name)
	if err == nil {
		p.printf("removed %s and its grants; its file %s is left", name, pin.File)
	}
	return err
}

// Inspect describes a pinned module, or one from any source.
func (p Plugins) Inspect(ctx context.Context, source string) error {
	module, err := p.examine(ctx, source)
	if err != nil {
		return err
	}
	p.screen.Println(title(module.Name, module.Version))
	p.showModule(module, p.changes(module), true)
	return nil
}

func (p Plugins) examine(ctx context.Context, name string) (*store.Candidate, error) {
	source, err := p.locate(name)
	if err != nil {
		return nil, err
	}
	return store.Examine(ctx, source, p.project.Options)
}

// locate returns a path or a URL as it is. For a name it returns the module's file, if
// that is still what was pinned.
func (p Plugins) locate(name string) (string, error) {
	if strings.ContainsAny(name, "./") {
		return name, nil
	}
	pin, err := p.project.Lock.Find(name)
	if err == nil {
		_, err = p.project.Intact(pin)
	}
	return p.project.Lock.Path(pin.File), err
}

// List describes the pinned modules, and fails if one is missing, changed or not trusted.
func (p Plugins) List() error {
	for _, module := range p.project.Unpinned() {
		p.screen.Notice(module.Advice())
	}
	return p.each(nil, func(name string) error {
		pin := p.project.Lock.Modules[name]
		p.printf("%s  %s  %.12s\n  %s", title(name, pin.Version), pin.File, pin.SHA256, summary(pin.Plugins))
		if pin.URL != "" {
			p.printf("  from %s", pin.URL)
		}
		p.showGrants("it is granted", p.project.Grants[name])
		if pin.Asks != nil {
			if lacked := grant.Beyond(abi.Grants(*pin.Asks), p.project.Grants[name]); !grant.None(lacked) {
				p.showGrants("it also asks for", lacked)
				p.screen.Println("  a plugin that needs any of that will not start")
			}
		}
		_, err := p.project.Pinned(pin)
		return err
	})
}

// Sync restores each pinned module whose file is missing or has changed.
func (p Plugins) Sync(ctx context.Context, offline bool) error {
	return p.each(nil, func(name string) error {
		pin := p.project.Lock.Modules[name]
		fetched, err := p.project.Sync(ctx, pin, offline)
		if err == nil && fetched {
			p.printf("restored %s from %s", title(name, pin.Version), pin.URL)
		} else if err == nil {
			p.printf("%s is as pinned", title(name, pin.Version))
		}
		return err
	})
}

// Update shows how the named modules, or all, differ from the latest ones at their origins.
// With apply it pins those, and with granting also gives them what they ask for.
func (p Plugins) Update(ctx context.Context, names []string, apply, granting bool) error {
	if granting && !apply {
		return problem.New("--grant changes nothing without --apply").Fix("give both")
	}
	return p.each(names, func(name string) error {
		module, err := p.project.Update(ctx, name)
		switch {
		case err != nil:
			return err
		case granting && !grant.None(grant.Missing(module.Manifest, p.project.Grants[name])):
			return p.pin(module, granting)
		case module.SHA256 == p.project.Lock.Modules[name].SHA256:
			p.printf("%s is up to date", title(name, module.Version))
		case apply:
			return p.pin(module, granting)
		default:
			p.printf("would pin %s from %s", title(name, module.Version), module.Pos())
			p.showModule(module, p.changes(module), false)
			p.printf(`  to pin it, run "drover plugin update %s --apply"`, name)
		}
		return nil
	})
}

// each visits the named modules, or all. One that fails does not keep it from the rest.
func (p Plugins) each(names []string, visit func(name string) error) (failed error) {
	if len(names) == 0 {
		names = p.project.Lock.Names()
	}
	if len(names) == 0 {
		p.screen.Notice(`no module is pinned; "drover plugin add" pins one`)
	}
	for _, name := range names {
		if err := visit(name); err != nil {
			p.screen.Fail(err, func(text string) string { return text })
			failed = problem.Exit(problem.ExitError, nil)
		}
	}
	return failed
}
