package project

import (
	"context"

	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/runtime/internal/bridge"
	"github.com/drover-run/drover/runtime/internal/config"
	"github.com/drover-run/drover/runtime/internal/source"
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
	if p.ExtraVars, err = extraVars(p.Reader, o.ExtraVars); err != nil {
		return nil, err
	}
	p.Inventory, err = p.loadInventory(ctx, o)
	return p, err
}
