package psrp

import (
	"context"
	"errors"

	"github.com/drover-run/drover/transport/internal/powershell"
)

// Open creates a runspace through c, which it closes if that fails.
func Open(ctx context.Context, c Carrier) (powershell.Runspace, error) {
	return nil, errors.ErrUnsupported
}
