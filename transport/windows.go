package transport

import (
	"context"

	"github.com/drover-run/drover/transport/internal/powershell"
)

// newWindowsSession returns a session that calls open for each PowerShell that it
// needs, and disconnect when it has closed them all. An error of open makes the
// target unreachable.
func newWindowsSession(d *Dialer, open func(context.Context) (powershell.Runspace, error), disconnect func()) Session {
	return nil
}
