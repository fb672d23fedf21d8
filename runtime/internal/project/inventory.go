package project

import (
	"context"
	"slices"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/load/facts"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
)

// OpenVerbatim reads only the inventory and the extra variables, and leaves their
// values as written, for showing. The caller closes the project.
func OpenVerbatim(ctx context.Context, s *config.Settings, o Options) (*Project, error) {
	return open(ctx, s, o, func(p *Project, ctx context.Context) (err error) {
		p.Reader = p.Reader.Verbatim()
		if p.ExtraVars, err = extraVars(p.Reader, o.ExtraVars, p.options.warn); err == nil {
			p.Inventory, err = p.loadInventory(ctx, p.options)
		}
		return err
	})
}

// inventoryPlugin finds a module's inventory. It runs for real even in a simulation, as a script does.
func (p *Project) inventoryPlugin(name string) (inventory.Plugin, bool) {
	plugin, ok := p.Plugins.Inventory(name)
	return func(ctx context.Context, args value.Dict) (hosts, groups []inventory.Entry, _ error) {
		plugin := plugin
		if p.options.Simulation != nil {
			plugins, err := p.OwnPlugins(p.options.Log)
			if err != nil {
				return nil, nil, err
			}
			defer plugins.Close()
			if plugin, _ = plugins.Inventory(name); plugin == nil {
				return nil, nil, problem.New("the module of the inventory %s has been removed", name)
			}
		}
		foundHosts, foundGroups, err := plugin.List(ctx, hostfuncs.Use{Args: args, Check: p.options.Check || p.options.Simulation != nil})
		return entries(foundHosts), entries(foundGroups), err
	}, ok
}

func entries(found []hostfuncs.Entry) []inventory.Entry {
	converted := make([]inventory.Entry, len(found))
	for i, e := range found {
		converted[i] = inventory.Entry(e)
	}
	return converted
}

func (p *Project) loadInventory(ctx context.Context, o Options) (*inventory.Inventory, error) {
	s := p.Settings
	implied := s.Origin("inventory") == config.FromDefault
	sources := slices.DeleteFunc(slices.Clone(s.Inventory), func(name string) bool {
		err := inventory.Missing(name)
		switch {
		case err == nil || implied:
		case !s.RequireEveryInventory:
			o.warn("Unable to parse " + err.Error())
		case o.Survey != nil:
			o.Survey(err)
		default:
			return false // so that loading it fails
		}
		return err != nil
	})
	if len(sources) == 0 && s.RequireInventory {
		return nil, problem.At(problem.Pos{File: s.Origin("require_inventory")}, "No inventory was parsed, and one is required").Fix("name one with -i")
	} else if len(sources) == 0 && !implied {
		o.warn("No inventory was parsed, so there is only localhost")
	}
	_, _, varsFiles := s.VarsOrder()
	return inventory.Load(ctx, p.Reader, sources, inventory.Options{
		LocalPython: p.Python.Interpreter(), Mismatch: s.HostPatternMismatch, IgnoreExtensions: s.InventoryIgnoreExtensions, IgnorePatterns: s.InventoryIgnorePatterns,
		RenameGroups:   slices.Contains([]string{"always", "true", "silently"}, s.GroupNames),
		WarnOfGroups:   s.GroupNames != "ignore" && s.GroupNames != "silently",
		Collections:    s.CollectionsPath,
		EmptyIsAll:     s.AllowEmptyPattern,
		LimitFiles:     p.LimitFiles,
		MergeDicts:     s.MergesDicts(),
		ExtraVars:      func() ([][]byte, error) { return extraDocuments(o.ExtraVars) },
		Extra:          p.ExtraVars,
		Plugin:         p.inventoryPlugin,
		VarsPlugins:    p.varsPlugins,
		NoVarsFiles:    !varsFiles,
		Facts:          func() (*facts.Cache, error) { return facts.Open(s, p.Reader.Secrets(), o.warn) },
		ShowSecrets:    s.ShowSecrets,
		ShareExtraVars: s.InventoryExtraVars,
		MemoryDir:      s.MemoryDir,
		VaultIDs:       slices.Concat(s.VaultIDs, s.VaultPasswordFiles), Warn: o.warn, Stderr: o.Stderr,
	})
}
