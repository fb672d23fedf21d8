package runtime

import (
	"context"

	"github.com/drover-run/drover/runtime/internal/base/lockfile"
	"github.com/drover-run/drover/runtime/internal/command/install"
)

// Install fetches the roles and collections that the project's drover.lock pins, as
// "drover install --locked" does. If it pins none, there is nothing to do.
func (p *Project) Install(ctx context.Context) error {
	lock, err := lockfile.Read(p.settings.ProjectDir)
	if err != nil || !lock.PinsRequirements() {
		return err
	}
	if _, err := install.Run(ctx, p.settings, install.Options{Locked: true, Warn: p.caller.warn}); err != nil {
		return err
	}
	p.settings = p.settings.WithInstalled()
	return nil
}
