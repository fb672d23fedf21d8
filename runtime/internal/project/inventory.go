package project

import (
	"context"
	"slices"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/runtime/internal/action/bridge"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/load/inventory"
	"github.com/drover-run/drover/runtime/internal/load/source"
)

// OpenVerbatim reads only the inventory and the extra variables, and leaves their
// values as written, for showing. Options needs its Prompter and Log. There is
// nothing to close.
func OpenVerbatim(ctx context.Context, s *config.Settings, o Options) (*Project, error) {
	keys, err := vault.Open(ctx, VaultOptions(s, o))
	if err != nil {
		return nil, err
	}
	p := &Project{Settings: s, Python: bridge.NewCatalog(s), Reader: source.NewReader(nil, keys, o.warn)}
	p.Reader.DuplicateKey = s.DuplicateKey
	if p.ExtraVars, err = extraVars(p.Reader, o.ExtraVars, o.warn); err != nil {
		return nil, err
	}
	p.Inventory, err = p.loadInventory(ctx, o)
	return p, err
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
	return inventory.Load(ctx, p.Reader, sources, inventory.Options{
		LocalPython: p.Python.Interpreter(), Mismatch: s.HostPatternMismatch, IgnoreExtensions: s.InventoryIgnoreExtensions, IgnorePatterns: s.InventoryIgnorePatterns,
		RenameGroups:   slices.Contains([]string{"always", "true", "silently"}, s.GroupNames),
		WarnOfGroups:   s.GroupNames != "ignore" && s.GroupNames != "silently",
		EmptyIsAll:     s.AllowEmptyPattern,
		LimitFiles:     p.LimitFiles,
		MergeDicts:     s.MergesDicts(),
		ExtraVars:      func() ([][]byte, error) { return extraDocuments(o.ExtraVars) },
		ShareExtraVars: s.InventoryExtraVars,
		MemoryDir:      s.MemoryDir,
		VaultIDs:       slices.Concat(s.VaultIDs, s.VaultPasswordFiles), Warn: o.warn, Stderr: o.Stderr,
	})
}
