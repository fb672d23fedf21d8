package hostfuncs

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
)

// This file keeps a plugin from starting what a missing grant would cut short. One
// that had written a file, and was denied the reload, would find nothing to do later.

// usable has the capabilities that each kind of plugin has operations for.
var usable = map[abi.Kind][]capability{
	abi.Action:     {onTarget, onVariables, onFacts, onHTTP, onPrograms, onFolders, onSecrets},
	abi.Strategy:   {onVariables, onFacts, onHandlers, onHTTP, onPrograms, onFolders, onSecrets},
	abi.Connection: {onVariables, onHTTP, onPrograms, onFolders, onSecrets, onSessions},
	abi.Lookup:     {onHTTP, onPrograms, onFolders, onSecrets},
	abi.Inventory:  {onVariables, onHTTP, onPrograms, onFolders, onSecrets},
	abi.Callback:   {onHTTP, onPrograms, onFolders, onSecrets},
}

// Ungranted returns an error if the plugin lacks a grant that it declares a need
// for, or that one of the given arguments names. It passes over arguments that are
// not yet evaluated. It is an error too if its module is missing, changed or not trusted.
func (p *plugin) Ungranted(given value.Dict) error {
	o := &p.module.options
	if o.Builtin {
		return nil
	}
	manifest, err := p.module.Manifest()
	if err != nil {
		return err
	}
	d := p.Declaration()
	needs := cmp.Or(d.Needs, &manifest.Needs)
	var entries []string
	for _, capability := range usable[p.kind] {
		wanted := slices.Concat(capability.list(needs), named(d, given, capability.key))
		if p.kind == abi.Connection && capability.key == onVariables.key {
			wanted = append(wanted, foreignVariables(d)...)
		}
		var lacking []string
		for _, item := range wanted {
			if !o.grants(capability, o.anchor(capability, item)) && !slices.Contains(lacking, item) {
				lacking = append(lacking, item)
			}
		}
		if len(lacking) > 0 {
			entries = append(entries, o.entry(capability, lacking...))
		}
	}
	if p.kind == abi.Action {
		entries = append(entries, o.lackedLimits(needs, named(d, given, onPaths.key))...)
	}
	if len(entries) == 0 {
		return nil
	}
	return problem.New("%v is not allowed to start, since it needs grants that it does not have", p).
		Fix("if you trust it with them, put this under [grants.%s] in drover.toml: %s", o.Name, strings.Join(entries, "; "))
}

// anchor makes a folder absolute, as granted ones are.
func (o *Options) anchor(capability capability, item string) string {
	if capability.key == onFolders.key && !filepath.IsAbs(item) {
		item, _ = filepath.Abs(filepath.Join(o.Dir, item)) // "" then, which nothing covers
	}
	return item
}

// named returns the items under one key of the grants that arguments name.
func named(d *abi.Declaration, given value.Dict, key string) (items []string) {
	for _, arg := range d.Args {
		if arg.Grant != key {
			continue
		}
		for _, name := range append([]string{arg.Name}, arg.Aliases...) {
			item, _ := given.At(name).(string)
			if key == onHTTP.key {
				item = addressIn(item)
			}
			if item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

// addressIn returns "" for a URL that no request could be sent to.
func addressIn(text string) (address string) {
	if u, err := url.Parse(text); err == nil {
		address, _ = addressOf(u)
	}
	return address
}
