// Package psrp is a client of the PowerShell Remoting Protocol, [MS-PSRP], with
// one runspace in its pool. Call [Open] with a [Carrier].
//
// [MS-PSRP]: https://learn.microsoft.com/openspecs/windows_protocols/ms-psrp
package psrp

import (
	"context"

	"github.com/google/uuid"
)

// A Carrier moves the fragments of one runspace pool, and knows nothing of what
// they say. One goroutine calls it, and one pipeline exists at a time.
// [uuid.Nil] in place of a pipeline means the pool itself.
type Carrier interface {
	// MaxFragment is the most bytes that Open, Start and Send take at once.
	MaxFragment() int
	// Open creates the pool, given its first messages.
	Open(ctx context.Context, pool uuid.UUID, fragments []byte) error
	// Start creates a pipeline, given its first fragment. If the pool no longer
	// exists, the error wraps [powershell.ErrGone].
	Start(ctx context.Context, pipeline uuid.UUID, fragment []byte) error
	// Send passes on a further fragment.
	Send(ctx context.Context, pipeline uuid.UUID, fragment []byte) error
	// Receive waits, for as long as ctx allows, for one or more whole fragments.
	Receive(ctx context.Context, pipeline uuid.UUID) ([]byte, error)
	// Release frees a pipeline that has ended.
	Release(ctx context.Context, pipeline uuid.UUID) error
	// Close deletes the pool, if it can do so soon.
	Close()
}
