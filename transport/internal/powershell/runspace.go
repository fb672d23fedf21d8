// Package powershell keeps a PowerShell on a target, and runs scripts in it.
//
// A [Runspace] is all that a session needs of one. Package psrp makes one of the
// remoting protocol, and [Console] makes one of any process that has standard
// streams. Every script works on Windows PowerShell 5.1 and on PowerShell 7.
package powershell

import (
	"context"
	"errors"
)

// A Runspace is a PowerShell that stays, and keeps its global variables from one
// script to the next. It runs one script at a time.
type Runspace interface {
	// Run gives script one argument, input as a byte array, and calls output with
	// each byte array that it writes, as they come. After any error the runspace
	// is only fit to be closed. When ctx ends, Run returns and the script runs on.
	Run(ctx context.Context, script string, input []byte, output func([]byte)) error
	// Close lets go of the PowerShell. It does not wait for the target for long.
	Close()
}

// ErrGone is wrapped by an error of [Runspace.Run] if the script is certain not
// to have started, as when the target dropped an idle connection.
var ErrGone = errors.New("the PowerShell on the target has ended")

// ErrUnconfirmed is wrapped by the error of a write to a process's input that was all
// passed on, but of which some part may not have arrived.
var ErrUnconfirmed = errors.New("the target did not confirm that the input arrived")
