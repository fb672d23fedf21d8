package manage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drover-run/drover/runtime/internal/action/grant"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/base/lockfile"
	"github.com/drover-run/drover/sdk/abi"
)

// This file puts a module into words, for an operator who is deciding whether to trust it.

func title(name, version string) string { return strings.TrimSpace(name + " " + version) }

// summary lists plugins, as "strategy canary, filter slug".
func summary(plugins []lockfile.Plugin) string {
	parts := make([]string, len(plugins))
	for i, p := range plugins {
		parts[i] = fmt.Sprintf("%s %s", p.Kind, strings.Join(p.Names, " or "))
	}
	return strings.Join(parts, ", ")
}

func (p Plugins) showModule(module *store.Candidate, changes []string, withArgs bool) {
	p.screen.Println("  sha256 " + module.SHA256)
	p.showSigner(module)
	m := module.Manifest
	for _, d := range m.Plugins {
		p.screen.Println(strings.TrimSuffix(fmt.Sprintf("  %s %s: %s", d.Kind, d.Name, oneLine(d.Doc)), ": "))
		for _, arg := range d.Args {
			if withArgs && arg.Refused == "" {
				p.screen.Println(strings.TrimSuffix(fmt.Sprintf("    %s (%s): %s", oneLine(arg.Name), argSummary(arg), oneLine(arg.Doc)), ": "))
			}
		}
		for _, result := range d.Returns {
			if result.Secret {
				p.printf("    its result %s is secret", oneLine(result.Name))
			}
		}
		if needs := grant.Lines(grant.Needs(m, &d)); len(needs) > 0 && !slices.Equal(needs, grant.Lines(grant.Asks(m))) {
			p.screen.Println("    it needs " + strings.Join(needs, "; "))
		}
	}
	asks, granted := grant.Asks(m), p.project.Grants[module.Name]
	p.showGrants("it asks for", asks)
	p.showGrants("it is granted", granted)
	p.screen.PrintLines(changes)
	if missing := grant.Missing(m, granted); !grant.None(missing) {
		p.printf("  to grant the rest, add it with --grant, or edit [grants.%s] in drover.toml", module.Name)
	}
	p.screen.PrintLines(cautions(asks, granted))
}

func (p Plugins) showSigner(module *store.Candidate) {
	switch signer, err := p.project.Signers.Identify(module.Parcel); {
	case err != nil:
		p.screen.Warn(err.Error())
	case signer == nil:
		p.screen.Println("  not signed")
	case signer.Trusted:
		p.printf("  signed by %v, which this project trusts", signer)
	default:
		p.printf("  signed by %v, which is not among this project's signers", signer)
	}
}

// changes compares a module with the pin that it would replace.
func (p Plugins) changes(module *store.Candidate) (lines []string) {
	old, pinned := p.project.Lock.Modules[module.Name]
	if !pinned || old.SHA256 == module.SHA256 {
		return nil
	}
	lines = append(lines, fmt.Sprintf("  it replaces %s, sha256 %.12s", title(module.Name, old.Version), old.SHA256))
	now := store.Provided(module.Manifest)
	if added := without(now, old.Plugins); len(added) > 0 {
		lines = append(lines, "  it adds "+summary(added))
	}
	if dropped := without(old.Plugins, now); len(dropped) > 0 {
		lines = append(lines, "  it drops "+summary(dropped))
	}
	before := p.project.Grants[module.Name] // for a pin that does not say what was asked
	if old.Asks != nil {
		before = abi.Grants(*old.Asks)
	}
	if grown := grant.Grown(grant.Asks(module.Manifest), before); len(grown) > 0 {
		return append(lines, "  it asks for more than before:\n    "+strings.Join(grown, "\n    "))
	}
	return append(lines, "  it asks for no more than before")
}

func without(plugins, others []lockfile.Plugin) []lockfile.Plugin {
	return slices.DeleteFunc(slices.Clone(plugins), func(p lockfile.Plugin) bool {
		return slices.ContainsFunc(others, func(other lockfile.Plugin) bool { return other.Kind == p.Kind && slices.Equal(other.Names, p.Names) })
	})
}

func cautions(asks, granted abi.Grants) (lines []string) {
	changes := func(g abi.Grants) bool {
		return slices.Contains(g.Target, "exec") || slices.Contains(g.Target, "write")
	}
	switch {
	case !changes(asks):
	case granted.Confined() || asks.Confined() && !changes(granted):
		lines = append(lines, "  paths and commands confine it, but not what other programs make of those files and arguments")
	default:
		lines = append(lines, "  exec or write on a target is full control of that target")
	}
	if len(asks.Programs) > 0 || slices.Contains(asks.Sessions, "local") {
		lines = append(lines, "  a program or a local session can be full control of this machine")
	}
	return lines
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
	lines := grant.Lines(grants)
	if len(lines) == 0 {
		p.screen.Println("  " + title + " nothing")
		return
	}
	p.screen.Println("  " + title + ":\n    " + strings.Join(lines, "\n    "))
}
