// Package transport reaches a target, and runs and moves things there. It knows
// no playbook and no Wasm.
//
// Get a [Session] from a [Dialer], fill in operations such as [Stat] and [Exec], and hand them
// to [Session.Do] together, as a batch: they travel in one round trip, and each
// carries its own result back. A target needs a POSIX shell and the usual utilities,
// or else PowerShell, and nothing is installed on it.
package transport

import (
	"context"
	"io"
)

// A Session is an open way to one target. Goroutines may share it.
type Session interface {
	// Do performs ops in order, as the user that become names, or as the login
	// user if become is nil. An operation's own failure is in its Err, and a
	// failed change ends the batch: the rest get [abi.ErrSkipped]. Do itself fails
	// only when the target could not be asked, or its answer was lost. Cancelling
	// ctx kills what is running; a lost connection lets it finish.
	Do(ctx context.Context, become *Become, ops ...Op) error
	// Reset drops the connection, so that the next Do logs in afresh.
	Reset(ctx context.Context) error
	Close() error
}

// Become says how to turn into another user on the target.
type Become struct {
	Method   string // sudo, su, doas, or on Windows runas
	User     string
	Password string
	Exe      string // the method's program, if not its name
	Flags    string
}

// Content is bytes on the controller that can be read more than once.
type Content interface {
	Open() (io.ReadCloser, error)
	Size() int64
}

// An UnreachableError means that the target could not be reached, as opposed to
// an operation that failed there.
type UnreachableError struct {
	Cause error
	// Started is set when the connection was lost after a request went out. What
	// it did is unknown, so it must not be repeated unasked.
	Started bool
}

func (e *UnreachableError) Error() string { return e.Cause.Error() }
func (e *UnreachableError) Unwrap() error { return e.Cause }
