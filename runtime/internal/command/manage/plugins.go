// Package manage looks after what a project has besides its playbooks: its first files
// ([Init]), its plugins ([OpenPlugins], [NewPlugin]) and its cached facts ([ShowFacts],
// [ClearFacts]). Each function tells a screen what it did.
package manage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/event"
	"github.com/drover-run/drover/runtime/internal/project"
	"github.com/drover-run/drover/runtime/internal/show/output"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins are the modules that a project pins, or might.
type Plugins struct {
	options store.Options
	screen  *output.Screen
}

// OpenPlugins goes by the drover.toml in force, or else by one in the current folder.
func OpenPlugins(s *config.Settings, screen *output.Screen) (Plugins, error) {
	file, err := filepath.Abs(cmp.Or(s.File, "drover.toml"))
	log := func(m event.Message) { screen.Message(m, s.Verbosity) }
	return Plugins{store.Options{CacheDir: s.CacheDir, Config: file, Native: project.Native, Log: log}, screen}, err
}

// Add pins the module in a file or at a URL. With grant, it gets what it asks for.
func (p Plugins) Add(ctx context.Context, source string, grant bool) error {
	module, err := store.Examine(ctx, source, p.options)
	if err != nil {
		return err
	}
	if err := store.Add(p.options.Config, module, grant); err != nil {
		return err
	}
	p.screen.Println(fmt.Sprintf("pinned %s in %s", module.Name, filepath.Join(filepath.Dir(p.options.Config), store.LockFile)))
	return p.showModule(module, false)
}

// Remove drops a module's pin and its grants.
func (p Plugins) Remove(name string) error {
	pin, err := store.Remove(p.options.Config, name)
	if err == nil {
		p.screen.Println(fmt.Sprintf("removed %s and its grants; its file %s is left", name, pin.File))
	}
	return err
}

// Inspect describes a pinned module, or one in a file or at a URL.
func (p Plugins) Inspect(ctx context.Context, name string) error {
	source, err := p.locate(name)
	if err != nil {
		return err
	}
	module, err := store.Examine(ctx, source, p.options)
	if err != nil {
		return err
	}
	p.screen.Println(module.Name)
	return p.showModule(module, true)
}

// locate returns a path or a URL as it is. For a name it returns the module's file, if
// that is still what was pinned.
func (p Plugins) locate(name string) (string, error) {
	if strings.ContainsAny(name, "./") {
		return name, nil
	}
	dir := filepath.Dir(p.options.Config)
	lock, err := store.ReadLock(dir)
	if err != nil {
		return "", err
	}
	pin, err := lock.Find(name)
	if err == nil {
		_, err = pin.Read(dir)
	}
	return pin.Path(dir), err
}

func (p Plugins) showModule(module *store.Candidate, withArgs bool) error {
	all, err := store.ReadGrants(p.options.Config)
	if err != nil {
		return err
	}
	p.screen.Println("  sha256 " + module.SHA256)
	for _, d := range module.Manifest.Plugins {
		p.screen.Println(strings.TrimSuffix(fmt.Sprintf("  %s %s: %s", d.Kind, d.Name, oneLine(d.Doc)), ": "))
		for _, arg := range d.Args {
			if withArgs && arg.Refused == "" {
				p.screen.Println(strings.TrimSuffix(fmt.Sprintf("    %s (%s): %s", oneLine(arg.Name), argSummary(arg), oneLine(arg.Doc)), ": "))
			}
		}
	}
	needs, granted := store.Asks(module.Manifest), all[module.Name]
	p.showGrants("it asks for", needs)
	p.showGrants("it is granted", granted)
	if len(store.GrantLines(store.Lacking(needs, granted))) > 0 {
		p.screen.Println(fmt.Sprintf("  to grant the rest, add it with --grant, or edit [grants.%s] in drover.toml", module.Name))
	}
	if slices.ContainsFunc([]string{"exec", "write"}, func(right string) bool { return slices.Contains(needs.Target, right) }) {
		p.screen.Println("  exec or write on a target is full control of that target")
	}
	if len(needs.Programs) > 0 || slices.Contains(needs.Sessions, "local") {
		p.screen.Println("  a program or a local session can be full control of this machine")
	}
	return nil
}

// oneLine keeps a module's own words from passing for lines of ours.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func argSummary(arg abi.Arg) string {
	summary := string(cmp.Or(arg.Type, abi.TypeRaw))
	if arg.Required {
		summary += ", required"
	}
	if arg.Default != nil {
		summary += ", default " + oneLine(fmt.Sprint(arg.Default))
	}
	return summary
}

func (p Plugins) showGrants(title string, grants abi.Grants) {
	lines := store.GrantLines(grants)
	if len(lines) == 0 {
		p.screen.Println("  " + title + " nothing")
		return
	}
	p.screen.Println("  " + title + ":\n    " + strings.Join(lines, "\n    "))
}

// List describes the pinned modules, and fails if a file is not what was pinned.
func (p Plugins) List() (broken error) {
	dir := filepath.Dir(p.options.Config)
	lock, err := store.ReadLock(dir)
	if err != nil {
		return err
	}
	grants, err := store.ReadGrants(p.options.Config)
	if err != nil {
		return err
	}
	if len(lock.Modules) == 0 {
		p.screen.Notice(`no module is pinned; "drover plugin add" pins one`)
	}
	for _, name := range slices.Sorted(maps.Keys(lock.Modules)) {
		pin := lock.Modules[name]
		p.screen.Println(fmt.Sprintf("%s  %s  %.12s\n  %s", name, pin.File, pin.SHA256, store.Summary(pin.Plugins)))
		p.showGrants("it is granted", grants[name])
		if _, err := pin.Read(dir); err != nil {
			p.screen.Fail(err, func(text string) string { return text })
			broken = problem.Exit(problem.ExitError, nil)
		}
	}
	return broken
}
